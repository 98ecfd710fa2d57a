"""A few broad topics found in the background, so that items can be alike without sharing a word."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.taste.features import Floats, Vectors, only_terms
from supervision.right_of_way import giving_way

TOPICS = 12
FEWEST_ITEMS = 100
PENALTY = 30.0
_ITERATIONS = 8


@frozen(eq=False)
class Topics:
    # The terms that recur in the background, and a row of topic loadings for each.
    terms: NDArray[np.intp]
    loadings: Floats

    @classmethod
    def none(cls) -> "Topics":
        return cls(np.zeros(0, np.intp), np.zeros((0, 0), np.float32))

    @classmethod
    def of(cls, vectors: Vectors) -> "Topics":
        """A truncated SVD by subspace iteration, which cannot fail to converge on repetitive input."""
        terms = np.flatnonzero(np.bincount(vectors.indices) > 1)
        if vectors.shape[0] < FEWEST_ITEMS or len(terms) <= TOPICS:
            return cls.none()
        rows = only_terms(vectors, terms)
        basis = np.random.default_rng(0).standard_normal((rows.shape[0], 2 * TOPICS), np.float32)
        for _ in giving_way(range(_ITERATIONS)):
            basis = np.linalg.qr(rows @ (rows.T @ basis)).Q
        axes = np.linalg.svd(rows.T @ basis, full_matrices=False).U
        # The first axis is only what all items have in common.
        return cls(terms, np.ascontiguousarray(axes[:, 1:TOPICS], np.float32))

    def mix(self, vectors: Vectors) -> Floats:
        """Each item's topics as a row of unit length, or of zeros if none of its terms recur."""
        mixes = only_terms(vectors, self.terms) @ self.loadings
        return np.asarray(mixes / (np.linalg.norm(mixes, axis=1, keepdims=True) + 1e-6), np.float32)


@frozen(eq=False)
class Leaning:
    """Which topics one person leans towards."""

    topics: Topics
    weights: Floats
    # The score of the average item, which counts as zero.
    usual: float

    @classmethod
    def none(cls) -> "Leaning":
        return cls(Topics.none(), np.zeros(0, np.float32), 0.0)

    @classmethod
    def fit(cls, topics: Topics, vectors: Vectors, fame: Floats, targets: Floats) -> "Leaning":
        mixes = topics.mix(vectors)
        columns = np.column_stack([mixes, fame])
        columns -= columns.mean(axis=0)
        gram = columns.T @ columns + PENALTY * np.eye(columns.shape[1])
        weights = np.linalg.solve(gram, columns.T @ targets)[:-1]
        weights /= np.linalg.norm(weights) or 1
        return cls(topics, weights.astype(np.float32), float((mixes @ weights).mean()))

    def score(self, vectors: Vectors) -> Floats:
        return self.topics.mix(vectors) @ self.weights - np.float32(self.usual)
