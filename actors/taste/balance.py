"""From scores to merit: every cause gets its turn, in the sieve, in trimming and in serving."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from actors.taste.features import Floats

# A cause's ninth-best match counts half, so that one cannot crowd out the rest.
CROWDING = 8
# What is left of the score of a match by words alone, whose topic no other match shares.
OUTLIER_SHARE = 0.2
# A few typed words never score like a whole history, so their best match is raised a little above its best.
TYPED_LEAD = 1.2
MOST_RAISED = 4.0


def balance(
    score: Floats, group: NDArray[np.intp], topics: Sequence[str], typed: Sequence[int], bare: Sequence[int]
) -> Floats:
    """`typed` and `bare` list groups: typed interests, and past items that are known only by title."""
    merit = score.copy()
    # Where the best matches are filed is the best guess at what those titles were about.
    if len(rows := np.flatnonzero(np.isin(group, bare) & (score > 0))):
        merit[rows] *= _typicality([topics[row] for row in rows.tolist()], score[rows])
    best_from_history = float(merit[~np.isin(group, typed)].max(initial=0))
    for number in typed:
        if len(rows := np.flatnonzero((group == number) & (score > 0))):
            merit[rows] *= _typicality([topics[row] for row in rows.tolist()], score[rows])
            merit[rows] *= np.clip(TYPED_LEAD * best_from_history / merit[rows].max(), 1, MOST_RAISED)
    return np.where(merit > 0, merit / (1 + rank_within(group, merit) / CROWDING), merit).astype(np.float32)


def _typicality(topics: Sequence[str], score: Floats) -> Floats:
    """Most matches for 猫 are filed under pets. One filed under make-up probably only shares the character."""
    _, topic = np.unique(topics, return_inverse=True)
    mass = np.bincount(topic, score * score)
    return np.asarray(OUTLIER_SHARE + (1 - OUTLIER_SHARE) * np.sqrt(mass[topic] / mass.max()), np.float32)


def rank_within(group: NDArray[np.intp], score: Floats) -> NDArray[np.intp]:
    """Zero for the best of each group, one for the next, and so on."""
    order = np.lexsort((-score, group))
    rank = np.empty(len(order), np.intp)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return rank
