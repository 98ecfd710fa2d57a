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
    # Cards with one cause should share its topic. Holding that against them would promote its worst matches.
    similarity[group[:, None] == group] **= 2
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
        same_topic = (topic == topic[best]) & (topic != "")
        repeats += np.where(group == group[best], REPEATED_CAUSE, REPEATED_TOPIC * same_topic)
    return picked
