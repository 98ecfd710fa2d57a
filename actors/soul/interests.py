"""Weighted interests from signals. Weights depend on age alone, never on how often this runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from attrs import evolve, frozen

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal, decay
from actors.llm.scrub import scrub
from actors.taste.features import Document, Floats, Terms, pair_term
from actors.taste.fields import OTHER, Subject, field_of_signal
from actors.taste.ranker import Taste
from actors.taste.words import CJK, LONGEST_PHRASE, keywords, normalise
from storage.records import Basis, Evidence
from supervision.right_of_way import giving_way

T = TypeVar("T")

INTERESTS_KEPT = 40
KEPT_PER_FIELD = 2
KEYWORDS_KEPT = 20
LAPSES_UNDER = 0.05
CITED = 5
LATELY_HALF_LIFE_S = 2 * DAY_S
# About eight views: fewer than that lately say little.
LATELY_DAMPING = 3.0
LATELY_GAIN = 1.6
# A name counts in a second field too if this many of its signals, and this share of them, are there.
HOMONYM_SIGNALS = 3
HOMONYM_SHARE = 0.25

# A number or a pointer with its measure word, which would leave 道菜 of 这道菜.
_MEASURE_WORDS = "道只辆块辈年次首款种位部本条件张期集碗杯份台些"
_COUNTING = re.compile(rf"[\d一二两三四五六七八九十百千万几多这那每哪某][{_MEASURE_WORDS}]")
# A year counts nothing, so 2024张学友 keeps its 张.
_YEAR = re.compile(r"(?:19|20)\d\d\Z")
_PAIR = re.compile(f"[{CJK}]{{2}}")


@frozen
class Interest:
    name: str
    field: str
    # From 0 to 1.
    weight: float
    # The strongest event behind it, and every signal that is, strongest first.
    evidence: Evidence
    behind: tuple[Signal, ...]

    @classmethod
    def of(cls, name: str, field: str, signals: Iterable[Signal], now_s: float) -> "Interest":
        weighted = sorted(((s.weight_at(now_s), s) for s in signals), key=lambda pair: -abs(pair[0]))
        behind = tuple(signal for _, signal in weighted)
        return cls(name, field, sum(weight for weight, _ in weighted), behind[0].evidence, behind)

    @property
    def typed(self) -> bool:
        return self.evidence.basis is Basis.INTEREST

    @property
    def subject(self) -> Subject:
        return Subject(self.field, self.name)

    @property
    def support(self) -> int:
        return len(self.behind)

    @property
    def cited(self) -> tuple[int, ...]:
        return tuple(signal.position for signal in self.behind[:CITED])


class Gathering:
    """Interests in one taste's signals, at one moment."""

    def __init__(self, taste: Taste, refiled: Mapping[str, str], now_s: float) -> None:
        """`refiled` has the fields that the user or a model gave to names, which outrank the vocabulary."""
        self._taste, self._signals, self._now_s = taste, taste.signals, now_s
        self._weights = _weights_at(taste.signals, now_s)
        self.field_by_key = {
            s.key: refiled.get((s.item.topic if s.item else s.text).casefold()) or field_of_signal(s)
            for s in giving_way(taste.signals)
        }
        # With nothing new, everything fades together.
        self._freshness = decay(now_s - taste.signals[-1].at_s) ** 0.5 if taste.signals else 1.0

    def typed(self) -> list[Interest]:
        typed = (signal for signal in self._signals if signal.basis is Basis.INTEREST)
        return [Interest.of(s.text, self.field_by_key[s.key], [s], self._now_s) for s in typed]

    def liked(self) -> list[Interest]:
        topics = self._gather(_topics, at_least=1 if len(self._signals) < 20 else 2)
        recurring = _whole_phrases(self._gather(_title_keywords, at_least=2))
        named = [*topics, *_telling_keywords(recurring, self._taste)]
        by_weight = sorted(named, key=lambda one: -one.weight)
        strongest = with_every_field(
            by_weight, lambda one: self._field_at(one.numbers[-1]), 3 * INTERESTS_KEPT
        )
        return self.relative([part for one in strongest for part in self._by_field(one) if part.weight > 0])

    def disliked(self) -> list[Interest]:
        """Topics whose signals add up to less than nothing."""
        against = self._gather(
            lambda signal: signal.item.tags[:3] if signal.item else (), at_least=1, sign=-1
        )
        parts = (part for one in against for part in self._by_field(one) if part.weight < 0)
        kept = [evolve(part, weight=min(0.9, -part.weight / 3)) for part in parts]
        return sorted((one for one in kept if one.weight >= LAPSES_UNDER), key=lambda one: -one.weight)[
            :INTERESTS_KEPT
        ]

    def creators(self) -> list[Interest]:
        strongest = sorted(self._gather(_creators, at_least=1), key=lambda one: -one.weight)[:INTERESTS_KEPT]
        return self.relative([self._interest(one.name, OTHER, one.numbers) for one in strongest])

    def fields(self) -> list[Interest]:
        in_field = self._gather(
            lambda s: [self.field_by_key[s.key]] if s.basis is not Basis.FOLLOWED else (), at_least=1
        )
        return self.relative([self._interest("", one.name, one.numbers) for one in in_field])

    def relative(self, interests: Sequence[Interest]) -> list[Interest]:
        """Scaled to the strongest. The square root keeps a quiet interest visible beside a daily habit."""
        top = max((interest.weight for interest in interests), default=1.0)
        scaled = [evolve(one, weight=0.9 * self._freshness * (one.weight / top) ** 0.5) for one in interests]
        return sorted((i for i in scaled if i.weight >= LAPSES_UNDER), key=lambda i: (-i.weight, i.name))

    def _gather(
        self, names: Callable[[Signal], Iterable[str]], at_least: int, sign: int = 1
    ) -> list["_Named"]:
        behind = defaultdict[str, list[int]](list)
        for number, signal in enumerate(giving_way(self._signals)):
            for name in names(signal):
                behind[name].append(number)
        weight_of = self._weights.__getitem__
        return [
            _Named(name, weight, numbers)
            for name, numbers in giving_way(behind.items())
            if len(numbers) >= at_least and sign * (weight := sum(map(weight_of, numbers))) > 0
        ]

    def _field_at(self, number: int) -> str:
        return self.field_by_key[self._signals[number].key]

    def _by_field(self, named: "_Named") -> list[Interest]:
        """One name can be two interests. Stray signals go with the field that has most."""
        groups = defaultdict[str, list[int]](list)
        for number in named.numbers:
            groups[self._field_at(number)].append(number)
        main, *others = sorted(groups, key=lambda field: (field == OTHER, -len(groups[field]), field))
        enough = max(HOMONYM_SIGNALS, HOMONYM_SHARE * len(named.numbers))
        for field in others:
            if field == OTHER or len(groups[field]) < enough:
                groups[main] += groups.pop(field)
        return [self._interest(named.name, field, numbers) for field, numbers in groups.items()]

    def _interest(self, name: str, field: str, numbers: Sequence[int]) -> Interest:
        weight = sum(self._weights[number] for number in numbers)
        agreeing = [number for number in numbers if self._weights[number] * weight > 0] or numbers
        behind = tuple(self._signals[n] for n in sorted(agreeing, key=lambda n: -abs(self._weights[n])))
        return Interest(name, field, weight, behind[0].evidence, behind)


