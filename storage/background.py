"""A bounded sample of what sources offer, which the ranker tells the user's taste apart from."""

from collections.abc import Sequence
from sqlite3 import Connection

from storage.bulk import insert_rows
from storage.forgetting.tombstones import without_barred
from storage.packing import pack, unpack
from storage.records import Item
from supervision.right_of_way import giving_way

SIZE = 2000


def add(db: Connection, sample: Sequence[Item]) -> int:
    """Returns how many were new."""
    before = db.total_changes
    rows = [(None, item.key, pack(item)) for item in without_barred(db, sample)]
    insert_rows(db, "INSERT OR IGNORE INTO background", rows)
    added = db.total_changes - before
    db.execute(
        "DELETE FROM background WHERE id IN (SELECT id FROM background ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (SIZE,),
    )
    return added


def load(db: Connection) -> list[Item]:
    rows = db.execute("SELECT item FROM background ORDER BY id")
    return [unpack(item, Item) for (item,) in giving_way(rows)]
