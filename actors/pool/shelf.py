"""The pool as serving sees it: scored, in memory and immutable."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from actors.pool.admission import admit
from actors.pool.calibration import filling, places_by_topic
from actors.pool.diversity import topic_shares
from actors.pool.exploration import Afield, Reserve
from actors.pool.moment import Moment, Traits
from actors.pool.rhythm import Pattern, patterns_in
from actors.taste.features import Floats
from actors.taste.ranker import Appraisal, Taste
from storage.records import PASS_MARK, Candidate, Entry, Evidence
from storage.settings import PoolSettings

Mask: TypeAlias = NDArray[np.bool_]

# What a model's top mark adds, as a share of the best merit on the shelf. A bare pass adds nothing.
MODEL_GAIN = 0.5
# What suiting the user's habits at this time adds, as a share of an entry's own merit.
HABIT_GAIN = 0.3


@frozen(eq=False)
class _Labels:
    """One name for each row, coded as numbers so that counting and filtering are quick."""

    names: list[str]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, labels: Sequence[str]) -> "_Labels":
        codes = {name: code for code, name in enumerate(sorted(set(labels)))}
        return cls(list(codes), np.array([codes[label] for label in labels], np.intp))

    def among(self, wanted: Collection[str]) -> Mask:
        return np.array([name in wanted for name in self.names], bool)[self.codes]

    def count(self, rows: Mask) -> dict[str, int]:
        counts = np.bincount(self.codes[rows], minlength=len(self.names))
        return {name: int(count) for name, count in zip(self.names, counts, strict=True) if count}


@frozen(eq=False)
class Shelf:
    # The last journal event that it reflects.
    position: int
    taste: Taste
    topic_shares: Mapping[str, float]
    candidates: Sequence[Candidate]
    rows: Mapping[str, int]
    sources: _Labels
    platforms: _Labels
    appraisal: Appraisal
    afield: Afield
    traits: Traits
    # The user's habits, each with the rows that it favours.
    rhythm: Mapping[Pattern, Mask]
    # Whether each is by a creator that the user already knows.
    familiar: Mask
    # Whether each is here for an interest that the user has only just confirmed.
    tentative: Mask
    # The local ranker's view with the latest reactions, and what a model's judgement and the time add to it.
    merit: Floats
    endorsement: Floats
    # Every row, from the most worth a place in the pool to the least.
    order: NDArray[np.intp]
    judged: Mask
    # Whether a model has written a reason whose evidence still stands.
    written: Mask
    admitted: Mask
    live: Mask
    # Rows whose resemblance to the history proved too faint to put into words. Picking notes them here, in place.
    faint: Mask
    # Why each row would be shown, as far as picking has asked. It notes these in place too.
    explanations: dict[int, Evidence]
    # The keys of entries that, by meaning, repeat another or are what the user avoids. The maintainer drops them.
    cleared: Sequence[str] = ()

    @classmethod
    def arrange(
        cls, candidates: Sequence[Candidate], appraisal: Appraisal, taste: Taste, chosen: PoolSettings
    ) -> "Shelf":
        creators, afield = taste.creators, Afield.find(candidates, appraisal, taste)
        merit = appraisal.merit + taste.lift(appraisal.vectors)
        reserved = np.zeros(len(candidates), bool)
        reserved[afield.reserved(Reserve.of(chosen.target, chosen.adventure), len(candidates))] = True
        reserved[filling(places_by_topic(taste, chosen.target), candidates, appraisal, merit)] = True
        scores = np.array([candidate.score for candidate in candidates], np.float32)
        above_pass = np.nan_to_num(scores - PASS_MARK) / (1 - PASS_MARK)
        traits = Traits.of([candidate.item for candidate in candidates])
        return cls(
            position=taste.position,
            taste=taste,
            topic_shares=topic_shares(taste.signals),
            candidates=candidates,
            rows={candidate.item.key: row for row, candidate in enumerate(candidates)},
            sources=_Labels.of([candidate.source for candidate in candidates]),
            platforms=_Labels.of([candidate.item.identity.platform for candidate in candidates]),
            appraisal=appraisal,
            afield=afield,
            traits=traits,
            rhythm={pattern: pattern.covers(traits) for pattern in patterns_in(taste.signals)},
            familiar=np.array([candidate.item.author in creators for candidate in candidates], bool),
            tentative=np.isin(
                appraisal.group, [n for n, anchor in enumerate(taste.anchors) if anchor.is_tentative]
            ),
            merit=merit,
            endorsement=(MODEL_GAIN * (merit.max(initial=0) or 1) * above_pass).astype(np.float32),
            order=np.lexsort((-merit, appraisal.group < 0, ~reserved)),
            judged=~np.isnan(scores),
            written=_written(candidates, range(len(candidates)), taste),
            admitted=np.zeros(len(candidates), bool),
            live=np.ones(len(candidates), bool),
            faint=np.zeros(len(candidates), bool),
            explanations={},
        )

    @classmethod
    def empty(cls, taste: Taste) -> "Shelf":
        return cls.arrange([], taste.appraise([]), taste, PoolSettings())

    @property
    def worth(self) -> Floats:
        return self.merit + self.endorsement

    @property
    def waiting(self) -> list[Candidate]:
        return [self.candidates[row] for row in np.flatnonzero(self.live).tolist()]

    def as_if_local(self) -> "Shelf":
        """With no advantage for what a model has worked on."""
        nothing = np.zeros_like(self.live)
        return evolve(self, written=nothing, admitted=nothing, endorsement=np.zeros_like(self.endorsement))

    def only(self, rows: Mask) -> "Shelf":
        return evolve(self, live=self.live & rows)

    def without(self, keys: Iterable[str]) -> "Shelf":
        live = self.live.copy()
        live[[self.rows[key] for key in keys if key in self.rows]] = False
        return evolve(self, live=live)

    def from_sources(self, sources: Collection[str]) -> "Shelf":
        return self.only(self.sources.among(sources))

    def on_platform(self, platform: str) -> "Shelf":
        return self.only(self.platforms.among([platform]))

    def suiting(self, moment: Moment) -> "Shelf":
        return self.only(moment.allows(self.traits))

    def at(self, now_s: float) -> "Shelf":
        """Leaning towards what the user goes for at this time of day and of the week."""
        if not (favoured := [rows for pattern, rows in self.rhythm.items() if pattern.holds_at(now_s)]):
            return self
        lift = np.float32(HABIT_GAIN) * np.maximum(self.merit, 0) * np.any(favoured, axis=0)
        return evolve(self, endorsement=self.endorsement + lift)

    def best(self, among: Mask, count: int) -> NDArray[np.intp]:
        """The rows worth most to the user now, best first."""
        rows, worth = np.flatnonzero(among), self.worth
        if len(rows) > count:
            rows = np.sort(rows[np.argpartition(-worth[rows], count)[:count]])
        return rows[np.argsort(-worth[rows], kind="stable")]

    def admitting(self, good: Mask, target: int) -> "Shelf":
        return evolve(self, admitted=admit(self.admitted, good, self.order, target))

    def after(self, reactions: Sequence[Entry], now_s: float) -> "Shelf":
        taste = self.taste.after(reactions, now_s)
        return evolve(
            self,
            taste=taste,
            merit=self.appraisal.merit + taste.lift(self.appraisal.vectors),
            written=_written(self.candidates, np.flatnonzero(self.written).tolist(), taste),
            faint=np.zeros_like(self.faint),
            explanations={},
        )

    def unexplained_beyond(self, kept: int) -> list[str]:
        unexplained = self.live & (self.appraisal.group < 0)
        return [self.candidates[row].item.key for row in self.order[unexplained[self.order]][kept:].tolist()]

    def weakest(self, counts: Mapping[str, int]) -> list[str]:
        """The keys of each source's least promising entries."""
        left, keys = Counter(counts), []
        for row in self.order[::-1].tolist():
            candidate = self.candidates[row]
            if self.live[row] and left[candidate.source] > 0:
                left[candidate.source] -= 1
                keys.append(candidate.item.key)
        return keys


def _written(candidates: Sequence[Candidate], rows: Iterable[int], taste: Taste) -> Mask:
    written = np.zeros(len(candidates), bool)
    written[[row for row in rows if (copy := candidates[row].copy) and taste.upholds(copy.evidence)]] = True
    return written
