"""One small record per actor, for the state that it rebuilds itself from after a restart."""

from sqlite3 import Connection
from typing import TypeVar

from storage.packing import pack, unpack

T = TypeVar("T")


def load(db: Connection, owner: str, shape: type[T]) -> T:
    """The owner's note, or the shape's defaults if it has none."""
    row = db.execute("SELECT note FROM notes WHERE owner = ?", (owner,)).fetchone()
    return unpack(row[0] if row else "{}", shape)


def save(db: Connection, owner: str, note: object) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (owner, pack(note)))


def drop(db: Connection, owner: str) -> None:
    db.execute("DELETE FROM notes WHERE owner = ?", (owner,))
