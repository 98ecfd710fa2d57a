"""What skills add to cards. A remark is part of its card's route, and so goes when the card does."""

from collections.abc import Mapping
from sqlite3 import Connection

# About what is still on a page.
LATEST_CARDS = 100


def add(db: Connection, skill: str, remarks: Mapping[str, str]) -> None:
    """By item key, to what waits in the pool and to the latest cards."""
    rows = [(_path(skill), remark, key) for key, remark in remarks.items()]
    db.executemany("UPDATE pool SET route = json_set(route, ?, ?) WHERE item_key = ?", rows)
    db.executemany(
        "UPDATE recommendations SET route = json_set(route, ?, ?) WHERE item_key = ? "
        f"AND id > (SELECT max(id) FROM recommendations) - {LATEST_CARDS}",
        rows,
    )


def remove(db: Connection, skill: str) -> None:
    for table in ("pool", "recommendations"):
        db.execute(
            f"UPDATE {table} SET route = json_remove(route, :path) WHERE json_extract(route, :path) IS NOT NULL",
            {"path": _path(skill)},
        )


def _path(skill: str) -> str:
    return f'$.remarks."{skill}"'
