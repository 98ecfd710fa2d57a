"""The tables of Reddit's data export. Only links, titles and dates are read: never bodies or addresses."""

import re
from urllib.parse import unquote

from actors.contracts.platforms import Platforms
from actors.sources.importers import tables
from actors.sources.importers.document import Document
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.reading import UNREADABLE, Reading, Record, Skipped
from storage.records import Event, EventKind, Item, Verdict
from storage.wording import Text

ORIGIN = "reddit_export"
# Other tables of the export have the same headings as these, so in an archive the names decide.
FILES = re.compile(
    r"(?:saved_(?:posts|comments)|(?:post|comment)_votes|subscribed_subreddits|posts|comments)\.csv"
)
WITHDRAWN = Skipped(Text("已撤回的投票", "withdrawn vote"))
PROFILE = Skipped(Text("个人主页，不是社区", "profile that is not a subreddit"))

_PERMALINK = re.compile(r"(?:/r/(?P<subreddit>\w+))?/comments/\w+/(?P<slug>[^/?#]*)")
_VOTES = {"up": EventKind.LIKE, "down": EventKind.FEEDBACK}


def recognises(opening: str) -> bool:
    return tables.headed(opening, _fits) is not None and _is_reddits(opening)


def read(document: Document, platforms: Platforms) -> Reading:
    table = tables.headed(document.opening, _fits)
    assert table is not None
    if "permalink" not in table.columns:
        return table.read(document, lambda cells, _at_s: _subscription(cells.get("subreddit", "")))
    if "direction" in table.columns:
        kind = None
    elif "subreddit" in table.columns:
        kind = EventKind.PUBLISH if "title" in table.columns else EventKind.COMMENT
    else:
        # Hidden posts are listed just as saved ones are.
        kind = EventKind.FEEDBACK if "hidden" in document.name.lower() else EventKind.FAVORITE
    return table.read(document, lambda cells, at_s: _act(kind, cells, at_s, platforms))


def _fits(headings: set[str]) -> bool:
    return ("permalink" in headings and bool(headings & {"id", "direction"})) or (
        "subreddit" in headings and len(headings) <= 2
    )


def _is_reddits(opening: str) -> bool:
    return "reddit.com/" in opening or "://" not in opening


def _subscription(written: str) -> Record:
    name = re.fullmatch(r"(?:/?r/)?(\w+)", written, re.ASCII)
    if name is None:
        return UNREADABLE
    if name[1].startswith("u_"):
        return PROFILE
    return Event(
        stable_id(ORIGIN, "follow", name[1].lower()), EventKind.FOLLOW, ORIGIN, None, text=f"r/{name[1]}"
    )


def _act(kind: EventKind | None, cells: dict[str, str], at_s: float | None, platforms: Platforms) -> Record:
    """With no kind, the row is a vote."""
    direction, link = cells.get("direction", "").lower(), cells.get("permalink", "")
    verdict = Verdict.DISMISS if kind else Verdict.DISLIKE
    kind = kind or _VOTES.get(direction)
    identity, parts = platforms.identify(link), _PERMALINK.search(link)
    if kind is None or identity is None or parts is None:
        return WITHDRAWN if direction == "none" else UNREADABLE
    # Most tables have no titles, but the link holds the first words of one.
    title = cells.get("title") or unquote(parts["slug"]).replace("_", " ")
    item = Item(identity, title, tags=[parts["subreddit"] or ""])
    event_id = stable_id(ORIGIN, kind, identity.key)
    return Event(event_id, kind, ORIGIN, at_s, item, verdict=verdict if kind is EventKind.FEEDBACK else None)
