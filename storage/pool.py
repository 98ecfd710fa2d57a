"""The pool of candidates that wait to be served."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from sqlite3 import Connection
from typing import Any

from storage import items
from storage.bulk import AMONG, insert_rows
from storage.forgetting.tombstones import Tombstones
from storage.packing import pack, unpack
from storage.records import PASS_MARK, Candidate, Copy, Evidence, Item, Route
from supervision.right_of_way import giving_way


def load(db: Connection) -> list[Candidate]:
    rows = db.execute(
        f"SELECT {items.COLUMNS}, source, lead, subscription_id, route, score, withheld, copy "
        "FROM pool LEFT JOIN judged USING (item_key) JOIN items ON items.key = item_key "
        "WHERE item_key NOT IN (SELECT item_key FROM seen)"
    )
    return [_from_row(row) for row in giving_way(rows)]


# The pool is read again after every change to it, and nearly all of its rows are as they were.
@lru_cache(512)
def _from_row(row: tuple[Any, ...]) -> Candidate:
    *item, source, lead, number, route, score, withheld, copy = row
    return Candidate(
        items.from_row(item),
        source,
        lead and unpack(lead, Evidence),
        number,
        unpack(route, Route),
        score,
        bool(withheld),
        copy and unpack(copy, Copy),
    )


def unusable(db: Connection, some: Sequence[Item]) -> set[str]:
    """Which of these are seen, pooled, lately expired, failed by a model or forgotten, or are reposts."""
    rows = db.execute(
        "SELECT value FROM json_each(?) WHERE value IN (SELECT item_key FROM seen) "
        "OR value IN (SELECT item_key FROM pool) OR value IN (SELECT item_key FROM expired) "
        "OR value IN (SELECT item_key FROM judged WHERE score < ?)",
        (json.dumps([item.key for item in some]), PASS_MARK),
    )
    return {key for (key,) in rows} | items.reposts(db, some, seen_only=False) | Tombstones(db).barred(some)


def admit(db: Connection, candidates: Sequence[Candidate], ceiling: int, now_s: float) -> int:
    """Add the usable candidates, in order, while the pool is under its ceiling. Returns how many."""
    room = max(0, ceiling - db.execute("SELECT count(*) FROM pool").fetchone()[0])
    refused = unusable(db, [candidate.item for candidate in candidates])
    usable = {c.item.key: c for c in candidates if c.item.key not in refused}
    admitted = list(usable.values())[:room]
    items.save(db, (candidate.item for candidate in admitted))
    insert_rows(
        db,
        "INSERT INTO pool",
        [
            (c.item.key, c.source, c.lead and pack(c.lead), c.subscription_id, pack(c.route), now_s, None)
            for c in admitted
        ],
    )
    return len(admitted)


def keep_copies(db: Connection, copies: Mapping[str, Copy]) -> None:
    db.executemany(
        "UPDATE pool SET copy = ? WHERE item_key = ?", [(pack(c), key) for key, c in copies.items()]
    )


def seen_after(db: Connection, position: int) -> list[str]:
    """Pooled items that events after this journal position have shown to be seen."""
    rows = db.execute(
        "SELECT item_key FROM events NOT INDEXED CROSS JOIN pool USING (item_key) "
        "CROSS JOIN seen USING (item_key) WHERE position > ?",
        (position,),
    )
    return [key for (key,) in rows]


def admitted_before(db: Connection, cutoff_s: float) -> list[str]:
    return [key for (key,) in db.execute("SELECT item_key FROM pool WHERE admitted_s < ?", (cutoff_s,))]


def unwanted(db: Connection, sources: Iterable[str]) -> list[str]:
    """Entries that were seen elsewhere, or came from another source than these, or a removed subscription."""
    rows = db.execute(
        "SELECT item_key FROM pool WHERE item_key IN (SELECT item_key FROM seen) "
        f"OR source NOT {AMONG} "
        "OR (subscription_id IS NOT NULL AND subscription_id NOT IN (SELECT id FROM subscriptions))",
        (json.dumps(list(sources)),),
    )
    return [key for (key,) in rows]


def remove(db: Connection, key: str) -> None:
    """Drop an entry, and its item too if nothing else refers to it."""
    db.execute("DELETE FROM pool WHERE item_key = ?", (key,))
    db.execute(
        "DELETE FROM items WHERE key = :key AND NOT EXISTS (SELECT 1 FROM events WHERE item_key = :key) "
        "AND NOT EXISTS (SELECT 1 FROM recommendations WHERE item_key = :key)",
        {"key": key},
    )


def expire(db: Connection, key: str, now_s: float) -> None:
    """Drop an entry and note it, so that the next search does not simply bring it back."""
    remove(db, key)
    db.execute("INSERT OR REPLACE INTO expired VALUES (?, ?)", (key, now_s))


def pardon_expired(db: Connection, cutoff_s: float, limit: int) -> int:
    return db.execute(
        "DELETE FROM expired WHERE item_key IN (SELECT item_key FROM expired WHERE at_s < ? LIMIT ?)",
        (cutoff_s, limit),
    ).rowcount
