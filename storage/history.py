"""The whole journal at a bounded cost: some events from every period."""

from collections.abc import Sequence
from itertools import pairwise
from sqlite3 import Connection

from storage import events
from storage.records import Entry, EventKind

_ACTS = (
    EventKind.VIEW,
    EventKind.CLICK,
    EventKind.LIKE,
    EventKind.COIN,
    EventKind.FAVORITE,
    EventKind.FEEDBACK,
)


def earliest_s(db: Connection, after_s: float) -> float | None:
    query = "SELECT min(effective_s) FROM events WHERE kind = ? AND effective_s > ?"
    return min(
        filter(None, (db.execute(query, (kind, after_s)).fetchone()[0] for kind in _ACTS)), default=None
    )


def sample(db: Connection, edges_s: Sequence[float], each: int) -> list[Entry]:
    """Between each two edges, the last few of every kind of act."""
    query = (
        "SELECT position FROM events WHERE kind = ? AND effective_s > ? AND effective_s <= ? "
        "ORDER BY effective_s DESC LIMIT ?"
    )
    spans = ((kind, since_s, until_s, each) for since_s, until_s in pairwise(edges_s) for kind in _ACTS)
    return events.at(db, [position for span in spans for (position,) in db.execute(query, span)])
