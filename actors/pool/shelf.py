"""The pool as serving sees it: scored, in memory and immutable."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from actors.pool.diversity import Shortlist, pick_diverse, topic_shares
from actors.taste.features import Floats
from actors.taste.ranker import Appraisal, Taste
from storage.records import Basis, Candidate, Entry, Evidence, Item

SHORTLIST_PER_CARD = 5
PICKING_ATTEMPTS = 4


@frozen(eq=False)
class _Labels:
    """One name for each row, coded as numbers so that counting and filtering are quick."""

    names: list[str]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, labels: Sequence[str]) -> "_Labels":
        names = sorted(set(labels))
        return cls(names, np.array([names.index(label) for label in labels], np.intp))

    def among(self, wanted: Collection[str]) -> NDArray[np.bool_]:
        return np.array([name in wanted for name in self.names], bool)[self.codes]

    def count(self, rows: NDArray[np.bool_]) -> dict[str, int]:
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
    # Whether each is by a creator that the user already knows.
    familiar: NDArray[np.bool_]
    merit: Floats
    live: NDArray[np.bool_]

    @classmethod
    def arrange(cls, candidates: Sequence[Candidate], taste: Taste) -> "Shelf":
        appraisal = taste.appraise(candidates)
        known = {signal.item.author if signal.item else signal.text for signal in taste.signals} - {""}
        return cls(
            taste.position,
            taste,
            topic_shares(taste.signals),
            candidates,
            {candidate.item.key: row for row, candidate in enumerate(candidates)},
            _Labels.of([candidate.source for candidate in candidates]),
            _Labels.of([candidate.item.identity.platform for candidate in candidates]),
            appraisal,
            np.array([candidate.item.author in known for candidate in candidates], bool),
            appraisal.merit + taste.lift(appraisal.vectors),
            np.ones(len(candidates), bool),
        )

    @property
    def waiting(self) -> list[Candidate]:
        return [self.candidates[row] for row in np.flatnonzero(self.live).tolist()]

    def without(self, keys: Iterable[str]) -> "Shelf":
        live = self.live.copy()
        live[[self.rows[key] for key in keys if key in self.rows]] = False
        return evolve(self, live=live)

    def from_sources(self, sources: Collection[str]) -> "Shelf":
        return evolve(self, live=self.live & self.sources.among(sources))

    def on_platform(self, platform: str) -> "Shelf":
        return evolve(self, live=self.live & self.platforms.among([platform]))

    def after(self, reactions: Sequence[Entry], now_s: float) -> "Shelf":
        taste = self.taste.after(reactions, now_s)
        return evolve(self, taste=taste, merit=self.appraisal.merit + taste.lift(self.appraisal.vectors))

    def pick(self, count: int, shown: Sequence[Item]) -> list[tuple[Candidate, Evidence]]:
        """The next batch: what fits the user first, and anything else only when that runs out."""
        fits = (self.appraisal.group >= 0) & (self.merit > 0)
        for _ in range(PICKING_ATTEMPTS):
            rows = self._pick_among(self.live & fits, shown, count)
            picks = self._explained(rows)
            # A resemblance can be too faint to put into words. Such a card waits with the unexplained.
            faint = [row for row, (_, why) in zip(rows, picks, strict=True) if why.basis is Basis.EXPLORING]
            if not faint:
                break
            fits[faint] = False
        others = self.live & ~fits
        others[rows] = False
        return picks + self._explained(self._pick_among(others, shown, count - len(rows)))

    def _explained(self, rows: list[int]) -> list[tuple[Candidate, Evidence]]:
        picked = [self.candidates[row] for row in rows]
        evidence = self.taste.explain(picked, self.appraisal.vectors[rows]) if rows else []
        return list(zip(picked, evidence, strict=True))

    def unexplained_beyond(self, kept: int) -> list[str]:
        rows = np.flatnonzero(self.live & (self.appraisal.group < 0))
        weakest = rows[np.argsort(-self.merit[rows], kind="stable")[kept:]]
        return [self.candidates[row].item.key for row in weakest.tolist()]

    def weakest(self, counts: Mapping[str, int]) -> list[str]:
        """The keys of each source's least promising entries."""
        left, keys = Counter(counts), []
        for row in np.lexsort((self.merit, self.appraisal.group >= 0)):
            candidate = self.candidates[row]
            if self.live[row] and left[candidate.source] > 0:
                left[candidate.source] -= 1
                keys.append(candidate.item.key)
        return keys

    def _pick_among(self, eligible: NDArray[np.bool_], shown: Sequence[Item], count: int) -> list[int]:
        rows = np.flatnonzero(eligible)
        if not count or not len(rows):
            return []
        rows, length = rows[np.argsort(-self.merit[rows], kind="stable")], max(count, 10) * SHORTLIST_PER_CARD
        rows = np.concatenate([rows[self.familiar[rows]][:length], rows[~self.familiar[rows]][:length]])
        items = [self.candidates[row].item for row in rows.tolist()]
        shortlist = Shortlist(
            self.merit[rows],
            self.appraisal.vectors[rows],
            self.appraisal.group[rows],
            [item.topic for item in items],
            self.familiar[rows],
            [item.author for item in items],
        )
        picked = pick_diverse(shortlist, self.topic_shares, shown, count)
        return [int(rows[index]) for index in picked]
