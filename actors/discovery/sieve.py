"""Of everything that a source offered, the few that are worth a place in the pool."""

from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from actors.taste.ranker import Taste
from storage.records import Candidate
from storage.reposts import Originals


def sift(
    offered: Sequence[Candidate], unusable: Collection[str], taste: Taste, wanted: int, unexplained: int
) -> list[Candidate]:
    """The best `wanted`, of which at most `unexplained` have nothing in the user's history behind them."""
    unique: dict[str, Candidate] = {}
    for candidate in offered:
        if candidate.item.title and candidate.item.key not in unusable:
            unique.setdefault(candidate.item.key, candidate)
    candidates = list(unique.values())
    appraisal = taste.appraise(candidates)
    order = np.argsort(-(appraisal.merit + taste.lift(appraisal.vectors)), kind="stable")
    explained = appraisal.group[order] >= 0
    rows = [*order[explained], *order[~explained][: max(0, unexplained)]]
    originals = Originals()
    return list(
        islice((candidates[row] for row in rows if originals.add_if_new(candidates[row].item)), wanted)
    )
