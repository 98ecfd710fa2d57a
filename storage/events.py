"""The journal's tables: events, and the one list of what has been seen."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby
from sqlite3 import Connection
from typing import Any

from storage import items
from storage.bulk import AMONG, insert_rows
from storage.forgetting.tombstones import Tombstones
from storage.records import Entry, Event, EventKind, Receipt, Unstored, Verdict
from storage.wording import Cause, Refusal, Text
from supervision.right_of_way import giving_way

ID_REUSED = Text("这个 request_id 已用于另一个操作。", "This request_id was used for another action.")
_SELECT = (
    f"SELECT {items.COLUMNS}, position, effective_s, event_id, kind, origin, at_s, events.text, verdict, "
    "details FROM events LEFT JOIN items ON items.key = item_key"
)


def append(db: Connection, batch: Sequence[Event], now_s: float) -> list[Receipt]:
    known = _positions(db, [event.event_id for event in batch])
    tombstones = Tombstones(db)
    forgotten = tombstones.forgotten([event for event in batch if event.event_id not in known])
    fresh: dict[str, Event] = {}
    for event in batch:
        if event.event_id not in known and event.event_id not in forgotten:
            fresh.setdefault(event.event_id, event)
    tombstones.note_new_acts(fresh.values())
    # Events about one item come in runs.
    items.save(db, [item for item, _ in groupby(event.item for event in fresh.values() if event.item)])
    mark_seen(db, {e.item.key: None for e in fresh.values() if e.item and e.shows_item_seen}, now_s)
    insert_rows(db, "INSERT INTO events", [_to_row(event, now_s) for event in fresh.values()])
    positions = known | dict(zip(reversed(fresh), count(last_position(db), -1)))
    # Popping makes a repeat within the batch a duplicate too.
    return [
        Receipt(0, False, Unstored.FORGOTTEN)
        if event.event_id in forgotten
        else Receipt(positions[event.event_id], duplicate=fresh.pop(event.event_id, None) is None)
        for event in batch
    ]


def _positions(db: Connection, event_ids: list[str]) -> dict[str, int]:
    query = f"SELECT json_group_object(event_id, position) FROM events WHERE event_id {AMONG}"
    return dict(json.loads(db.execute(query, (json.dumps(event_ids),)).fetchone()[0]))


def append_request(db: Connection, event: Event, now_s: float) -> Receipt:
    """As `append`, but an id that was used for another action is refused."""
    [receipt] = append(db, [event], now_s)
    if receipt.duplicate:
        first = _from_row(db.execute(f"{_SELECT} WHERE position = ?", (receipt.position,)).fetchone()).event
        if _action(first) != _action(event):
            raise Refusal(ID_REUSED, Cause.CONFLICT)
    return receipt


def _action(event: Event) -> tuple[object, ...]:
    return event.kind, event.item and event.item.key, event.verdict, event.text


def mark_seen(db: Connection, item_keys: Iterable[str], now_s: float) -> None:
    insert_rows(db, "INSERT OR IGNORE INTO seen", [(key, now_s) for key in item_keys])


def seen_among(db: Connection, item_keys: Sequence[str]) -> set[str]:
    rows = db.execute(f"SELECT item_key FROM seen WHERE item_key {AMONG}", (json.dumps(item_keys),))
    return {key for (key,) in rows}


def last_position(db: Connection) -> int:
    """It never falls, even when the last events are forgotten."""
    return int(
        db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'").fetchone()[0]
    )


def latest(db: Connection, limits: Mapping[EventKind, int]) -> list[Entry]:
    """The most recent events of each kind, so that a flood of one kind cannot hide another."""
    query = f"{_SELECT} WHERE kind = ? ORDER BY effective_s DESC, position DESC LIMIT ?"
    rows = (row for kind, limit in limits.items() for row in db.execute(query, (kind, limit)))
    return [_from_row(row) for row in giving_way(rows)]


def after(db: Connection, position: int, kinds: Iterable[EventKind], limit: int) -> list[Entry]:
    """The last few events of these kinds that were recorded after a position."""
    rows = db.execute(
        # The plus keeps SQLite on the position range, off the index of kinds.
        f"{_SELECT} WHERE position > ? AND +kind {AMONG} ORDER BY position DESC LIMIT ?",
        (position, json.dumps(list(kinds)), limit),
    )
    return [_from_row(row) for row in rows]


def at(db: Connection, positions: Iterable[int]) -> list[Entry]:
    query = f"{_SELECT} WHERE position {AMONG}"
    return [_from_row(row) for row in giving_way(db.execute(query, (json.dumps(list(positions)),)))]


def about(db: Connection, item_key: str, limit: int) -> list[Entry]:
    """The last to be recorded first."""
    rows = db.execute(f"{_SELECT} WHERE item_key = ? ORDER BY position DESC LIMIT ?", (item_key, limit))
    return [_from_row(row) for row in rows]


def where(db: Connection, condition: str, values: Sequence[object]) -> Iterator[Entry]:
    """The last to be recorded first."""
    rows = db.execute(f"{_SELECT} WHERE {condition} ORDER BY position DESC", values)
    return map(_from_row, giving_way(rows))


def _to_row(event: Event, now_s: float) -> tuple[object, ...]:
    return (
        None,
        event.event_id,
        event.kind,
        event.origin,
        event.at_s,
        now_s if event.at_s is None else min(event.at_s, now_s),
        event.item and event.item.key,
        event.text,
        event.verdict,
        json.dumps(event.details) if event.details else "{}",
    )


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
