"""What the pool holds, in the numbers that supply, evaluation and status go by."""

from collections.abc import Collection, Mapping

from attrs import field, frozen

from actors.pool.admission import CANDIDATES_PER_PASS
from actors.pool.shares import demand
from actors.pool.shelf import Mask, Shelf


@frozen
class Stock:
    # What is admitted.
    by_source: Mapping[str, int] = field(factory=dict)
    by_platform: Mapping[str, int] = field(factory=dict)
    # How many places each source has filled or is expected to, and how many it has still to fill.
    held: Mapping[str, int] = field(factory=dict)
    demand: Mapping[str, int] = field(factory=dict)
    # Every entry, and those that have passed, admitted or not.
    pooled: int = 0
    good: int = 0
    # Entries that nothing in the user's history points to, and those that are a step away from it.
    unexplained: int = 0
    steps: int = 0
    # How many candidates it takes to fill a place.
    candidates_per_place: int = 1
    served: int = 0
    unanswered: int = 0

    @property
    def available(self) -> int:
        return sum(self.by_source.values())

    @property
    def pending(self) -> int:
        return self.pooled - self.available


def take_stock(
    shelf: Shelf, live: Mask, good: Mask, target: int, shares: Mapping[str, int], resting: Collection[str]
) -> Stock:
    passed, unjudged = shelf.sources.count(good), shelf.sources.count(live & ~good)
    held = {name: passed.get(name, 0) + unjudged.get(name, 0) // CANDIDATES_PER_PASS for name in shares}
    return Stock(
        by_source=shelf.sources.count(shelf.admitted),
        by_platform=shelf.platforms.count(shelf.admitted),
        held=held,
        demand=demand(target, shares, held, resting),
        pooled=sum(passed.values()) + sum(unjudged.values()),
        good=sum(passed.values()),
        unexplained=int((live & (shelf.appraisal.group < 0)).sum()),
        steps=int(live[shelf.afield.steps].sum()),
    )
