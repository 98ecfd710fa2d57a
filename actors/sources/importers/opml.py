"""Lists of feeds. Published ones are often not well-formed, so they are scanned and never parsed as XML."""

import re
from collections.abc import Iterator

from actors.contracts.platforms import Platforms, web_url
from actors.sources.importers import markup
from actors.sources.importers.document import Document
from actors.sources.importers.reading import CUT_SHORT, Feed, Reading, Skipped
from storage.records import clean_text
from storage.wording import Text

NO_ADDRESS = Skipped(Text("没有可用的订阅地址", "no usable feed address"))
REPEATED = Skipped(Text("重复的订阅源", "repeated feed"))

_SIGN = re.compile(r"<opml[\s>]|<outline\s[^<>]*\bxmlUrl\s*=", re.IGNORECASE)
_END = re.compile(r"</(?:opml|body)\s*>|<(?:opml|body)\b[^<>]*/>", re.IGNORECASE)
_OUTLINE = re.compile(rf"{markup.COMMENT}|(<outline\b)", re.IGNORECASE | re.DOTALL)
# A quote ends a value only before another attribute or the tag's end: titles hold bare quotes.
# One that never ends takes all its later quotes, since a search from any of them would fail too.
_ATTRIBUTE = re.compile(
    r"""(?<![\w:-])([\w:-]++)\s*=\s*(["'])(?:(.*?)\2(?=\s*+(?:[\w:-]++\s*=|/?>|\Z))|(.*\2))""", re.DOTALL
)
_LONGEST_OUTLINE = 20_000


def recognises(opening: str) -> bool:
    return opening.startswith("<") and _SIGN.search(opening) is not None


def read(document: Document, _platforms: Platforms) -> Reading:
    text = document.text()
    urls: set[str] = set()
    for start, end in _outlines(text):
        attributes = _attributes(text[start : min(end, start + _LONGEST_OUTLINE)])
        if "xmlurl" not in attributes and attributes.get("type", "").lower() not in ("rss", "atom"):
            continue
        url, done = _address(attributes.get("xmlurl", "")), end / len(text)
        if not url:
            yield NO_ADDRESS, done
        elif url in urls:
            yield REPEATED, done
        else:
            urls.add(url)
            yield Feed(url, clean_text(attributes.get("title") or attributes.get("text", ""), 200)), done
    if not _END.search(text):
        yield CUT_SHORT, 1.0


def _outlines(text: str) -> Iterator[tuple[int, int]]:
    """Each outline runs up to the next, because its own end cannot be told from markup in a value."""
    start = None
    for found in _OUTLINE.finditer(text):
        if start is not None:
            yield start, found.start()
        start = found.end() if found[1] else None
    if start is not None:
        yield start, len(text)


def _attributes(outline: str) -> dict[str, str]:
    # Reversed, so that the first of a name wins over one that belongs to markup in a description.
    found = reversed(_ATTRIBUTE.findall(outline))
    return {
        name.lower(): markup.unescape(value).strip() for name, _quote, value, unended in found if not unended
    }


def _address(written: str) -> str:
    # Old readers write feed://host/path or feed:https://host/path.
    address = re.sub(r"^feed:(?=http)", "", written)
    return web_url(re.sub(r"^feed://", "http://", address))
