"""The links that are stored between events, items, claims, turns and archives. Each query is for many at once."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from storage import claims
from storage.bulk import AMONG
from storage.claims import Claim, Kind

_SPOKEN = "status = 'completed' AND ref IS NULL AND json_extract(turn, '$.is_command') IS NULL"


def claim(db: Connection, number: int) -> Claim | None:
    """Whether or not it stands."""
    return next((found for found in claims.after(db, number - 1, 1) if found.id == number), None)


def versions(db: Connection, kind: Kind, subject: str) -> list[Claim]:
    """Oldest first."""
    rows = db.execute("SELECT id FROM claims WHERE kind = ? AND subject = ? ORDER BY id", (kind, subject))
    return [found for (number,) in rows.fetchall() if (found := claim(db, number))]


def was_closed(db: Connection, number: int) -> bool:
    """By a later change, as opposed to an undo."""
    query = "SELECT 1 FROM claims WHERE id = ? AND closed_by IS NOT NULL"
    return db.execute(query, (number,)).fetchone() is not None


def events_of_items(db: Connection, keys: Iterable[str]) -> list[tuple[str, int]]:
    return _rows(db, f"SELECT item_key, position FROM events WHERE item_key {AMONG}", keys)


def items_of_events(db: Connection, positions: Iterable[int]) -> list[tuple[int, str | None]]:
    return _rows(db, f"SELECT position, item_key FROM events WHERE position {AMONG}", positions)


def claims_citing(db: Connection, positions: Iterable[int]) -> list[tuple[int, int]]:
    query = f"SELECT position, claim_id FROM citations WHERE position {AMONG} ORDER BY claim_id DESC"
    return _rows(db, query, positions)


def memories_at(db: Connection, positions: Iterable[int]) -> list[tuple[int, int]]:
    query = "SELECT position, id FROM citations JOIN claims ON id = claim_id WHERE kind = 'memory'"
    return _rows(db, f"{query} AND position {AMONG}", positions)


def other_versions(db: Connection, numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The claim that each one replaced, and the one that replaced it."""
    query = (
        "SELECT one.id, other.id FROM claims AS one JOIN claims AS other "
        "ON other.opened_by = one.closed_by OR other.closed_by = one.opened_by "
        f"WHERE one.id {AMONG} AND (other.kind, other.subject) = (one.kind, one.subject)"
    )
    return _rows(db, query, numbers)


def turns_at(db: Connection, positions: Iterable[int]) -> list[tuple[int, int]]:
    """The turns whose messages these events are."""
    query = f"SELECT json_extract(turn, '$.position') AS at, number FROM turns WHERE at {AMONG} AND {_SPOKEN}"
    return _rows(db, query, positions)


def turns_citing(db: Connection, positions: Iterable[int]) -> list[tuple[int, int]]:
    query = f"SELECT cited.value, number FROM turns, json_each(turn, '$.cited') AS cited WHERE cited.value {AMONG}"
    return _rows(db, f"{query} AND {_SPOKEN}", positions)


def items_picked_in(db: Connection, numbers: Iterable[int]) -> list[tuple[int, str]]:
    """The cards that a turn showed."""
    query = (
        "SELECT number, item_key FROM turns, json_each(turn, '$.picks') AS pick "
        f"JOIN recommendations ON recommendations.id = pick.value WHERE number {AMONG}"
    )
    return _rows(db, query, numbers)


def archives_at(db: Connection, positions: Iterable[int]) -> list[tuple[int, int]]:
    return _rows(
        db, f"SELECT position, id FROM archives WHERE position {AMONG} AND status = 'archived'", positions
    )


def creators_of(db: Connection, keys: Iterable[str]) -> list[tuple[str, str]]:
    """A creator is a name on one platform."""
    return _rows(
        db, f"SELECT key, platform || ':' || author FROM items WHERE key {AMONG} AND author != ''", keys
    )


def works_of(db: Connection, creators: Iterable[str]) -> list[tuple[str, str, int]]:
    """Those in the history, each with its last event, the latest first."""
    query = (
        "SELECT platform || ':' || author AS creator, key, (SELECT max(position) FROM events WHERE item_key = key) "
        f"AS last FROM items WHERE author != '' AND creator {AMONG} AND last IS NOT NULL ORDER BY last DESC"
    )
    return _rows(db, query, creators)


def _rows(db: Connection, query: str, among: Iterable[object]) -> list[Any]:
    listed = list(among)
    return db.execute(query, (json.dumps(listed),)).fetchall() if listed else []
