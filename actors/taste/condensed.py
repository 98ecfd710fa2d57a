"""What a taste keeps for each term, without the 4 MB of an array that has a place for every term."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy.sparse import csr_array

from actors.taste.features import WIDTH, Floats, Vectors


@frozen(eq=False)
class Weights:
    terms: NDArray[np.int32]
    values: Floats
    # The weight of every other term.
    otherwise: float

    @classmethod
    def of(cls, every: Floats, otherwise: float = 0.0) -> "Weights":
        terms = np.flatnonzero(every != otherwise).astype(np.int32)
        return cls(terms, every[terms], otherwise)

    def spread(self) -> Floats:
        """A place for every term again, to be used and dropped."""
        every = np.full(WIDTH, self.otherwise, np.float32)
        every[self.terms] = self.values
        return every


@frozen(eq=False)
class TermIndex:
    """A few vectors, arranged so that many others are quickly compared with them."""

    vectors: Vectors
    # The terms that they use, in order and ending in one that no vector has, and a row for each of those.
    _terms: NDArray[np.int32]
    _by_term: Vectors

    @classmethod
    def of(cls, vectors: Vectors) -> "TermIndex":
        terms = np.unique(np.append(vectors.indices, np.int32(WIDTH)))
        return cls(vectors, terms, csr_array(_narrowed(vectors, terms).T))

    def closeness(self, others: Vectors) -> Floats:
        """A row for each of the others, and a column for each vector here."""
        return np.asarray((_narrowed(others, self._terms) @ self._by_term).toarray(), np.float32)


def _narrowed(vectors: Vectors, terms: NDArray[np.int32]) -> Vectors:
    """With a column for each of these terms. Every other term goes into the last."""
    places = np.searchsorted(terms, vectors.indices).astype(np.int32)
    places[terms[places] != vectors.indices] = len(terms) - 1
    return csr_array((vectors.data, places, vectors.indptr), shape=(vectors.shape[0], len(terms)))
