"""The deletions. Each step is one short transaction that leaves the database whole, and may be done again."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeAlias

from storage import browser_tasks, deliveries, pool, queries, recommendations, uploads, writes
from storage.bulk import AMONG
from storage.forgetting.finding import Doomed
from storage.forgetting.tombstones import Tombstones

Step: TypeAlias = Callable[[Connection], None]

ROWS_PER_STEP = 50

_KEYED_BY_ITEM = (
    "pool",
    "recommendations",
    "seen",
    "judged",
    "expired",
    "hidden",
    "background",
    "subscription_items",
)


def steps(doomed: Doomed, now_s: float) -> list[Step]:
    """The pool comes first, since whatever stays there can still be served."""
    return [
        *_in_steps(_pooled, doomed.pooled),
        *_in_steps(partial(_events, now_s=now_s), doomed.events),
        *_in_steps(partial(_items, now_s=now_s), doomed.items),
        *_in_steps(_claims, doomed.claims),
        *_in_steps(_changes, doomed.changes),
        *_in_steps(_cards, doomed.cards),
        *_in_steps(_copies, doomed.copies),
    ]


def queries_and_traces(db: Connection) -> None:
    """All of them: a prompt holds a sketch of the whole profile, and a query is a word taken from it."""
    db.execute("DELETE FROM model_traces")
    browser_tasks.clear(db)
    queries.forget_words(db)
    uploads.clear(db)
    deliveries.forget_introductions(db)
    db.execute("UPDATE notes SET note = json_remove(note, '$.undescribable') WHERE owner LIKE 'producer:%'")


def _in_steps(erase: Callable[..., None], rows: Sequence[Any]) -> Iterator[Step]:
    for start in range(0, len(rows), ROWS_PER_STEP):
        yield partial(erase, some=rows[start : start + ROWS_PER_STEP])


def _events(db: Connection, some: Sequence[int], now_s: float) -> None:
    _claims(db, _column(db, f"SELECT claim_id FROM citations WHERE position {AMONG}", some))
    gone = db.execute(
        f"DELETE FROM events WHERE position {AMONG} RETURNING event_id, origin, at_s, item_key, verdict",
        (json.dumps(some),),
    ).fetchall()
    Tombstones(db).add_events((row[:3] for row in gone), now_s)
    for key in {key for *_, key, verdict in gone if verdict}:
        recommendations.restore_verdict(db, key)
    _items(db, list({key for *_, key, _ in gone if key}), now_s)


def _items(db: Connection, some: Sequence[str], now_s: float) -> None:
    keys = _column(
        db,
        "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM events WHERE item_key = value)",
        some,
    )
    Tombstones(db).add_items(_column(db, f"SELECT item_key FROM seen WHERE item_key {AMONG}", keys), now_s)
    writes.forget_items(db, keys)
    for table in _KEYED_BY_ITEM:
        db.execute(f"DELETE FROM {table} WHERE item_key {AMONG}", (json.dumps(keys),))
    db.execute(f"DELETE FROM items WHERE key {AMONG}", (json.dumps(keys),))


def _claims(db: Connection, some: Sequence[int]) -> None:
    gone = db.execute(
        f"DELETE FROM claims WHERE id {AMONG} RETURNING opened_by, closed_by", (json.dumps(some),)
    )
    _changes(db, [change for row in gone.fetchall() for change in row if change])


def _changes(db: Connection, some: Sequence[int]) -> None:
    gone = db.execute(f"DELETE FROM changes WHERE id {AMONG} RETURNING id, undone", (json.dumps(some),))
    # Without its change, a claim that was undone would pass for one that once stood.
    undone = [number for number, was_undone in gone.fetchall() if was_undone]
    db.execute(f"DELETE FROM claims WHERE opened_by {AMONG}", (json.dumps(undone),))


def _cards(db: Connection, some: Sequence[int]) -> None:
    """Their items stay seen, and the user's feedback stays in the journal."""
    _pooled(db, _column(db, f"DELETE FROM recommendations WHERE id {AMONG} RETURNING item_key", some))


def _pooled(db: Connection, some: Sequence[str]) -> None:
    for key in some:
        pool.remove(db, key)


def _copies(db: Connection, some: Sequence[tuple[str, int]]) -> None:
    for table, number in some:
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", (number,))


def _column(db: Connection, query: str, among: Sequence[object]) -> list[Any]:
    return [value for (value,) in db.execute(query, (json.dumps(among),))]
