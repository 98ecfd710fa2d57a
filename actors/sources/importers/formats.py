"""Which reader a document needs, judged by how it opens."""

from collections.abc import Callable
from typing import TypeAlias

from actors.contracts.platforms import Platforms
from actors.sources.importers import bookmarks, opml, takeout_html, takeout_json, takeout_subscriptions
from actors.sources.importers.contents import DAMAGED, Contents
from actors.sources.importers.reading import Reading, Unfinished
from storage.decoding import decode
from storage.wording import Refusal, Text

Reader: TypeAlias = Callable[[str, Platforms], Reading]

# Takeout's HTML has some 140 kB of styles before its first record.
OPENING_BYTES = 512 * 1024
_FORMATS: tuple[tuple[Callable[[str], bool], Reader], ...] = (
    (takeout_json.recognises, takeout_json.read),
    (bookmarks.recognises, bookmarks.read),
    (takeout_html.recognises, takeout_html.read),
    (opml.recognises, opml.read),
    (takeout_subscriptions.recognises, takeout_subscriptions.read),
)


def reader_for(data: bytes) -> Reader | None:
    return _reader_for(_text(data[:OPENING_BYTES]))


def read_document(contents: Contents, name: str, platforms: Platforms) -> Reading:
    """At most one Unfinished is yielded, and last."""
    text, whole = _text(contents.data), contents.whole
    # A history can be very large, so only one copy of it is kept.
    del contents
    reader = _reader_for(text[:OPENING_BYTES])
    if reader is None:
        raise not_accepted(_why_unknown(text, whole).fill(name=name))
    for record, done in reader(text, platforms):
        if whole or not isinstance(record, Unfinished):
            yield record, done
    if not whole:
        yield Unfinished(DAMAGED.fill(name=name)), 1.0


def not_accepted(why: Text) -> Refusal:
    return Refusal(
        Text(
            "{why}可以导入：Google Takeout 的 YouTube 历史记录（JSON 或 HTML）、订阅内容（CSV）或其 zip 包，"
            "浏览器书签（HTML），以及订阅源列表（OPML）。",
            "{why} You can import YouTube history (JSON or HTML) or subscriptions (CSV) from Google Takeout, "
            "a zip of those, browser bookmarks (HTML) or a list of feeds (OPML).",
        ).fill(why=why)
    )


def _text(data: bytes) -> str:
    return decode(data).lstrip("\ufeff \t\r\n")


def _reader_for(opening: str) -> Reader | None:
    # Another kind of archive, or a database, may hold text that would be recognised.
    if "\0\0" in opening[:200]:
        return None
    return next((reader for recognises, reader in _FORMATS if recognises(opening)), None)


def _why_unknown(text: str, whole: bool) -> Text:
    if not whole:
        return DAMAGED
    if not text:
        return Text("{name} 是空的。", "{name} is empty.")
    if "\0ustar" in text[:300]:
        return Text("{name} 是 tar 压缩包，请先解压。", "{name} is a tar archive, so unpack it first.")
    return Text("无法识别 {name} 的格式。", "The format of {name} was not recognised.")
