"""One person's taste: an immutable model that scores items and says what each score rests on."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from actors.contracts.world import DAY_S
from actors.journal.signals import REACTIONS, Signal, fold, subject_key
from actors.taste.background import Background
from actors.taste.balance import balance
from actors.taste.condensed import TermIndex, Weights
from actors.taste.features import Document, Floats, Terms, Vectors, stack, weighted_sum
from actors.taste.lasting import Lasting, fit_lasting
from actors.taste.overlap import overlap
from actors.taste.stances import Stance, reweighted
from storage.records import Basis, Candidate, Entry, Evidence, Item
from supervision.right_of_way import giving_way

# The pull of one like or dislike, how it fades, and the most that all of either may pull together.
REACTION_GAIN = 0.25
REACTION_HALF_LIFE_S = 3 * DAY_S
REACTION_LIMIT = 0.6
REACTIONS_KEPT = 60
# Anchors are the strongest positive signals: the things that a card can be said to resemble.
ANCHORS_KEPT = 400
RESEMBLANCE = 0.04
TENTATIVE_FOR_S = 7 * DAY_S
_CHUNK = 250


@frozen(eq=False)
class Appraisal:
    vectors: Vectors
    # Merit from lasting taste. Add `Taste.lift` for recent reactions.
    merit: Floats
    # Rows that resemble the same anchor, or were found for the same cause, share a group. -1 is neither.
    group: NDArray[np.intp]
    # Rows that owe their merit to meaning the same as an anchor in another language.
    bridged: Mapping[int, Signal] = field(factory=dict)


@frozen(eq=False)
class Taste:
    # The last journal event that it knows.
    position: int
    signals: tuple[Signal, ...]
    lasting: Lasting
    reactions: tuple[Entry, ...]
    nudge: Weights
    anchors: tuple[Signal, ...]
    anchor_terms: TermIndex
    # The events that still count in favour of something.
    standing: frozenset[int]
    stances: Sequence[Stance] = ()
    # Events about what the user has since taken back or struck out.
    withdrawn: frozenset[int] = frozenset()
    # The forgetting epoch that its events were read in.
    epoch: int = 0

    @property
    def rarity(self) -> Floats:
        return self.lasting.rarity.spread()

    @property
    def direction(self) -> Floats:
        return self.lasting.direction.spread()

    @property
    def creators(self) -> set[str]:
        """Those whom the user has met."""
        return {signal.item.author if signal.item else signal.text for signal in self.signals} - {""}

    def upholds(self, evidence: Evidence) -> bool:
        """Whether the event behind it still counts in favour."""
        return evidence.position is None or evidence.position in self.standing

    def score(self, items: Sequence[Item]) -> Floats:
        """Each item on its own, before `appraise` weighs it against the others for serving."""
        return self.lasting.score(items, Terms.of([Document.of(item) for item in items]).vectors(self.rarity))

    def appraise(self, candidates: Sequence[Candidate]) -> Appraisal:
        leads = [self._lead(candidate) for candidate in candidates]
        documents = [
            Document.of(c.item, _query_words(lead))
            for c, lead in giving_way(zip(candidates, leads, strict=True))
        ]
        vectors = Terms.of(documents).vectors(self.rarity)
        group = self._groups(vectors, leads)
        score = self.lasting.score([candidate.item for candidate in candidates], vectors)
        typed = [number for number, anchor in enumerate(self.anchors) if anchor.basis is Basis.INTEREST]
        bare = [number for number, anchor in enumerate(self.anchors) if anchor.item and not anchor.item.tags]
        return Appraisal(
            vectors, balance(score, group, [c.item.topic for c in candidates], typed, bare), group
        )

    def lift(self, vectors: Vectors) -> Floats:
        return np.asarray(vectors @ self.nudge.spread(), np.float32)

    def explain(
        self, candidates: Sequence[Candidate], appraisal: Appraisal, rows: Sequence[int]
    ) -> list[Evidence]:
        """For each row, the closest anchor that it visibly shares something with, else why it was looked for."""
        if not rows:
            return []
        explained = []
        closeness = self.anchor_terms.closeness(appraisal.vectors[list(rows)])
        ranked = np.argsort(-closeness, kind="stable")[:, :3].tolist()
        for row, close, closest in giving_way(zip(rows, closeness, ranked, strict=True)):
            candidate = candidates[row]
            nearest = (self.anchors[a] for a in closest if close[a] >= RESEMBLANCE)
            shared = [evidence for anchor in nearest if (evidence := overlap(candidate.item, anchor))]
            if (bridge := appraisal.bridged.get(row)) and self.upholds(bridge.evidence):
                others = (evidence for evidence in shared if evidence.position != bridge.position)
                shared = [evolve(bridge.evidence, shared_meaning=True), *others]
            main = evolve(shared[0], also=tuple(shared[1:])) if shared else self._lead(candidate)
            explained.append(main or Evidence(Basis.EXPLORING))
        return explained

    def after(self, fresh: Sequence[Entry], now_s: float) -> "Taste":
        """With reactions that are newer than the fit. It is quick, because it fits nothing."""
        reactions = _latest_reactions([*self.reactions, *fresh])
        signals = reweighted(fold(reactions), self.stances)
        touched = {subject_key(entry.event) for entry in fresh}
        liked = [signal for signal in signals if signal.key in touched and signal.weight > 0]
        kept = np.flatnonzero([anchor.key not in touched for anchor in self.anchors])
        withdrawn = {signal.position for signal in self.signals if signal.key in touched}
        rarity = self.rarity
        return evolve(
            self,
            reactions=reactions,
            nudge=_nudge(signals, rarity, now_s),
            anchors=(*liked, *(self.anchors[number] for number in kept.tolist())),
            anchor_terms=TermIndex.of(
                stack([_terms(liked).vectors(rarity), self.anchor_terms.vectors[kept]])
            ),
            standing=(self.standing - withdrawn) | {signal.position for signal in liked},
        )

    def _lead(self, candidate: Candidate) -> Evidence | None:
        lead = candidate.lead
        # A search for a creator's name also finds other people's videos about them.
        if (
            lead
            and lead.basis is Basis.FOLLOWED
            and lead.subject.casefold() != candidate.item.author.casefold()
        ):
            return None
        return lead if lead and self.upholds(lead) else None

    def _groups(self, vectors: Vectors, leads: Sequence[Evidence | None]) -> NDArray[np.intp]:
        group = self._nearest_anchor(vectors)
        causes: dict[object, int] = {anchor.position: number for number, anchor in enumerate(self.anchors)}
        for row, lead in enumerate(leads):
            if lead and group[row] < 0:
                group[row] = causes.setdefault(lead.position or lead, len(self.anchors) + len(causes))
        return group

    def _nearest_anchor(self, vectors: Vectors) -> NDArray[np.intp]:
        nearest = np.full(vectors.shape[0], -1, np.intp)
        for start in giving_way(range(0, len(nearest) if self.anchors else 0, _CHUNK)):
            closeness = self.anchor_terms.closeness(vectors[start : start + _CHUNK])
            close = closeness.max(axis=1) >= RESEMBLANCE
            nearest[start : start + _CHUNK] = np.where(close, closeness.argmax(axis=1), -1)
        return nearest


def fit(
    entries: Sequence[Entry],
    background: Background,
    position: int,
    now_s: float,
    stances: Sequence[Stance] = (),
) -> Taste:
    # An item with no title, such as a deleted video, teaches nothing and cannot be named.
    signals = [signal for signal in fold(entries) if signal.item is None or signal.item.title]
    signals = [
        evolve(signal, is_tentative=False)
        if signal.is_tentative and now_s - signal.at_s > TENTATIVE_FOR_S
        else signal
        for signal in reweighted(signals, stances)
    ]
    lasting = fit_lasting(signals, _terms(signals), background, now_s)
    positive = [signal for signal in signals if signal.weight > 0]
    strongest = sorted(positive, key=lambda s: (s.basis is not Basis.INTEREST, -s.weight_at(now_s)))
    anchors = tuple(strongest[:ANCHORS_KEPT])
    reactions, rarity = _latest_reactions(entries), lasting.rarity.spread()
    return Taste(
        position,
        tuple(signals),
        lasting,
        reactions,
        _nudge(reweighted(fold(reactions), stances), rarity, now_s),
        anchors,
        TermIndex.of(_terms(anchors).vectors(rarity)),
        frozenset(signal.position for signal in positive),
        stances,
        _withdrawn(entries, signals),
    )


def _withdrawn(entries: Sequence[Entry], signals: Sequence[Signal]) -> frozenset[int]:
    standing = {signal.key for signal in signals} | {""}
    return frozenset(
        entry.position for entry in giving_way(entries) if subject_key(entry.event) not in standing
    )


def _document(signal: Signal) -> Document:
    if signal.item:
        return Document.of(signal.item)
    if signal.basis is Basis.FOLLOWED:
        return Document(author=signal.text)
    return Document(signal.text, is_phrase=True)


def _terms(signals: Sequence[Signal]) -> Terms:
    return Terms.of([_document(signal) for signal in signals])


def _latest_reactions(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    reactions = {entry.position: entry for entry in entries if entry.event.kind in REACTIONS}
    return tuple(sorted(reactions.values(), key=lambda e: (e.effective_s, e.position))[-REACTIONS_KEPT:])


def _nudge(reactions: Sequence[Signal], rarity: Floats, now_s: float) -> Weights:
    vectors = _terms(reactions).vectors(rarity)
    pulls = np.array(
        [s.weight * 0.5 ** (max(0, now_s - s.at_s) / REACTION_HALF_LIFE_S) for s in reactions], np.float32
    )
    pulls *= REACTION_GAIN
    # Likes and dislikes are limited apart, so that many likes never drown one dislike.
    for side in (pulls > 0, pulls < 0):
        pulls[side] /= max(1.0, float(np.linalg.norm(weighted_sum(vectors, pulls * side))) / REACTION_LIMIT)
    return Weights.of(weighted_sum(vectors, pulls))


def _query_words(lead: Evidence | None) -> str:
    """A platform's answer to a query is about that query, whether or not it repeats the words."""
    return lead.subject if lead and lead.basis in (Basis.INTEREST, Basis.SEARCHED) else ""
