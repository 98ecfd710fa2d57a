"""RSS, RDF and Atom, through feedparser."""

import io
import re
import sys
from typing import Any

from actors.sources.dates import read_date
from actors.sources.markup import Markup, absolute
from actors.sources.platforms.feeds.document import LONGEST_BODY, MOST_POSTS, BrokenFeed, Feed, Post

_OPENING = re.compile(
    r"<!--.*?(?:-->|\Z)|(?P<page><!doctype\s+html|<html)|(?P<feed><(?:\w+:)?(?:rss|feed|rdf)[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_CHARACTER_NUMBER = re.compile(r"&#(?:[xX]([0-9a-fA-F]{1,20})|([0-9]{1,20}));")
# What feedparser lets out when the markup is not as it expects.
_PARSER_FAULTS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    AssertionError,
    OverflowError,
    RecursionError,
)


def read_xml_feed(text: str) -> Feed | None:
    opening = next((found for found in _OPENING.finditer(text[:65_536]) if found.lastgroup), None)
    if opening is None or opening["page"]:
        return None
    # Starting at the root drops a damaged prolog, a stale encoding and every entity definition.
    document = _CHARACTER_NUMBER.sub(_if_a_character, text[opening.start() :])
    import feedparser  # Slow to import, and most commands read no feed.

    try:
        # Only ever a stream: feedparser opens a string, and even bytes, as a path.
        stream = io.BytesIO(document.encode(errors="replace"))
        parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except _PARSER_FAULTS as error:
        raise BrokenFeed from error
    if not parsed.entries and (parsed.bozo or not parsed.get("version")):
        raise BrokenFeed
    head = parsed.feed
    # Elsewhere a feed's "author" is its webmaster's mailbox.
    inherited_author = _author(head) if parsed.get("version", "").startswith("atom") else ""
    posts = tuple(_post(entry, inherited_author) for entry in parsed.entries[:MOST_POSTS])
    minutes = re.fullmatch(r"\d{1,9}", _string(head, "ttl"))
    return Feed(_plain(head.get("title_detail")), _link(head), posts, int(minutes[0]) * 60 if minutes else 0)


def _if_a_character(number: re.Match[str]) -> str:
    """Half an emoji in one post would otherwise make the whole feed unreadable."""
    code = int(number[1], 16) if number[1] else int(number[2])
    return "" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else number[0]


def _post(entry: Any, inherited_author: str) -> Post:
    summary = entry.get("summary_detail") or {"type": "text/html", "value": _string(entry, "summary")}
    bodies = [_read(body) for body in (*_parts(entry, "content"), summary)]
    # A guid that is not a whole address is only a name, whatever it claims.
    permalink = absolute("", _string(entry, "id")) if entry.get("guidislink") else ""
    dates = (read_date(_string(entry, name)) for name in ("published", "updated", "created") if name in entry)
    return Post(
        id=_string(entry, "id"),
        link=_link(entry) or permalink,
        title=_plain(entry.get("title_detail")),
        text=next((text for text, _ in bodies if text), ""),
        author=_author(entry) or inherited_author,
        tags=tuple(_string(tag, "label") or _string(tag, "term") for tag in _parts(entry, "tags")),
        picture=_stated_picture(entry) or next((picture for _, picture in bodies if picture), ""),
        published_s=next(filter(None, dates), None),
    )


def _read(detail: Any) -> tuple[str, str]:
    """The plain text of a title or body, and its first picture."""
    value = _string(detail, "value")[:LONGEST_BODY]
    if "html" not in _string(detail, "type"):
        return value, ""
    markup = Markup(value)
    return markup.text, absolute(_string(detail, "base"), markup.picture) or markup.picture


def _plain(detail: Any) -> str:
    return _read(detail)[0]


def _link(owner: Any) -> str:
    links = [link for link in _parts(owner, "links") if link.get("rel") == "alternate"]
    pages_first = sorted(links, key=lambda link: "html" not in _string(link, "type"))
    return next(filter(None, (_string(link, "href") for link in pages_first)), "")


def _author(owner: Any) -> str:
    return _string(owner.get("author_detail"), "name") or _string(owner, "author")


def _stated_picture(entry: Any) -> str:
    attached = (*_parts(entry, "media_content"), *_parts(entry, "enclosures"))
    images = (
        part for part in attached if (_string(part, "medium") or _string(part, "type")).startswith("image")
    )
    pictures = (*_parts(entry, "media_thumbnail"), *images, entry.get("image"))
    return next(filter(None, (_string(part, "url") or _string(part, "href") for part in pictures)), "")


# feedparser files an unknown element under its own name, so any value may be of any type.
def _string(owner: Any, name: str) -> str:
    value = owner.get(name) if isinstance(owner, dict) else None
    return value if isinstance(value, str) else ""


def _parts(owner: Any, name: str) -> list[Any]:
    value = owner.get(name)
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []
