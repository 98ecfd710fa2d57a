"""The vectors that memory is searched by. Each is filed under a digest of its text, so it outlasts a rebuilt index."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from sqlite3 import Connection

from attrs import evolve, frozen

from storage import notes
from storage.bulk import AMONG, insert_rows
from storage.recall import ITEM_KEY, POINTER, Pointer, Scope
from storage.vectors import DELETED_AT_ONCE, Space

_NOTE = "recall:vectors"
# What a vector's key and index entry add to it.
_OVERHEAD_BYTES = 200
STORED_BYTES = 512 * 2**20

_HAS_VECTOR = "EXISTS (SELECT 1 FROM recall_vectors WHERE digest = piece.digest AND model = ? AND width = ?)"
_WITH_ENTRIES = (
    "recall_vectors AS stored CROSS JOIN recall_pieces AS piece ON piece.digest = stored.digest "
    "CROSS JOIN recall_entries AS entry ON entry.id = entry_id"
)


@frozen
class Standing:
    # The space that vectors were last made in, and the last piece that was come to there.
    model: str = ""
    width: int = 0
    piece: int = 0
    # The remote model that the user has agreed to send their texts to.
    agreed_to: str = ""
    # The user has stopped the making of vectors.
    is_stopped: bool = False

    @property
    def space(self) -> Space:
        return Space(self.model, self.width)

    def under(self, model: str) -> "Standing":
        """As it is for this model, which may have made nothing yet."""
        return self if model == self.model else evolve(self, model=model, width=0, piece=0)


@frozen
class Batch:
    # By digest.
    texts: Mapping[int, str]
    # The pieces up to this one have a vector once these do.
    reaches: int


@frozen
class Coverage:
    pieces: int
    embedded: int
    # Texts too long for all of them to be in pieces.
    cut: int


def standing(db: Connection) -> Standing:
    return notes.load(db, _NOTE, Standing)


def choose(db: Connection, *, agreed_to: str, is_stopped: bool) -> None:
    notes.save(db, _NOTE, evolve(standing(db), agreed_to=agreed_to, is_stopped=is_stopped))


def waiting(db: Connection, at: Standing) -> int:
    """At most this many pieces lack a vector. It takes no time to tell."""
    [(first, last)] = db.execute(
        "SELECT (SELECT min(id) FROM recall_pieces), (SELECT max(id) FROM recall_pieces)"
    )
    return max(0, last - max(at.piece, first - 1)) if last else 0


def next_batch(db: Connection, at: Standing, most: int, looked_at: int) -> Batch | None:
    """Nothing while a forgetting is under way, when the pieces may be of what has gone."""
    if db.execute(
        "SELECT 1 FROM forgetting_jobs WHERE json_extract(job, '$.selection') IS NOT NULL"
    ).fetchone():
        return None
    rows = db.execute(
        f"SELECT id, digest, text, {_HAS_VECTOR} FROM recall_pieces AS piece WHERE id > ? ORDER BY id LIMIT ?",
        (at.model, at.width, at.piece, looked_at),
    )
    texts: dict[int, str] = {}
    reaches = 0
    for reaches, digest, text, has_vector in rows:  # noqa: B007
        if not has_vector:
            texts[digest] = text
        if len(texts) == most:
            break
    return Batch(texts, reaches) if reaches else None


def save(db: Connection, space: Space, vectors: Mapping[int, bytes], reaches: int) -> None:
    """A text that has been forgotten meanwhile has no piece any more, and its vector is not kept."""
    held = db.execute(
        f"SELECT DISTINCT digest FROM recall_pieces WHERE digest {AMONG}", (json.dumps(list(vectors)),)
    )
    rows = [(None, digest, space.model, space.width, vectors[digest]) for (digest,) in held]
    insert_rows(db, "INSERT OR IGNORE INTO recall_vectors", rows)
    at = standing(db)
    piece = max(at.piece, reaches) if at.space == space else reaches
    notes.save(db, _NOTE, evolve(at, model=space.model, width=space.width, piece=piece))


def is_full(db: Connection, space: Space) -> bool:
    capacity = STORED_BYTES // (space.width + _OVERHEAD_BYTES)
    [(span,)] = db.execute(
        "SELECT coalesce((SELECT max(id) FROM recall_vectors) - (SELECT min(id) FROM recall_vectors) + 1, 0)"
    )
    query = "SELECT count(*) FROM recall_vectors WHERE model = ? AND width = ?"
    return bool(span >= capacity and db.execute(query, (space.model, space.width)).fetchone()[0] >= capacity)


def coverage(db: Connection, space: Space) -> Coverage:
    [(pieces, embedded)] = db.execute(
        f"SELECT count(*), coalesce(sum({_HAS_VECTOR}), 0) FROM (SELECT DISTINCT digest FROM recall_pieces) AS piece",
        (space.model, space.width),
    )
    [(cut,)] = db.execute("SELECT count(*) FROM recall_entries WHERE is_cut")
    return Coverage(pieces, embedded, cut)


def after(db: Connection, space: Space, number: int, limit: int) -> list[tuple[int, bytes]]:
    query = (
        "SELECT id, vector FROM recall_vectors WHERE id > ? AND model = ? AND width = ? ORDER BY id LIMIT ?"
    )
    return db.execute(query, (number, space.model, space.width, limit)).fetchall()


def numbered(db: Connection, numbers: Sequence[int]) -> list[tuple[int, bytes]]:
    query = f"SELECT id, vector FROM recall_vectors WHERE id {AMONG}"
    return db.execute(query, (json.dumps(numbers),)).fetchall()


def within(db: Connection, scope: Scope) -> list[int]:
    """The numbers of the vectors, in any space, of what the scope admits."""
    condition, values = scope.condition()
    [(numbers,)] = db.execute(
        "SELECT json_group_array(stored.id) FROM recall_entries AS entry "
        "CROSS JOIN recall_pieces AS piece ON entry_id = entry.id "
        f"CROSS JOIN recall_vectors AS stored ON stored.digest = piece.digest WHERE {condition}",
        values,
    )
    return list(json.loads(numbers))


def pointers(
    db: Connection, numbers: Sequence[int], scope: Scope, limit: int
) -> list[tuple[int, Pointer, str]]:
    """What these vectors are of, in their order, each with its number and its piece of the text."""
    condition, values = scope.condition()
    rows = db.execute(
        f"SELECT stored.id, piece.text, {POINTER}, {ITEM_KEY} FROM json_each(?) AS wanted CROSS JOIN {_WITH_ENTRIES} "
        f"WHERE stored.id = wanted.value AND {condition} LIMIT ?",
        (json.dumps(numbers), *values, limit),
    )
    return [(number, Pointer(*pointing), text) for number, text, *pointing in rows]


def are_any(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM recall_vectors").fetchone() is not None


def other_than(db: Connection, digests: Collection[int]) -> list[int]:
    return [n for n, digest in db.execute("SELECT id, digest FROM recall_vectors") if digest not in digests]


def needless(db: Connection, kept: Space) -> list[int]:
    """Those of another space, or of no piece. It is right only while the index is complete."""
    rows = db.execute(
        "SELECT id FROM recall_vectors AS stored WHERE model != ? OR width != ? "
        "OR NOT EXISTS (SELECT 1 FROM recall_pieces WHERE digest = stored.digest)",
        (kept.model, kept.width),
    )
    return [number for (number,) in rows]


def in_steps(numbers: Sequence[int]) -> Iterable[Sequence[int]]:
    return (numbers[start : start + DELETED_AT_ONCE] for start in range(0, len(numbers), DELETED_AT_ONCE))


def delete(db: Connection, numbers: Sequence[int]) -> None:
    db.execute(f"DELETE FROM recall_vectors WHERE id {AMONG}", (json.dumps(numbers),))
