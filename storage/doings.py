"""What the user did between two moments, as opposed to what was brought in then."""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from attrs import frozen

from storage import events
from storage.archives import Status
from storage.bulk import AMONG
from storage.claims import Kind
from storage.packing import unpack
from storage.records import Entry, EventKind
from storage.saved import SavedList
from storage.wording import Text

# Nobody does one thing more often than this. A browser stamps so when it takes over another's bookmarks.
MOST_IN_A_MINUTE = 30
# A time further ahead than this was stored as the time of its arrival, and says nothing.
CLOCKS_DIFFER_S = 3600

_WITHIN = f"kind {AMONG} AND effective_s >= ? AND effective_s < ?"
_IS_DATED = f"coalesce(at_s <= effective_s + {CLOCKS_DIFFER_S}, FALSE)"
# The user's own lists and answers are never in bulk, however fast an agent of theirs fills them.
_OWN_DOING = (
    f"SELECT position FROM (SELECT position, count(*) OVER (PARTITION BY origin, kind, CAST(effective_s / 60 AS INT)) "
    f"AS alike, origin FROM events WHERE {_WITHIN} AND {_IS_DATED}) "
    f"WHERE alike <= {MOST_IN_A_MINUTE} OR origin IN ('feed', 'typed') OR position IN (SELECT position FROM saved)"
)


@frozen
class Span:
    since_s: float
    until_s: float


@frozen
class Archived:
    item_key: str
    url: str
    title: str
    topic: str
    summary: str


def acts(db: Connection, kinds: Sequence[EventKind], span: Span, limit: int) -> list[Entry]:
    """Beyond the limit, a sample from all over the span, and the same one each time."""
    query = f"{_OWN_DOING} ORDER BY position * 2654435761 % 4294967296 LIMIT ?"
    return events.at(db, [position for (position,) in db.execute(query, (*_bounds(kinds, span), limit))])


def count_brought_in(db: Connection, kinds: Sequence[EventKind], span: Span) -> int:
    """The events that `acts` leaves out."""
    query = f"SELECT (SELECT count(*) FROM events WHERE {_WITHIN}) - (SELECT count(*) FROM ({_OWN_DOING}))"
    return int(db.execute(query, _bounds(kinds, span) * 2).fetchone()[0])


def has_any(db: Connection, kinds: Sequence[EventKind], span: Span) -> bool:
    query = f"SELECT 1 FROM events WHERE {_WITHIN} AND {_IS_DATED}"
    return db.execute(query, _bounds(kinds, span)).fetchone() is not None


def answers_since(db: Connection, item_keys: Iterable[str], since_s: float) -> list[Entry]:
    """Feedback on these items, withdrawals included."""
    condition = f"item_key {AMONG} AND +kind = 'feedback' AND effective_s >= ?"
    return list(events.where(db, condition, (json.dumps(list(item_keys)), since_s)))


def listed(db: Connection, span: Span) -> dict[int, SavedList]:
    """What was put on a list and is still there, by the position of its event."""
    query = "SELECT position, kind FROM saved WHERE added_s >= ? AND added_s < ?"
    return {position: SavedList(kind) for position, kind in db.execute(query, (span.since_s, span.until_s))}


def archived(db: Connection, span: Span) -> list[Archived]:
    """In the order that they were finished."""
    rows = db.execute(
        "SELECT coalesce(item_key, url), url, title, topic, summary FROM archives JOIN events USING (position) "
        "WHERE status = ? AND archived_s >= ? AND archived_s < ? ORDER BY archived_s, id",
        (Status.ARCHIVED, span.since_s, span.until_s),
    )
    return [Archived(*row) for row in rows]


def typed_interests(db: Connection, span: Span) -> list[Entry]:
    """Less those that came with an edit of the profile or its undoing, which the log of changes tells of."""
    edit = "SELECT 1 FROM claims WHERE claims.kind = 'edit' AND effective_s IN (from_s, until_s)"
    condition = f"{_WITHIN} AND origin = 'typed' AND NOT EXISTS ({edit})"
    return list(events.where(db, condition, _bounds([EventKind.INTEREST], span)))[::-1]


def changes(db: Connection, kinds: Sequence[Kind], span: Span) -> list[Text]:
    """What the log says of changes to claims of these kinds, oldest first and less those that were undone."""
    rows = db.execute(
        "SELECT summary FROM changes WHERE at_s >= ? AND at_s < ? AND listed AND NOT undone AND EXISTS "
        f"(SELECT 1 FROM claims WHERE (opened_by = changes.id OR closed_by = changes.id) AND +kind {AMONG}) "
        "ORDER BY id",
        (span.since_s, span.until_s, json.dumps(kinds)),
    )
    return [unpack(summary, Text) for (summary,) in rows]


def fingerprint(db: Connection, kinds: Sequence[EventKind], span: Span) -> str:
    """It differs once an event, archive or change of the span has come or gone, since numbers are never reused."""
    rows = db.execute(
        f"SELECT count(*), total(position) FROM events WHERE {_WITHIN} "
        "UNION ALL SELECT count(*), total(id) FROM archives WHERE archived_s >= ?2 AND archived_s < ?3 "
        "UNION ALL SELECT count(*), total(id) FROM changes WHERE at_s >= ?2 AND at_s < ?3",
        _bounds(kinds, span),
    )
    return str(rows.fetchall())


def _bounds(kinds: Sequence[EventKind], span: Span) -> tuple[object, ...]:
    return json.dumps(kinds), span.since_s, span.until_s
