"""Maximal marginal relevance: each next card is the best one that adds something."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from actors.taste.features import Floats, Vectors, compact

RELEVANCE_WEIGHT = 0.5
# Similarity alone stops growing after the first repeat. These keep growing with each one.
REPEATED_CAUSE = 0.2
REPEATED_TOPIC = 0.08


def pick_diverse(
    merit: Floats, vectors: Vectors, group: NDArray[np.intp], topics: Sequence[str], count: int
) -> list[int]:
    rows, _ = compact(vectors)
    similarity = (rows @ rows.T).toarray()
    topic = np.array(topics)
    relevance = merit / max(float(np.abs(merit).max()), 1e-6)
    closest, repeats = np.zeros(len(merit)), np.zeros(len(merit))
    picked: list[int] = []
    for _ in range(min(count, len(merit))):
        value = RELEVANCE_WEIGHT * relevance - (1 - RELEVANCE_WEIGHT) * (closest + repeats)
        value[picked] = -np.inf
        best = int(value.argmax())
        picked.append(best)
        closest = np.maximum(closest, similarity[best])
        repeats += REPEATED_CAUSE * (group == group[best])
        repeats += REPEATED_TOPIC * ((topic == topic[best]) & (topic != ""))
    return picked
