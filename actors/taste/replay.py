"""Replays one person's history by time: would the ranker have picked out what they liked next?"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from random import Random

import numpy as np
from attrs import frozen

from actors.journal.signals import fold
from actors.taste.background import Background
from actors.taste.ranker import Taste, fit
from actors.taste.trials import RIVALS, arrange_trial
from storage.records import Basis, Entry, Item

FEWEST_EARLIER = 10
FEWEST_TARGETS = 10
MOST_TARGETS = 200
FEWEST_OFFERED = 2 * RIVALS
STAGES = 5
TOP = 5
_RESAMPLES = 1000


class Method(StrEnum):
    RANKER = "ranker"
    RANDOM = "random"
    NEWEST = "newest"
    POPULAR = "popular"


@frozen
class Target:
    item: Item
    # When the user first met it. Nothing from then on is learned before it is predicted.
    met_s: float


@frozen
class Result:
    """How one method placed the liked item in one trial. Ties are shared out evenly."""

    method: Method
    # The share of rivals that it was put above.
    beaten: float
    # Its chance of being among the first `TOP`.
    on_top: float
    # False if the method had nothing to go by, such as dates.
    informed: bool


@frozen
class Replay:
    entries: Sequence[Entry]
    # Oldest first.
    targets: list[Target]
    # False if there were too few likes, so that whatever was watched is predicted instead.
    of_likes: bool
    # The background, less everything in the history.
    offered: list[Item]

    @classmethod
    def of(cls, entries: Sequence[Entry], background: Sequence[Item]) -> "Replay":
        met_s: dict[str, float] = {}
        for entry in sorted(entries, key=lambda entry: entry.effective_s):
            if entry.event.item:
                met_s.setdefault(entry.event.item.key, entry.effective_s)
        positive = [(s.item, s.basis) for s in fold(entries) if s.item and s.item.title and s.weight > 0]
        liked = {item.key for item, basis in positive if basis in (Basis.LIKED, Basis.SAVED)}
        met = sorted((Target(item, met_s[item.key]) for item, _ in positive), key=lambda t: t.met_s)
        later = [t for t in met[FEWEST_EARLIER:] if t.met_s > met[FEWEST_EARLIER - 1].met_s]
        likes = [target for target in later if target.item.key in liked]
        of_likes = len(likes) >= FEWEST_TARGETS or len(later) < FEWEST_TARGETS
        offered = [item for item in background if item.title and item.key not in met_s]
        return cls(entries, (likes if of_likes else later)[-MOST_TARGETS:], of_likes, offered)

    def stages(self) -> Iterator["Stage"]:
        """Each takes one fit. There must be `FEWEST_TARGETS` targets and `FEWEST_OFFERED` items on offer."""
        chance = Random(0)
        shuffled = chance.sample(self.offered, len(self.offered))
        # The fit marks its background down, so the rivals come from the other half.
        background, rivals = Background.of(shuffled[::2]), shuffled[1::2]
        count = len(self.targets)
        for number in range(STAGES):
            targets = self.targets[count * number // STAGES : count * (number + 1) // STAGES]
            now_s = targets[0].met_s
            taste = fit([entry for entry in self.entries if entry.effective_s < now_s], background, 0, now_s)
            trials = [arrange_trial(target.item, target.met_s, rivals, chance) for target in targets]
            results = [result for trial in trials for result in _results(trial.items, taste, chance)]
            yield Stage(results, all(trial.same_platform for trial in trials))


@frozen
class Stage:
    results: list[Result]
    same_platform: bool


def with_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return float(np.mean(values)), float(low), float(high)


def _results(items: Sequence[Item], taste: Taste, chance: Random) -> Iterator[Result]:
    scores: dict[Method, Sequence[float]] = {
        Method.RANKER: taste.score(items).tolist(),
        Method.RANDOM: [chance.random() for _ in items],
        Method.NEWEST: [item.published_s or 0 for item in items],
        Method.POPULAR: [item.counters.get("views", 0) for item in items],
    }
    for method, (own, *others) in scores.items():
        above, level = sum(other > own for other in others), others.count(own)
        on_top = min(1.0, max(0, TOP - above) / (level + 1))
        yield Result(method, 1 - (above + level / 2) / RIVALS, on_top, informed=level < RIVALS)
