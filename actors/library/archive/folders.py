"""Each archive's folder: a name that every system accepts, and the files in it."""

import html
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from actors.library.markdown import as_text, link
from storage.archives import Archive
from storage.decoding import decode
from storage.forgetting.words import Words
from storage.home import Home, write_private
from storage.local_time import local_day
from storage.wording import Cause, Language, Refusal, Text

MARKDOWN, HTML, SCREENSHOT = "page.md", "page.html", "screenshot.jpg"
# At four bytes each they fit a name's 255, and leave most of the 260 that Windows allows a path.
TITLE_CHARACTERS = 50

_RULE = "\n\n---\n\n"
_FACTS = {
    "url": Text("链接", "Link"),
    "author": Text("作者", "Author"),
    "date": Text("发布于", "Published"),
    "added": Text("存档于", "Archived"),
    "source": Text("来源", "Source"),
    "kind": Text("类型", "Page kind"),
    "topic": Text("主题", "Topic"),
    "summary": Text("摘要", "Summary"),
}
# With no path in it, since whoever reads it may be on another computer.
_STUCK = Text("无法改动存档文件夹里的文件：{why}。", "Cannot change the files in the archive folder: {why}.")


def name_for(archive: Archive, title: str) -> str:
    """The date in front rules out a reserved or hidden name, and the number behind a last dot or a clash."""
    # Under a locale such as GBK, a file's name cannot hold every character.
    encoding = sys.getfilesystemencoding()
    title = unicodedata.normalize("NFC", title).encode(encoding, "replace").decode(encoding)
    plain = (c if unicodedata.category(c)[0] in "LNM" else " " for c in title)
    words = " ".join("".join(plain).split())[:TITLE_CHARACTERS].split()
    return " ".join([local_day(archive.added_s), *words, f"({archive.id})"])


def document(archive: Archive, body: str, language: Language) -> str:
    task = archive.task
    values = (task.author, task.date, local_day(archive.added_s), task.source, task.page_kind)
    written = (link("", archive.url), *map(as_text, (*values, archive.topic, archive.summary)))
    facts = (
        f"- {label.say(language)}: {value}"
        for label, value in zip(_FACTS.values(), written, strict=True)
        if value
    )
    return f"# {as_text(archive.title)}\n\n" + "\n".join(facts) + f"{_RULE}{body}\n"


def body_of(markdown: str) -> str:
    """The user may have edited the file, with an editor that ends its lines another way."""
    return markdown.replace("\r\n", "\n").split(_RULE, 1)[-1].strip()


def write(home: Home, folder: str, files: Mapping[str, bytes]) -> None:
    with _explaining_faults():
        home.archive.mkdir(mode=0o700, exist_ok=True)
        (home.archive / folder).mkdir(mode=0o700, exist_ok=True)
        # What a crash left of an earlier writing.
        for draft in (home.archive / folder).glob(".*.*.*"):
            draft.unlink()
        for name, content in files.items():
            write_private(home.archive / folder / name, content)


def read(home: Home, archive: Archive, name: str) -> bytes | None:
    """None if it has no such file, or that has been moved away."""
    with suppress(OSError):
        if name in archive.task.files:
            return (home.archive / archive.task.folder / name).read_bytes()
    return None


def remove(home: Home, folder: str) -> None:
    assert folder, "the whole archive would go"
    with _explaining_faults(), suppress(FileNotFoundError):
        shutil.rmtree(home.archive / folder)


def delete(home: Home, folder: str, *names: str) -> None:
    with _explaining_faults():
        for name in names:
            (home.archive / folder / name).unlink(missing_ok=True)


def holds(home: Home, archive: Archive, name: str, phrase: Words) -> bool:
    written = decode(read(home, archive, name) or b"")
    return phrase.match([written, html.unescape(re.sub(r"<[^<>]*>", "", written))])


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, Refusal) as error:
        why = getattr(error.__cause__ or error, "strerror", None) or type(error).__name__
        raise Refusal(_STUCK.fill(why=why), Cause.UNAVAILABLE) from error
