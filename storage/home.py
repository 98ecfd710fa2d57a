"""The home folder: where each file lives, and how a private one is written."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from attrs import frozen
from platformdirs import user_data_path

from storage.patience import patiently
from storage.wording import Cause, Refusal, Text

_IN_CHINESE = {
    errno.ENOENT: "没有这个文件或文件夹",
    errno.EACCES: "没有权限，或者它正被别的程序占用",
    errno.EISDIR: "它是一个文件夹",
    errno.ENOSPC: "磁盘已满",
    errno.EROFS: "磁盘是只读的",
}


@frozen
class Home:
    root: Path

    @classmethod
    def locate(cls, chosen: Path | None = None) -> "Home":
        named = chosen or os.environ.get("OPENBILICLAW_HOME")
        root = Path(named).expanduser() if named else user_data_path("OpenBiliClaw", appauthor=False)
        return cls(root.absolute())

    def create(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self.root, error) from error

    @property
    def settings(self) -> Path:
        return self.root / "config.toml"

    @property
    def secrets(self) -> Path:
        return self.root / "secrets.json"

    @property
    def access(self) -> Path:
        return self.root / "access.json"

    @property
    def database(self) -> Path:
        return self.root / "openbiliclaw.db"

    @property
    def profile(self) -> Path:
        return self.root / "profile.json"

    @property
    def lock(self) -> Path:
        return self.root / "owner.lock"

    @property
    def daemon_address(self) -> Path:
        return self.root / "daemon.json"

    @property
    def log(self) -> Path:
        return self.root / "openbiliclaw.log"

    @property
    def start_log(self) -> Path:
        """What a daemon with no terminal would have printed, such as why it could not start."""
        return self.root / "start.log"

    @property
    def uploads(self) -> Path:
        return self.root / "uploads"

    @property
    def workspace(self) -> Path:
        return self.root / "workspace"

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def audio(self) -> Path:
        return self.root / "audio"

    @property
    def skills(self) -> Path:
        return self.root / "skills"

    @property
    def runs(self) -> Path:
        return self.root / "traces"

    @property
    def scratch(self) -> Path:
        """Copies that a backup, a restore or an export is working on."""
        return self.root / "scratch"

    def make_scratch(self) -> Path:
        try:
            self.scratch.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise cannot_write(self.scratch, error) from error
        return self.scratch

    @property
    def backups(self) -> Path:
        """Only those that we make unasked."""
        return self.root / "backups"

    def automatic_backup(self, database_format: int) -> Path:
        return self.backups / f"before-upgrade-{database_format:03}.zip"

    def automatic_backups(self) -> list[Path]:
        """Newest first."""
        return sorted(self.backups.glob("before-upgrade-???.zip"), reverse=True)

    def replaced(self, when: str) -> Path:
        return self.backups / f"before-restore-{when}"

    def replaced_folders(self) -> list[Path]:
        """Newest first."""
        return sorted(self.backups.glob(self.replaced("????-??-??-??????").name), reverse=True)

    def backup_drafts(self) -> list[Path]:
        return list(self.backups.glob(".*.zip.????????"))


def write_private(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Replace a file whole or not at all, readable by its owner alone."""
    try:
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "w+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: Path(temporary).replace(path))
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def refuse_inside(home: Home, chosen: Path, suffix: str) -> None:
    """A file that the user names must not take the place of one of ours, or lie where we clear things away."""
    path, root = Path(os.path.realpath(chosen)), Path(os.path.realpath(home.root))
    if path.is_relative_to(root) and (path.parent != root or path.suffix != suffix):
        raise Refusal(
            Text(
                f"{chosen} 在数据文件夹里面，请换个地方。",
                f"{chosen} is inside the data folder. Choose another place.",
            )
        )


def cannot_write(path: Path, error: OSError) -> Refusal:
    return Refusal(
        Text("无法写入 {path}：{why}。", "Cannot write to {path}: {why}.").fill(path=path, why=_why(error)),
        Cause.UNAVAILABLE,
    )


def cannot_read(path: Path | str, error: OSError | EOFError) -> Refusal:
    return Refusal(
        Text("无法读取 {path}：{why}。", "Cannot read {path}: {why}.").fill(path=path, why=_why(error))
    )


def _why(error: OSError | EOFError) -> Text:
    english = getattr(error, "strerror", None) or str(error)
    return Text(_IN_CHINESE.get(getattr(error, "errno", 0), english), english)
