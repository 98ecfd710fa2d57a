"""Exploration is a share of the slots, never a bonus, so it cannot outweigh what fits.

A *step* is on a topic that the user has not been into, with a thread back to something they did.
A *leap* has no thread at all.
"""

import math
from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.taste.balance import rank_within
from actors.taste.features import Floats
from actors.taste.ranker import Appraisal, Taste
from storage.records import Basis, Candidate

# The places in every ten cards that explore, in the order that the control adds them, and which of them leap.
PLACES = (6, 3, 9, 1, 8)
LEAPING = (3, 1)
# A history may not name its topics. One that holds this share of the best topic's merit is taken as usual.
USUAL_FROM = 0.1
# What scores this well beside the best needs no slot of its own.
FITS_FROM = 0.6
# How many steps are checked for a thread that can be put into words.
STEPS_CHECKED = 200


def exploring_slots(served: int, count: int, adventure: int) -> dict[int, bool]:
    """Which of the next cards explore, and whether each leaps. The pattern runs on across batches."""
    places = {index: (served + index) % 10 for index in range(count)}
    return {index: place in LEAPING for index, place in places.items() if place in PLACES[:adventure]}


@frozen
class Reserve:
    """How many steps and leaps to keep in stock."""

    steps: int = 0
    leaps: int = 0

    @classmethod
    def of(cls, target: int, adventure: int) -> "Reserve":
        leaps = sum(exploring_slots(0, 10, adventure).values())
        return cls(math.ceil(target * (adventure - leaps) / 10), math.ceil(target * leaps / 10))


@frozen(eq=False)
class Afield:
    """Rows outside the user's usual topics, best first, with topics taking turns."""

    steps: NDArray[np.intp]
    leaps: NDArray[np.intp]
    # The steps that fill no other slot. The rest may only seem unusual, since each platform names topics
    # in its own way and a bare title names none.
    kept_back: NDArray[np.intp]

    @classmethod
    def find(cls, candidates: Sequence[Candidate], appraisal: Appraisal, taste: Taste) -> "Afield":
        if not taste.anchors or not candidates:
            return cls(*np.zeros((3, 0), np.intp))
        merit = appraisal.merit + taste.lift(appraisal.vectors)
        names, topic = np.unique([candidate.item.topic for candidate in candidates], return_inverse=True)
        mass = np.bincount(topic, np.maximum(merit, 0) ** 2)
        met = [signal.item for signal in taste.signals if signal.item and signal.item.topic]
        unusual = ~np.isin(names, list({item.topic for item in met})) & (mass <= USUAL_FROM * mass.max())
        resembles = (appraisal.group >= 0) & (appraisal.group < len(taste.anchors))
        creators = taste.creators
        outside = np.where((names == "")[topic], ~resembles, unusual[topic])
        outside &= merit <= FITS_FROM * merit.max(initial=0)
        outside &= [candidate.item.author not in creators for candidate in candidates]
        outside[list(appraisal.bridged)] = False

        steps = _taking_turns(outside & (appraisal.group >= 0), topic, merit)[:STEPS_CHECKED]
        threads = taste.explain(candidates, appraisal, steps.tolist())
        steps = steps[np.array([thread.basis is not Basis.EXPLORING for thread in threads], bool)]
        platforms = {item.identity.platform for item in met}
        comparable = np.array([candidates[row].item.identity.platform in platforms for row in steps], bool)
        return cls(steps, _taking_turns(outside & (appraisal.group < 0), topic, merit), steps[comparable])

    def reserved(self, reserve: Reserve, most_leaps: int) -> list[int]:
        """The rows to keep. Leaps stand in for steps that cannot be had."""
        steps = self.steps[: max(0, reserve.steps)]
        leaps = min(max(0, reserve.leaps) + max(0, reserve.steps) - len(steps), max(0, most_leaps))
        return [*steps.tolist(), *self.leaps[:leaps].tolist()]


def _taking_turns(chosen: NDArray[np.bool_], topic: NDArray[np.intp], merit: Floats) -> NDArray[np.intp]:
    rows = np.flatnonzero(chosen)
    return rows[np.lexsort((-merit[rows], rank_within(topic[rows], merit[rows])))]
