"""Embedding vectors, by the model that made them and a digest of their text."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection

from attrs import frozen

from storage.bulk import ROWS_PER_STATEMENT, insert_rows

DELETED_AT_ONCE = 50


@frozen
class Space:
    """Only vectors of one space can be compared."""

    model: str
    # 0 until the model has given its first vector.
    width: int


def latest_space(db: Connection, model: str) -> Space:
    row = db.execute(
        "SELECT width FROM vectors WHERE id = (SELECT max(id) FROM vectors WHERE model = ?)", (model,)
    ).fetchone()
    return Space(model, row[0] if row else 0)


def load(db: Connection, space: Space, texts: Sequence[str]) -> dict[str, bytes]:
    found = {}
    for start in range(0, len(texts), ROWS_PER_STATEMENT):
        text_of = {_digest(text): text for text in texts[start : start + ROWS_PER_STATEMENT]}
        rows = db.execute(
            "SELECT digest, vector FROM vectors WHERE model = ? AND width = ? "
            f"AND digest IN ({', '.join('?' * len(text_of))})",
            (space.model, space.width, *text_of),
        )
        found.update({text_of[digest]: vector for digest, vector in rows})
    return found


def save(db: Connection, space: Space, vectors: Mapping[str, bytes], capacity: int) -> None:
    """The oldest rows beyond the capacity make way."""
    rows = [(None, space.model, space.width, _digest(text), vector) for text, vector in vectors.items()]
    insert_rows(db, "INSERT OR REPLACE INTO vectors", rows)
    _delete_some(db, "id <= (SELECT max(id) FROM vectors) - ?", capacity)


def reclaim_some(db: Connection, kept: Space) -> int:
    """Delete a few rows of other spaces, and return how many."""
    return _delete_some(db, "model != ? OR width != ?", kept.model, kept.width)


def other_than(db: Connection, texts: Iterable[str]) -> list[int]:
    """The ids of the vectors, in any space, that are of none of these texts."""
    stored = db.execute("SELECT id, digest FROM vectors").fetchall()
    kept = set(map(_digest, texts)) if stored else set()
    return [number for number, digest in stored if digest not in kept]


def delete(db: Connection, numbers: Iterable[int]) -> None:
    db.executemany("DELETE FROM vectors WHERE id = ?", [(number,) for number in numbers])


def _delete_some(db: Connection, condition: str, *values: object) -> int:
    chosen = f"SELECT id FROM vectors WHERE {condition} LIMIT {DELETED_AT_ONCE}"
    return db.execute(f"DELETE FROM vectors WHERE id IN ({chosen})", values).rowcount


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