@frozen
class _Named:
    name: str
    weight: float
    # Places among the signals.
    numbers: list[int]


def _weights_at(signals: Sequence[Signal], now_s: float) -> list[float]:
    """The last few days weigh about as much as all the rest, or a change of taste would take months to show."""
    lasting = [signal.weight_at(now_s) for signal in signals]
    lately = [max(s.weight, 0) * 0.5 ** (max(0, now_s - s.at_s) / LATELY_HALF_LIFE_S) for s in signals]
    scale = LATELY_GAIN * sum(weight for weight in lasting if weight > 0) / (sum(lately) + LATELY_DAMPING)
    return [old + scale * new for old, new in zip(lasting, lately, strict=True)]


def with_every_field(strongest_first: Sequence[T], field: Callable[[T], str], most: int) -> list[T]:
    """The strongest, and the best few of each field too, or a loud one would crowd out a quiet one."""
    places = Counter[str]()
    kept = []
    for place, one in enumerate(strongest_first):
        places[field(one)] += 1
        if place < most or places[field(one)] <= KEPT_PER_FIELD:
            kept.append(one)
    return kept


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


def _whole_phrases(recurring: Sequence[_Named]) -> list[_Named]:
    """弹吉 is a fragment if it only ever comes as 弹吉他. The longest stretches may be fragments too."""
    phrases = [named for named in recurring if not named.name.isascii()]
    fragments = {(part, len(one.numbers)) for one in phrases for part in (one.name[1:], one.name[:-1])}
    fragments |= {(one.name, len(one.numbers)) for one in phrases if len(one.name) == LONGEST_PHRASE}
    return [named for named in recurring if (named.name, len(named.numbers)) not in fragments]


def _telling_keywords(recurring: Sequence[_Named], taste: Taste) -> list[_Named]:
    """Of the words that recur in titles, those that set this user apart."""
    rarity = taste.rarity
    vectors = Terms.of([Document(one.name, is_phrase=True) for one in recurring]).vectors(rarity)
    pulls = vectors @ taste.direction
    ranked = sorted(zip(pulls, recurring, strict=True), key=lambda pair: (-pair[0], pair[1].name))
    kept: list[_Named] = []
    for pull, named in ranked:
        if pull <= 0 or len(kept) == KEYWORDS_KEPT:
            break
        if any(_overlapping(named.name, other.name) for other in kept):
            continue
        items = filter(None, (taste.signals[number].item for number in named.numbers))
        if not all(_cuts_a_word(named.name, normalise(item.title), rarity) for item in items):
            kept.append(named)
    return kept


def _cuts_a_word(phrase: str, title: str, rarity: Floats) -> bool:
    """Whether an edge of it falls in a commoner pair of characters than its own, as 南美食 does in 云南美食."""
    before, _, after = title.partition(phrase)
    edges = ((before[-1:] + phrase[0], phrase[:2]), (phrase[-1] + after[:1], phrase[-2:]))
    is_counted = _COUNTING.fullmatch(edges[0][0]) and (phrase[0] == "年" or not _YEAR.search(before))
    return bool(is_counted) or any(
        _PAIR.fullmatch(across) and rarity[pair_term(across)] < rarity[pair_term(within)]
        for across, within in edges
    )


def _overlapping(one: str, other: str) -> bool:
    return one in other or other in one or (not one.isascii() and bool(keywords(one) & keywords(other)))
