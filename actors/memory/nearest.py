"""The stored vectors that are nearest to a query.

faiss holds one bit of each dimension, and proposes a few hundred by Hamming distance. Those are then read from SQLite,
at a byte for each dimension, and put in their true order.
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
from supervision.right_of_way import giving_way

# In calibrated cosines, on which unrelated texts score near 0.
FLOOR = 0.4
PROPOSED = 400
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
        self._last = 0
        self._lock = Lock()
        self._signs: object = None

    @property
    def size_bytes(self) -> int:
        return len(self._numbers) * (-(-self.space.width // 8) + self._numbers.itemsize)

    def nearest(self, db: Connection, query: Floats, scope: Scope, limit: int) -> list[Near]:
        admitted = recall_vectors.within(db, scope) if scope.is_narrow else None
        with self._lock:
            proposed = self._propose(db, query, admitted, max(PROPOSED, 2 * limit))
        if not (rows := recall_vectors.numbered(db, proposed)):
            return []
        cosines = unit_rows(self._unpacked(rows).astype(np.float32)) @ unit_rows(query[None])[0]
        best = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines >= FLOOR)]
        closeness = {rows[place][0]: float(cosines[place]) for place in best}
        found = recall_vectors.pointers(db, list(closeness), scope, limit)
        return [Near(pointer, closeness[number], piece) for number, pointer, piece in found]

    def _propose(self, db: Connection, query: Floats, admitted: list[int] | None, count: int) -> list[int]:
        import faiss

        # The setting is each thread's own.
        faiss.omp_set_num_threads(1)
        if not isinstance(signs := self._signs, faiss.IndexBinaryFlat):
            signs = self._signs = faiss.IndexBinaryFlat(8 * -(-self.space.width // 8))
        batches = iter(lambda: recall_vectors.after(db, self.space, self._last, LOADED_AT_ONCE), [])
        for rows in giving_way(batches):
            vectors = self._unpacked(rows)
            # A text that was given no meaning is all zeros.
            known = vectors.any(axis=1)
            signs.add(np.packbits(vectors[known] > 0, axis=1))
            self._numbers = np.append(self._numbers, np.array([number for number, _ in rows])[known])
            self._last = rows[-1][0]
        among = None
        if admitted is not None:
            chosen = np.packbits(np.isin(self._numbers, admitted), bitorder="little")
            # Its stubs lack the forms that take arrays and keywords.
            among = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(chosen))  # type: ignore[call-arg, arg-type]
        _, [places] = signs.search(np.packbits(query[None] > 0, axis=1), count, params=among)
        numbers: list[int] = self._numbers[places[places >= 0]].tolist()
        return numbers

    def _unpacked(self, rows: list[tuple[int, bytes]]) -> NDArray[np.int8]:
        return np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(-1, self.space.width)
