"""Bookmarks in the HTML form that every browser exports, and that Pocket once did."""

import re
from collections.abc import Iterator

from attrs import define

from actors.contracts.platforms import Platforms
from actors.sources.importers import markup, times
from actors.sources.importers.document import Document
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.reading import CUT_SHORT, NOT_WEB, REPEATED_LINK, Reading
from storage.records import Event, EventKind, Identity, Item

ORIGIN = "bookmarks"
POCKET = "pocket"

# Google Bookmarks leaves the doctype out.
_SIGN = re.compile(r"<!DOCTYPE\s+NETSCAPE-Bookmark|<DT>\s*<(?:A|H3)\s[^<>]*\bADD_DATE\s*=", re.IGNORECASE)
_POCKET_SIGN = re.compile(r"<title>\s*Pocket Export|<a\s[^<>]*\btime_added\s*=", re.IGNORECASE)
# A link's note is over at any of these.
_BOUNDARIES = ("a", "dt", "h3", "dl", "/dl", "hr")


@define
class _Link:
    attributes: dict[str, str]
    folder: str
    end: int
    title: str = ""
    note: str = ""


def recognises(opening: str) -> bool:
    return bool(_SIGN.search(opening) or _POCKET_SIGN.search(opening))


def read(document: Document, platforms: Platforms) -> Reading:
    text, scan = document.text(), _Scan()
    origin = POCKET if _POCKET_SIGN.search(document.opening) else ORIGIN
    keys: set[str] = set()
    for link in scan.links(text):
        done = link.end / len(text)
        identity = platforms.identify(link.attributes.get("href", ""))
        if identity is None:
            yield NOT_WEB, done
        elif identity.key in keys:
            yield REPEATED_LINK, done
        else:
            keys.add(identity.key)
            yield _event(link, identity, origin, platforms), done
    if scan.cut_short:
        yield CUT_SHORT, 1.0


def _event(link: _Link, identity: Identity, origin: str, platforms: Platforms) -> Event:
    tags = link.attributes.get("tags", "").split(",")
    item = Item(identity, platforms.bare_title(identity, link.title), link.note, tags)
    added_s = times.from_unix(link.attributes.get("add_date") or link.attributes.get("time_added", ""))
    return Event(stable_id(origin, identity.key), EventKind.FAVORITE, origin, added_s, item, link.folder)


class _Scan:
    """Follows the folders through the tags. A link is held back until its note has been seen."""

    def __init__(self) -> None:
        self.cut_short = False

    def links(self, text: str) -> Iterator[_Link]:
        folders: list[str] = []
        heading = ""
        link: _Link | None = None
        # The tag whose text is being gathered.
        inside = ""
        for tag in markup.tags(text):
            if inside == "h3":
                heading += tag.text_before
            elif link and inside == "a":
                link.title += tag.text_before
            elif link and inside == "dd":
                link.note += f" {tag.text_before}"

            if tag.name in _BOUNDARIES and link:
                yield link
                link = None
            if tag.name in (*_BOUNDARIES, "dd", f"/{inside}"):
                inside = tag.name

            if tag.name == "a":
                link = _Link(tag.attributes, " / ".join(filter(None, folders)), tag.end)
            elif tag.name in ("dt", "h3"):
                heading = ""
            elif tag.name == "dl":
                folders.append(heading.strip())
                heading = ""
            elif tag.name == "/dl":
                del folders[-1:]
        # A link whose title never ends would be stored for good without one.
        if link and inside != "a":
            yield link
        self.cut_short = bool(folders) or inside == "a"
