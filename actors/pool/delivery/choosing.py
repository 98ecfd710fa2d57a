"""Which entries of a shelf make a delight, a day's picks or a collection."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import TypeAlias

import numpy as np
from attrs import frozen

from actors.pool.delivery.threads import Thread, thread_of
from actors.pool.picking import Pick, Reader, as_picks, fitting, pick
from actors.pool.shelf import Shelf
from storage.records import Basis, Candidate, Evidence, Item

Hides: TypeAlias = Callable[[Candidate], bool]

PICKS = 6
COLLECTED = 4
FEWEST_COLLECTED = 3
# A collection's threads are looked for among this many of the best.
THREADS_AMONG = 120
# A delight is in the top tenth of at least this many that fit, and worth this many times their median.
FEWEST_RIVALS = 20
TOP_SHARE = 0.1
ABOVE_MEDIAN = 1.5
MOST_CONSIDERED = 30
# Out of 1, where a model has judged it.
MODEL_BAR = 0.8
# How much each thing that a card rests on counts, and how much a delight needs.
_SUPPORT = {Basis.INTEREST: 3, Basis.FOLLOWED: 3, Basis.LIKED: 2, Basis.SAVED: 2}
SUPPORT_NEEDED = 3


@frozen
class Choice:
    picks: Sequence[Pick] = ()
    score: float = 0.0


def choose_delight(lately: Collection[Thread | None], shelf: Shelf, hides: Hides) -> Choice:
    """Of those that clear the bar, one on a new thread and by a new creator is the bigger surprise."""
    rivals = shelf.live & fitting(shelf)
    if (count := int(rivals.sum())) < FEWEST_RIVALS:
        return Choice()
    worth = shelf.worth
    bar = ABOVE_MEDIAN * np.median(worth[rivals])
    top = shelf.best(rivals, min(int(TOP_SHARE * count), MOST_CONSIDERED)).tolist()
    rows = [row for row in top if worth[row] >= bar and shelf.admitted[row] and not shelf.tentative[row]]
    cleared = [
        (row, one)
        for row, one in zip(rows, as_picks(shelf, rows), strict=True)
        if _is_convincing(*one) and not hides(one[0])
    ]
    if not cleared:
        return Choice()
    row, best = min(cleared, key=lambda c: (thread_of(c[1][1]) in lately, bool(shelf.familiar[c[0]])))
    return Choice([best], float((worth[rivals] <= worth[row]).mean()))


def choose_picks(count: int, shown: tuple[Item, ...], shelf: Shelf, hides: Hides) -> Choice:
    """Varied, and each with something in the history behind it."""
    while True:
        picks = pick(shelf, count, Reader(shown=shown))
        if not (hidden := [one.item.key for one, _ in picks if hides(one)]):
            return Choice([(one, why) for one, why in picks if why.basis is not Basis.EXPLORING])
        shelf = shelf.without(hidden)


def choose_collection(lately: Collection[Thread | None], shelf: Shelf, hides: Hides) -> Choice:
    """The best few on the thread of the best entry, leaving out threads that were collected lately."""
    rows = shelf.best(shelf.live & shelf.admitted & fitting(shelf), THREADS_AMONG).tolist()
    by_thread = defaultdict[Thread, list[Pick]](list)
    for candidate, evidence in as_picks(shelf, rows):
        # A model may be asked to introduce it, so it holds nothing that a model has refused to read.
        if (thread := thread_of(evidence)) and not (
            thread in lately or candidate.withheld or hides(candidate)
        ):
            by_thread[thread].append((candidate, evidence))
    return Choice(
        next((some[:COLLECTED] for some in by_thread.values() if len(some) >= FEWEST_COLLECTED), ())
    )


def _is_convincing(candidate: Candidate, evidence: Evidence) -> bool:
    if evidence.exploring or evidence.basis is Basis.EXPLORING:
        return False
    if candidate.score is not None and not candidate.withheld:
        return candidate.score >= MODEL_BAR
    grounds = (one for one in (evidence, *evidence.also) if not one.shared_words)
    return sum(_SUPPORT.get(one.basis, 1) for one in grounds) >= SUPPORT_NEEDED
