"""Maximal marginal relevance: each next card is the best one that adds something."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.journal.signals import Signal
from actors.taste.features import Floats, Vectors, compact
from storage.records import Item

RELEVANCE_WEIGHT = 0.5
# Similarity alone stops growing after the first repeat. These keep growing with each one.
REPEATED_CAUSE = 0.2
REPEATED_TOPIC = 0.12
# Creators that the user knows always score best, but they would find those alone. This grows with each
# card by which such creators outnumber new ones.
FAMILIAR_LEAD = 0.12
# Fatigue: what each of the last cards shown counts against its topic, as a part of a repeat, and its creator.
FATIGUE_WINDOW = 30
TOPIC_FATIGUE = 0.15
CREATOR_FATIGUE = 0.08
# No tag is only a space.
UNKNOWN_TOPIC = " "


def topic_shares(signals: Iterable[Signal]) -> dict[str, float]:
    """How much of what the user likes is on each topic. A typed interest counts as a topic of its own."""
    weights = defaultdict[str, float](float)
    for signal in signals:
        if signal.weight > 0:
            weights[(signal.item.topic or UNKNOWN_TOPIC) if signal.item else ""] += signal.weight
    total = sum(weights.values())
    return {topic: weight / total for topic, weight in weights.items()}


@frozen(eq=False)
class Shortlist:
    merit: Floats
    vectors: Vectors
    group: NDArray[np.intp]
    topics: Sequence[str]
    familiar: NDArray[np.bool_]
    authors: Sequence[str]
    # At most `ration` of the rationed are picked.
    rationed: NDArray[np.bool_] | None = None
    ration: int = 0

    @cached_property
    def similarity(self) -> Floats:
        rows, _ = compact(self.vectors)
        # Squared, so that near-copies repel strongly and cards that merely share a topic hardly do.
        return np.asarray((rows @ rows.T).toarray() ** 2, np.float32)


def pick_diverse(
    shortlist: Shortlist,
    shares: Mapping[str, float],
    shown: Sequence[Item],
    count: int,
    barred: Sequence[int] = (),
) -> list[int]:
    merit, group, topics, familiar = shortlist.merit, shortlist.group, shortlist.topics, shortlist.familiar
    topic = np.array(topics)
    # Someone who watches nothing but cooking does not find a second cooking card repetitive.
    # History whose topics are unknown may all be on this one, so it counts for every topic.
    known = 1 - shares.get(UNKNOWN_TOPIC, 0)
    tiring = np.array([REPEATED_TOPIC * (known - shares.get(name, 0)) if name else 0 for name in topics])
    relevance = merit / max(float(np.abs(merit).max()), 1e-6)
    shown_topics, shown_authors = (
        Counter(item.topic for item in shown),
        Counter(i.author for i in shown if i.author),
    )
    repeats = TOPIC_FATIGUE * tiring * [shown_topics[name] for name in topics]
    repeats += CREATOR_FATIGUE * np.array([shown_authors[name] for name in shortlist.authors])
    closest = np.zeros(len(merit))
    picked: list[int] = []
    for _ in range(min(count, len(merit) - len(barred))):
        lead = max(0, 2 * int(familiar[picked].sum()) - len(picked))
        redundancy = closest + repeats + FAMILIAR_LEAD * lead * familiar
        value = RELEVANCE_WEIGHT * relevance - (1 - RELEVANCE_WEIGHT) * redundancy
        value[[*picked, *barred]] = -np.inf
        if shortlist.rationed is not None and shortlist.rationed[picked].sum() >= shortlist.ration:
            value[shortlist.rationed] = -np.inf
        if value[best := int(value.argmax())] == -np.inf:
            break
        picked.append(best)
        closest = np.maximum(closest, shortlist.similarity[best])
        repeats += np.where(group == group[best], REPEATED_CAUSE, tiring * (topic == topic[best]))
    return picked
