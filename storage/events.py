"""The journal's tables: events, and the one list of what has been seen."""

import json
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import Any

from storage import items
from storage.records import Entry, Event, EventKind, Receipt, Verdict
from storage.wording import Cause, Refusal, Text

_SELECT = (
    f"SELECT {items.COLUMNS}, position, effective_s, event_id, kind, origin, at_s, events.text, verdict, "
    "details FROM events LEFT JOIN items ON items.key = item_key"
)


def append(db: Connection, event: Event, now_s: float) -> Receipt:
    known = db.execute("SELECT position FROM events WHERE event_id = ?", (event.event_id,)).fetchone()
    if known:
        return Receipt(known[0], duplicate=True)
    if event.item:
        items.save(db, [event.item])
        if event.shows_item_seen:
            mark_seen(db, event.item.key, now_s)
    position = db.execute(
        "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            event.event_id,
            event.kind,
            event.origin,
            event.at_s,
            now_s if event.at_s is None else min(event.at_s, now_s),
            event.item and event.item.key,
            event.text,
            event.verdict,
            json.dumps(event.details),
        ),
    ).lastrowid
    assert position is not None
    return Receipt(position, duplicate=False)


def append_request(db: Connection, event: Event, now_s: float) -> Receipt:
    """As `append`, but an id that was used for another action is refused."""
    receipt = append(db, event, now_s)
    if receipt.duplicate:
        first = _from_row(db.execute(f"{_SELECT} WHERE position = ?", (receipt.position,)).fetchone()).event
        if _action(first) != _action(event):
            raise Refusal(
                Text("这个 request_id 已用于另一个操作。", "This request_id was used for another action."),
                Cause.CONFLICT,
            )
    return receipt


def _action(event: Event) -> tuple[object, ...]:
    return event.kind, event.item and event.item.key, event.verdict, event.text


def mark_seen(db: Connection, item_key: str, now_s: float) -> bool:
    """False if it had been seen already."""
    return db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (item_key, now_s)).rowcount == 1


def last_position(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0])


def latest(db: Connection, limits: Mapping[EventKind, int]) -> list[Entry]:
    """The most recent events of each kind, so that a flood of one kind cannot hide another."""
    query = f"{_SELECT} WHERE kind = ? ORDER BY effective_s DESC, position DESC LIMIT ?"
    return [_from_row(row) for kind, limit in limits.items() for row in db.execute(query, (kind, limit))]


def after(db: Connection, position: int, kinds: Iterable[EventKind], limit: int) -> list[Entry]:
    """The last few events of these kinds that were recorded after a position."""
    rows = db.execute(
        # The plus keeps SQLite on the position range, off the index of kinds.
        f"{_SELECT} WHERE position > ? AND +kind IN (SELECT value FROM json_each(?)) "
        "ORDER BY position DESC LIMIT ?",
        (position, json.dumps(list(kinds)), limit),
    )
    return [_from_row(row) for row in rows]


def _from_row(row: Sequence[Any]) -> Entry:
    position, effective_s, event_id, kind, origin, at_s, text, verdict, details = row[-9:]
    event = Event(
        event_id,
        EventKind(kind),
        origin,
        at_s,
        None if row[0] is None else items.from_row(row),
        text,
        verdict and Verdict(verdict),
        json.loads(details),
    )
    return Entry(position, effective_s, event)
