"""Of everything that a source offered, the few that are worth a place in the pool."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

import numpy as np
from attrs import frozen

from actors.pool.calibration import filling
from actors.pool.exploration import Afield, Reserve
from actors.taste.ranker import Appraisal, Taste
from actors.taste.words import mentions
from storage.records import Basis, Candidate
from storage.reposts import Originals


@frozen
class Room:
    wanted: int
    # Of those, how many may have nothing in the user's history behind them, and how many are for exploring.
    unexplained: int
    reserve: Reserve
    # The assured places that each topic has still to fill.
    topics: Mapping[str, int]


def usable(offered: Sequence[Candidate], unusable: Collection[str]) -> list[Candidate]:
    unique: dict[str, Candidate] = {}
    for candidate in offered:
        if candidate.item.title and candidate.item.key not in unusable:
            unique.setdefault(candidate.item.key, candidate)
    return list(unique.values())


def wanted_after_all(offered: Sequence[Candidate], failed_s: Mapping[str, float], taste: Taste) -> set[str]:
    """Those that a model failed before the user typed an interest in them."""
    typed = [anchor for anchor in taste.anchors if anchor.basis is Basis.INTEREST]
    return {
        one.item.key
        for one in offered
        if one.item.key in failed_s
        for interest in typed
        if interest.at_s > failed_s[one.item.key]
        and (
            one.lead == interest.evidence
            or mentions(" ".join((one.item.title, *one.item.tags)), interest.text)
        )
    }


def sift(
    candidates: Sequence[Candidate],
    appraisal: Appraisal,
    taste: Taste,
    room: Room,
    adjustments: Mapping[str, float],
) -> list[Candidate]:
    """An adjustment of 1 is worth the whole gap between the offer's worst and its best."""
    reserved = []
    if max(room.reserve.steps, room.reserve.leaps) > 0:
        afield = Afield.find(candidates, appraisal, taste)
        reserved = afield.reserved(room.reserve, room.unexplained)[: room.wanted // 2]
    merit = appraisal.merit + taste.lift(appraisal.vectors)
    if adjustments and candidates:
        merit += (np.ptp(merit) or 1) * np.array([adjustments.get(one.item.key, 0) for one in candidates])
    reserved += filling(room.topics, candidates, appraisal, merit)[: room.wanted // 2]
    order = np.argsort(-merit, kind="stable")
    order = order[~np.isin(order, reserved)]
    explained = appraisal.group[order] >= 0
    unexplained = room.unexplained - int((appraisal.group[reserved] < 0).sum())
    rows = [*dict.fromkeys(reserved), *order[explained], *order[~explained][: max(0, unexplained)]]
    originals = Originals()
    new = (candidates[row] for row in rows if originals.add_if_new(candidates[row].item))
    return list(islice(new, room.wanted))
