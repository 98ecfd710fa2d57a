"""New uploads of tracked creators, kept until the user has had the chance to see them."""

from collections.abc import Sequence
from sqlite3 import Connection

from attrs import frozen

from storage.forgetting.tombstones import without_barred
from storage.packing import pack, unpack
from storage.records import Item

KEPT = 100


@frozen
class Upload:
    item: Item
    found_s: float
    is_read: bool


def note(db: Connection, items: Sequence[Item], now_s: float) -> int:
    """Returns how many were news."""
    added = db.executemany(
        "INSERT OR IGNORE INTO uploads SELECT NULL, ?1, ?2, ?3, FALSE WHERE ?1 NOT IN (SELECT item_key FROM seen)",
        [(item.key, pack(item), now_s) for item in reversed(without_barred(db, items))],
    ).rowcount
    db.execute(
        "DELETE FROM uploads WHERE id IN (SELECT id FROM uploads ORDER BY id DESC LIMIT -1 OFFSET ?)", (KEPT,)
    )
    return max(added, 0)


def latest(db: Connection) -> list[Upload]:
    """Newest first. One that was opened counts as read."""
    rows = db.execute(
        "SELECT item, found_s, is_read OR EXISTS (SELECT 1 FROM events WHERE item_key = uploads.item_key "
        "AND +kind IN ('click', 'view')) FROM uploads ORDER BY id DESC"
    )
    return [Upload(unpack(item, Item), found_s, bool(is_read)) for item, found_s, is_read in rows]


def mark_read(db: Connection) -> None:
    db.execute("UPDATE uploads SET is_read = TRUE WHERE NOT is_read")


def clear(db: Connection) -> None:
    db.execute("DELETE FROM uploads")
