"""Bookmarks in the HTML form that every browser exports."""

import re
from collections.abc import Iterator

from attrs import define

from actors.contracts.platforms import Platforms
from actors.sources.importers import markup, times
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.reading import CUT_SHORT, Reading, Skipped
from storage.records import Event, EventKind, Identity, Item
from storage.wording import Text

ORIGIN = "bookmarks"
NOT_WEB = Skipped(Text("不是网页链接", "not a web link"))
REPEATED = Skipped(Text("重复的链接", "repeated link"))

# Google Bookmarks leaves the doctype out.
_SIGN = re.compile(r"<!DOCTYPE\s+NETSCAPE-Bookmark|<DT>\s*<(?:A|H3)\s[^<>]*\bADD_DATE\s*=", re.IGNORECASE)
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
    return _SIGN.search(opening) is not None


def read(text: str, platforms: Platforms) -> Reading:
    scan = _Scan()
    keys: set[str] = set()
    for link in scan.links(text):
        done = link.end / len(text)
        identity = platforms.identify(link.attributes.get("href", ""))
        if identity is None:
            yield NOT_WEB, done
        elif identity.key in keys:
            yield REPEATED, done
        else:
            keys.add(identity.key)
            yield _event(link, identity, platforms), done
    if scan.cut_short:
        yield CUT_SHORT, 1.0


def _event(link: _Link, identity: Identity, platforms: Platforms) -> Event:
    tags = link.attributes.get("tags", "").split(",")
    item = Item(identity, platforms.bare_title(identity, link.title), link.note, tags)
    added_s = times.from_unix(link.attributes.get("add_date", ""))
    return Event(stable_id(ORIGIN, identity.key), EventKind.FAVORITE, ORIGIN, added_s, item, link.folder)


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
