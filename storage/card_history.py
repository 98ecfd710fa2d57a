"""What was opened, shown and removed lately. All of it is derived, so forgetting leaves nothing here."""

import json
from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import frozen

from storage import events, items
from storage.records import Item
from storage.saved import SavedList

Category: TypeAlias = Literal["clicked", "shown", "removed"]
Context: TypeAlias = Literal["favorite", "watch_later", "dismiss", "dislike"]


@frozen
class Place:
    """Where a row is in its listing. The number orders those of one moment."""

    at_s: float
    number: int


@frozen
class Removal:
    context: Context
    at_s: float
    restored: bool


@frozen
class Row:
    item: Item
    card_id: int | None
    place: Place
    # The latest first.
    removals: list[Removal]


# In these queries a plus keeps SQLite on the index of items, off the index of kinds.
# A card has one verdict at a time, so its last refusal stands for any earlier one.
_REFUSED = """
    SELECT item_key, verdict AS context, effective_s AS at_s, number, EXISTS (
        SELECT 1 FROM events later WHERE later.item_key = refusal.item_key AND later.position > number
        AND later.verdict IN ('like', 'retraction')
        AND coalesce(json_extract(later.details, '$.retracted_action'), refusal.verdict) = refusal.verdict
    ) AS restored
    FROM (
        SELECT item_key, verdict, effective_s, max(position) AS number FROM events
        WHERE kind = 'feedback' AND effective_s >= :since_s AND verdict IN ('dismiss', 'dislike')
        GROUP BY +item_key
    ) refusal WHERE EXISTS (SELECT 1 FROM recommendations WHERE item_key = refusal.item_key)
"""
# A saving whose entry is gone. The retraction dates that, but there is one only once the item is saved nowhere.
_UNSAVED = """
    SELECT item_key, context, coalesce((
        SELECT min(effective_s) FROM events later WHERE later.item_key = saving.item_key
        AND later.position > number AND json_extract(later.details, '$.retracted_action') = 'favorite'
    ), effective_s) AS at_s, number,
    EXISTS (SELECT 1 FROM saved WHERE item_key = saving.item_key AND kind = context) AS restored
    FROM (
        SELECT item_key, iif(json_extract(details, '$.favorite'), 'favorite', 'watch_later') AS context,
        effective_s, max(position) AS number FROM events
        WHERE kind = 'favorite' AND details != '{}' AND origin != 'client'
        AND (json_extract(details, '$.favorite') OR json_extract(details, '$.watch_later'))
        AND position NOT IN (SELECT position FROM saved)
        GROUP BY +item_key, context
    ) saving
"""
_LISTINGS: dict[Category, str] = {
    # A client's clicks are on the platforms' own pages.
    "clicked": """
        SELECT item_key, max(effective_s) AS at_s, position AS number, '[]' AS removals FROM events
        WHERE kind = 'click' AND effective_s >= :since_s AND origin != 'client' AND item_key IS NOT NULL
        GROUP BY +item_key
    """,
    "shown": """
        SELECT item_key, served_s AS at_s, id AS number, '[]' AS removals FROM recommendations
        WHERE served_s >= :since_s
    """,
    "removed": f"""
        SELECT item_key, max(at_s) AS at_s, max(number) AS number,
        json_group_array(json_array(at_s, number, context, restored)) AS removals
        FROM ({_REFUSED} UNION ALL {_UNSAVED}) WHERE at_s >= :since_s GROUP BY item_key
    """,
}


def count(db: Connection, category: Category, since_s: float) -> int:
    return int(
        db.execute(f"SELECT count(*) FROM ({_LISTINGS[category]})", {"since_s": since_s}).fetchone()[0]
    )


def page(db: Connection, category: Category, since_s: float, after: Place | None, limit: int) -> list[Row]:
    """The latest first, and each item once."""
    start = {"at_s": after and after.at_s, "number": after and after.number}
    condition = ":at_s IS NULL OR (at_s, number) < (:at_s, :number)"
    return _rows(db, category, condition, {"since_s": since_s, "limit": limit, **start})


def removed(db: Connection, item_key: str, since_s: float) -> Row | None:
    rows = _rows(db, "removed", "item_key = :key", {"since_s": since_s, "limit": 1, "key": item_key})
    return next(iter(rows), None)


def last_note(db: Connection, item_key: str, kind: SavedList) -> str:
    """What the user wrote when they last put the item on this list."""
    savings = events.where(db, "item_key = ? AND +kind = 'favorite' AND origin != 'client'", [item_key])
    return next((str(one.event.details.get("note", "")) for one in savings if kind in one.event.details), "")


def _rows(db: Connection, category: Category, condition: str, values: dict[str, object]) -> list[Row]:
    order = "ORDER BY at_s DESC, number DESC"
    rows = db.execute(
        f"SELECT {items.COLUMNS}, id, at_s, number, removals "
        f"FROM (SELECT * FROM ({_LISTINGS[category]}) WHERE {condition} {order} LIMIT :limit) "
        f"JOIN items ON items.key = item_key LEFT JOIN recommendations USING (item_key) {order}",
        values,
    )
    return [
        Row(items.from_row(item), card_id, Place(at_s, number), _removals(removals))
        for *item, card_id, at_s, number, removals in rows
    ]


def _removals(packed: str) -> list[Removal]:
    latest_first = sorted(json.loads(packed), reverse=True)
    return [Removal(context, at_s, bool(restored)) for at_s, _, context, restored in latest_first]
