"""Items: one row per identity."""

import json
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import Any

from storage.bulk import AMONG, insert_rows
from storage.records import Identity, Item
from storage.reposts import Originals, fingerprint
from supervision.right_of_way import giving_way

COLUMNS = (
    "items.platform, items.content_id, items.url, items.content_type, items.title, items.text, items.tags, "
    "items.author, items.author_id, items.cover_url, items.published_s, items.duration_s, items.counters, "
    "items.from_source"
)
_BLANKS = {
    "url": "''",
    "title": "''",
    "text": "''",
    "tags": "'[]'",
    "author": "''",
    "author_id": "''",
    "cover_url": "''",
    "published_s": "NULL",
    "duration_s": "NULL",
    "counters": "'{}'",
    "fingerprint": "''",
}
# Anything fills a blank; only a source replaces what is already known.
_MERGE = ", ".join(
    f"{name} = iif({name} IS {blank} OR (excluded.from_source AND excluded.{name} IS NOT {blank}), "
    f"excluded.{name}, {name})"
    for name, blank in _BLANKS.items()
)
_ON_CONFLICT = (
    f"ON CONFLICT (key) DO UPDATE SET {_MERGE}, from_source = max(from_source, excluded.from_source)"
)


def save(db: Connection, items: Iterable[Item]) -> None:
    insert_rows(db, "INSERT INTO items", [_to_row(item) for item in items], _ON_CONFLICT)


def from_row(row: Sequence[Any]) -> Item:
    """The item in a row that starts with `COLUMNS`."""
    title, text, tags, author, author_id, cover_url, published_s, duration_s, counters, from_source = row[
        4:14
    ]
    return Item(
        Identity(*row[:4]),
        title,
        text,
        json.loads(tags),
        author,
        author_id,
        cover_url,
        published_s,
        duration_s,
        json.loads(counters),
        bool(from_source),
    )


def get(db: Connection, key: str) -> Item | None:
    row = db.execute(f"SELECT {COLUMNS} FROM items WHERE key = ?", (key,)).fetchone()
    return from_row(row) if row else None


def every(db: Connection) -> Iterator[Item]:
    return map(from_row, giving_way(db.execute(f"SELECT {COLUMNS} FROM items")))


def undescribed(db: Connection, keys: Iterable[str]) -> set[str]:
    """Which of these are stored with no more than a history told us."""
    rows = db.execute(
        f"SELECT key FROM items WHERE NOT from_source AND key {AMONG}", (json.dumps(list(keys)),)
    )
    return {key for (key,) in rows}


def reposts(db: Connection, some: Sequence[Item], *, seen_only: bool) -> set[str]:
    """The keys of those that repeat an item that was seen or, unless `seen_only`, one in the pool."""
    marks = {item.key: mark for item in giving_way(some) if (mark := fingerprint(item.title))}
    rows = db.execute(
        f"SELECT {COLUMNS}, fingerprint FROM items WHERE fingerprint {AMONG} "
        # With IN, SQLite would start from everything that was ever seen.
        "AND (EXISTS (SELECT 1 FROM seen WHERE item_key = key) "
        "OR (NOT ? AND EXISTS (SELECT 1 FROM pool WHERE item_key = key)))",
        (json.dumps(list(marks.values()), ensure_ascii=False), seen_only),
    ).fetchall()
    originals, matched = Originals(map(from_row, rows)), {row[-1] for row in rows}
    return {item.key for item in some if marks.get(item.key) in matched and originals.reposted_by(item)}


def has_cover(db: Connection, url: str) -> bool:
    query = "SELECT 1 FROM items WHERE cover_url = ? AND cover_url LIKE 'http%'"
    return db.execute(query, (url,)).fetchone() is not None


def _to_row(item: Item) -> tuple[object, ...]:
    identity = item.identity
    return (
        item.key,
        identity.platform,
        identity.content_id,
        identity.url,
        identity.content_type,
        item.title,
        item.text,
        json.dumps(item.tags, ensure_ascii=False) if item.tags else "[]",
        item.author,
        item.author_id,
        item.cover_url,
        item.published_s,
        item.duration_s,
        json.dumps(item.counters) if item.counters else "{}",
        item.from_source,
        fingerprint(item.title),
    )
