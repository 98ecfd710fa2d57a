"""The reports' files. Each is only a rendering, and can be written again from the history."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import frozen

from actors.library.reports.periods import Period, period_keyed
from storage.home import write_private
from storage.wording import Cause, Refusal, Text

# Of each kind.
MOST_FILES = 100

_UNWRITABLE = Text(
    "报告没能存进数据文件夹里的 reports：{why}。",
    "The report could not be saved in your data folder's reports: {why}.",
)


def file_name(period: Period) -> str:
    return f"{period.kind}-{period.key}.md"


@frozen
class Folder:
    """Files under any other name are the user's, and are left alone."""

    path: Path

    def periods(self) -> list[Period]:
        """Newest first."""
        with _without_the_path():
            named = {file.name: period_keyed(file.stem.partition("-")[2]) for file in self.path.glob("*.md")}
        ours = (period for name, period in named.items() if period and name == file_name(period))
        return sorted(ours, key=lambda period: (period.last, not period.is_week), reverse=True)

    def text(self, period: Period) -> str:
        with _without_the_path(), suppress(FileNotFoundError):
            return (self.path / file_name(period)).read_bytes().decode(errors="replace")
        return ""

    def keep(self, period: Period, markdown: str | None) -> bool:
        """With no text, the file goes. Returns whether anything changed."""
        file = self.path / file_name(period)
        with _without_the_path():
            before = file.read_bytes() if file.exists() else None
            if markdown is None:
                with suppress(FileNotFoundError, NotADirectoryError):
                    file.unlink()
                return before is not None
            if markdown.encode() == before:
                return False
            self.path.mkdir(mode=0o700, exist_ok=True)
            write_private(file, markdown)
            if before is None:
                others = [one for one in self.periods() if one.kind == period.kind and one != period]
                for oldest in others[MOST_FILES - 1 :]:
                    (self.path / file_name(oldest)).unlink(missing_ok=True)
        return True

    def drop_drafts(self) -> None:
        """What a crash left of writing a file."""
        with _without_the_path():
            for draft in (*self.path.glob(".daily-*.md.*"), *self.path.glob(".weekly-*.md.*")):
                draft.unlink(missing_ok=True)


@contextmanager
def _without_the_path() -> Iterator[None]:
    """The sentence may be sent to a chat with the report."""
    try:
        yield
    except (OSError, Refusal) as error:
        fault = error if isinstance(error, OSError) else error.__cause__
        raise Refusal(_UNWRITABLE.fill(why=getattr(fault, "strerror", "")), Cause.UNAVAILABLE) from error
