"""The stored vectors that are nearest to a query.

Memory holds one bit of each dimension, among which faiss finds a few hundred by Hamming distance. The likeliest of
those are read from SQLite, at a byte for each dimension, and put in their true order.
"""

from sqlite3 import Connection
from threading import Lock

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.taste.embedding.meanings import Floats, unit_rows
from storage import recall_vectors
from storage.recall import Pointer, Scope
from storage.vectors import Space

# In calibrated cosines, on which unrelated texts score near 0.
FLOOR = 0.4
PROPOSED_PER_PLACE = 8
LOADED_AT_ONCE = 2000


@frozen
class Near:
    pointer: Pointer
    closeness: float
    # The part of its text that was near.
    piece: str


def packed(vectors: Floats) -> list[bytes]:
    """Only a vector's direction counts, so each is stretched to fill its bytes."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    return [row.tobytes() for row in np.rint(vectors * 127 / np.where(largest, largest, 1)).astype(np.int8)]


class Index:
    """It is used from readers' threads. Vectors are only ever added to it: one that was deleted is not read back."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._numbers = np.zeros(0, np.int64)
        self._signs = np.zeros((0, -(-space.width // 8)), np.uint8)
        self._last = 0
        self._lock = Lock()

    @property
    def size_bytes(self) -> int:
        return self._numbers.nbytes + self._signs.nbytes

    def nearest(self, db: Connection, query: Floats, scope: Scope, limit: int) -> list[Near]:
        with self._lock:
            self._load(db)
            numbers, signs = self._numbers, self._signs
        if scope.is_narrow:
            admitted = np.isin(numbers, recall_vectors.within(db, scope))
            numbers, signs = numbers[admitted], signs[admitted]
        if not (rows := recall_vectors.numbered(db, numbers[_likeliest(signs, query, limit)].tolist())):
            return []
        cosines = unit_rows(self._unpacked(rows).astype(np.float32)) @ unit_rows(query[None])[0]
        best = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines >= FLOOR)]
        closeness = {rows[place][0]: float(cosines[place]) for place in best}
        found = recall_vectors.pointers(db, list(closeness), scope, limit)
        return [Near(pointer, closeness[number], piece) for number, pointer, piece in found]

    def _load(self, db: Connection) -> None:
        numbers, signs, last = [self._numbers], [self._signs], self._last
        while rows := recall_vectors.after(db, self.space, last, LOADED_AT_ONCE):
            vectors, last = self._unpacked(rows), rows[-1][0]
            # A text that was given no meaning is all zeros.
            known = vectors.any(axis=1)
            numbers.append(np.array([number for number, _ in rows])[known])
            signs.append(np.packbits(vectors[known] > 0, axis=1))
        if last != self._last:
            self._numbers, self._signs, self._last = np.concatenate(numbers), np.concatenate(signs), last

    def _unpacked(self, rows: list[tuple[int, bytes]]) -> NDArray[np.int8]:
        return np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(-1, self.space.width)


def _likeliest(signs: NDArray[np.uint8], query: Floats, limit: int) -> NDArray[np.int64]:
    """Their places. The query's own numbers tell more than its signs do, so they choose among what faiss proposes."""
    if len(signs) <= limit:
        return np.arange(len(signs))
    import faiss

    # The setting is each thread's own.
    faiss.omp_set_num_threads(1)
    count = min(len(signs), PROPOSED_PER_PLACE * limit)
    _, [places] = faiss.knn_hamming(np.packbits(query[None] > 0, axis=1), signs, count)
    agreement = np.unpackbits(signs[places], axis=1, count=len(query)).astype(np.float32) @ query
    chosen: NDArray[np.int64] = places[np.argsort(-agreement, kind="stable")[:limit]]
    return chosen
