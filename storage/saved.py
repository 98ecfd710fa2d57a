"""The favourites and watch-later lists. An entry rests on the event that saved it, and is forgotten with it."""

from enum import StrEnum
from sqlite3 import Connection

from attrs import frozen

from storage import events, items
from storage.records import Event, EventKind, Item, Verdict, clean_text

LONGEST_NOTE = 2048


class SavedList(StrEnum):
    FAVORITE = "favorite"
    WATCH_LATER = "watch_later"


@frozen
class Saved:
    item: Item
    kind: SavedList
    # Of the event that it rests on. An item that is removed and saved again is a new entry.
    position: int
    note: str
    added_s: float


def add(
    db: Connection, kind: SavedList, item: Item, now_s: float, event_id: str, *, origin: str, note: str = ""
) -> bool:
    """False if it is there already, or this very act was recorded before."""
    if kind in lists_holding(db, item.key):
        return False
    note = clean_text(note, LONGEST_NOTE)
    # Forgetting matches the values among the details: so the list is a key, and the note is there uncut.
    details = {kind.value: True, **({"note": note} if note else {})}
    event = Event(event_id, EventKind.FAVORITE, origin, now_s, item, note, details=details)
    receipt = events.append_request(db, event, now_s)
    if receipt.is_new:
        db.execute(
            "INSERT INTO saved VALUES (?, ?, ?, ?, ?)", (receipt.position, kind, item.key, note, now_s)
        )
    return receipt.is_new


def remove(
    db: Connection, kind: SavedList, item_key: str, now_s: float, event_id: str, *, origin: str
) -> bool:
    """False if it was not there. The taste hears of it only once the item is saved nowhere."""
    if (entry := get(db, kind, item_key)) is None:
        return False
    db.execute("DELETE FROM saved WHERE kind = ? AND item_key = ?", (kind, item_key))
    if not (lists_holding(db, item_key) or _is_saved_elsewhere(db, item_key)):
        item, details = entry.item, {"retracted_action": EventKind.FAVORITE.value}
        event = Event(event_id, EventKind.FEEDBACK, origin, now_s, item, "", Verdict.RETRACTION, details)
        events.append_request(db, event, now_s)
    return True


def lists_holding(db: Connection, item_key: str) -> set[SavedList]:
    return {
        SavedList(kind) for (kind,) in db.execute("SELECT kind FROM saved WHERE item_key = ?", (item_key,))
    }


def page(db: Connection, kind: SavedList, limit: int, offset: int) -> list[Saved]:
    """Newest first."""
    return _where(db, "kind = ? ORDER BY position DESC LIMIT ? OFFSET ?", kind, limit, offset)


def get(db: Connection, kind: SavedList, item_key: str) -> Saved | None:
    return next(iter(_where(db, "kind = ? AND item_key = ?", kind, item_key)), None)


def oldest_first(db: Connection, kind: SavedList) -> list[Saved]:
    return _where(db, "kind = ? ORDER BY position", kind)


def since(db: Connection, position: int) -> list[Saved]:
    return _where(db, "position > ? ORDER BY position", position)


def count(db: Connection, kind: SavedList) -> int:
    return int(db.execute("SELECT count(*) FROM saved WHERE kind = ?", (kind,)).fetchone()[0])


def keys(db: Connection, kind: SavedList) -> list[str]:
    return [key for (key,) in db.execute("SELECT item_key FROM saved WHERE kind = ?", (kind,))]


def key_at(db: Connection, kind: SavedList, url: str) -> str | None:
    query = "SELECT item_key FROM saved JOIN items ON key = item_key WHERE kind = ? AND url = ?"
    return next((key for (key,) in db.execute(query, (kind, url))), None)


def positions(db: Connection) -> set[int]:
    """Of the events that the entries rest on."""
    return {position for (position,) in db.execute("SELECT position FROM saved")}


def _where(db: Connection, condition: str, *values: object) -> list[Saved]:
    rows = db.execute(
        f"SELECT {items.COLUMNS}, kind, position, note, added_s FROM saved JOIN items ON key = item_key "
        f"WHERE {condition}",
        values,
    )
    return [Saved(items.from_row(row), SavedList(row[-4]), *row[-3:]) for row in rows]


def _is_saved_elsewhere(db: Connection, item_key: str) -> bool:
    """On its platform or as a bookmark. A retraction would withdraw that too."""
    about_it = "item_key = ? AND +kind IN ('favorite', 'feedback') AND origin != 'archive'"
    for entry in events.where(db, about_it, [item_key]):
        event = entry.event
        if event.details.get("retracted_action") == EventKind.FAVORITE:
            return False
        if event.kind is EventKind.FAVORITE and event.details.keys().isdisjoint(SavedList):
            return True
    return False
