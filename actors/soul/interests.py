"""Weighted interests from signals. Weights depend on age alone, never on how often this runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from attrs import evolve, frozen

from actors.journal.signals import Signal
from actors.llm.scrub import scrub
from actors.taste.features import Document, Terms
from actors.taste.ranker import Taste
from actors.taste.words import LONGEST_PHRASE, keywords
from storage.records import Basis, Evidence
from supervision.right_of_way import giving_way

INTERESTS_KEPT = 40
KEYWORDS_KEPT = 20
LAPSES_UNDER = 0.05
SEEDS_KEPT = 60


@frozen
class Interest:
    name: str
    # From 0 to 1.
    weight: float
    # The strongest event behind it, and how many signals there are in all.
    evidence: Evidence
    support: int

    @property
    def typed(self) -> bool:
        return self.evidence.basis is Basis.INTEREST


@frozen
class Profile:
    position: int = 0
    # Each is strongest first.
    interests: tuple[Interest, ...] = ()
    creators: tuple[Interest, ...] = ()
    liked_items: tuple[Signal, ...] = ()
    signals: tuple[Signal, ...] = ()

    def change_since(self, position: int) -> float:
        """How far the taste has moved: one for a typed interest, five likes or about fifteen views."""
        newer = (signal for signal in self.signals if signal.position > position)
        return sum(1.0 if signal.basis is Basis.INTEREST else abs(signal.weight) / 5 for signal in newer)


def draw_profile(taste: Taste, now_s: float) -> Profile:
    signals = taste.signals
    typed = [
        Interest(signal.text, signal.weight_at(now_s), signal.evidence, 1)
        for signal in signals
        if signal.basis is Basis.INTEREST
    ]
    topics = _gather(signals, _topics, now_s, at_least=1 if len(signals) < 20 else 2)
    recurring = _gather(signals, _title_keywords, now_s, at_least=2)
    inferred = _relative([*topics, *_telling_keywords(_whole_phrases(recurring), taste)])
    named: dict[str, Interest] = {}
    for interest in (*typed, *inferred[:INTERESTS_KEPT]):
        named.setdefault(interest.name.casefold(), interest)
    liked = [signal for signal in signals if signal.item and signal.weight > 0]
    return Profile(
        taste.position,
        tuple(sorted(named.values(), key=lambda interest: -round(interest.weight, 2))),
        tuple(_relative(_gather(signals, _creators, now_s, at_least=1))[:INTERESTS_KEPT]),
        tuple(sorted(liked, key=lambda signal: -signal.weight_at(now_s))[:SEEDS_KEPT]),
        signals,
    )


def _topics(signal: Signal) -> Iterable[str]:
    if signal.basis is Basis.SEARCHED:
        return [signal.text]
    return signal.item.tags[:8] if signal.item else ()


def _title_keywords(signal: Signal) -> Iterable[str]:
    """Keywords go to platforms and models, so none is taken from a title that holds something private."""
    title = signal.item.title if signal.item else ""
    return sorted(keywords(title)) if scrub(title) == title else ()


def _creators(signal: Signal) -> Iterable[str]:
    if signal.basis is Basis.FOLLOWED:
        return [signal.text]
    return [signal.item.author] if signal.item and signal.item.author else ()


def _gather(
    signals: Sequence[Signal], names: Callable[[Signal], Iterable[str]], now_s: float, at_least: int
) -> list[Interest]:
    behind = defaultdict[str, list[int]](list)
    for number, signal in enumerate(giving_way(signals)):
        for name in names(signal):
            behind[name].append(number)
    weight_of = [signal.weight_at(now_s) for signal in signals].__getitem__
    gathered = []
    for name, group in giving_way(behind.items()):
        if len(group) >= at_least and (weight := sum(map(weight_of, group))) > 0:
            strongest = signals[max(group, key=weight_of)]
            gathered.append(Interest(name, weight, strongest.evidence, len(group)))
    return gathered


def _whole_phrases(recurring: Sequence[Interest]) -> list[Interest]:
    """弹吉 is a fragment if it only ever comes as 弹吉他. The longest stretches may be fragments too."""
    phrases = [interest for interest in recurring if not interest.name.isascii()]
    fragments = {(part, i.support) for i in phrases for part in (i.name[1:], i.name[:-1])}
    fragments |= {(i.name, i.support) for i in phrases if len(i.name) == LONGEST_PHRASE}
    return [interest for interest in recurring if (interest.name, interest.support) not in fragments]


def _telling_keywords(recurring: Sequence[Interest], taste: Taste) -> list[Interest]:
    """Of the words that recur in titles, those that set this user apart."""
    vectors = Terms.of([Document(i.name, is_phrase=True) for i in recurring]).vectors(taste.rarity)
    pulls = vectors @ taste.direction
    ranked = sorted(zip(pulls, recurring, strict=True), key=lambda pair: (-pair[0], pair[1].name))
    kept: list[Interest] = []
    for pull, interest in ranked:
        if pull <= 0 or len(kept) == KEYWORDS_KEPT:
            break
        if not any(_overlapping(interest.name, other.name) for other in kept):
            kept.append(interest)
    return kept


def _overlapping(one: str, other: str) -> bool:
    return one in other or other in one or (not one.isascii() and bool(keywords(one) & keywords(other)))


def _relative(interests: Sequence[Interest]) -> list[Interest]:
    """Scaled to the strongest. The square root keeps a quiet interest visible beside a daily habit."""
    top = max((interest.weight for interest in interests), default=1.0)
    scaled = [evolve(interest, weight=0.9 * (interest.weight / top) ** 0.5) for interest in interests]
    return sorted((i for i in scaled if i.weight >= LAPSES_UNDER), key=lambda i: (-i.weight, i.name))
