"""Adds to an appraisal by words what only meaning can tell."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from attrs import evolve, frozen

from actors.journal.signals import Signal
from actors.taste.balance import CROWDING, rank_within
from actors.taste.embedding.meanings import Meanings
from actors.taste.meaning import Script, aversion, bridges, echoes, script_of, wording_of
from actors.taste.ranker import Appraisal, Taste
from storage.records import Basis, Candidate, Item

# What a full bridge is worth, and what a full aversion costs, as shares of the best merit by words.
BRIDGE_GAIN = 0.8
AVERSION_COST = 0.6
# Where words match nothing, the best merit is noise. This is about that of a fair match.
LEAST_SCALE = 0.2
MOST_FOREIGN = 8000
DISLIKES_KEPT = 100


@frozen(eq=False)
class Inquiry:
    """The texts whose meaning could change an appraisal."""

    # Candidates by row, best first. Those in `foreign` are in a script where words alone serve the user badly.
    wordings: Mapping[int, str]
    foreign: Mapping[Script, Sequence[int]]
    anchors: Sequence[str]
    dislikes: Sequence[str]
    # What the user has said in words that they do not want.
    avoided: Sequence[str]
    seen: Sequence[Item]

    @classmethod
    def about(
        cls,
        candidates: Sequence[Candidate],
        appraisal: Appraisal,
        taste: Taste,
        best: int,
        shown: Sequence[Item],
    ) -> "Inquiry":
        """It covers every foreign candidate and the `best` by words."""
        anchors = [wording_of_signal(anchor) for anchor in taste.anchors]
        foreign: dict[Script, list[int]] = {}
        for script in Script:
            if _bridgeheads(script, taste, anchors):
                rows = (row for row, one in enumerate(candidates) if script_of(one.item.title) is script)
                foreign[script] = list(islice(rows, MOST_FOREIGN))
        order = np.argsort(-appraisal.merit, kind="stable").tolist()
        chosen = {*order[:best], *(row for rows in foreign.values() for row in rows)}
        disliked = [signal for signal in taste.signals if signal.weight <= -1]
        return cls(
            {row: wording_of(candidates[row].item) for row in order if row in chosen},
            foreign,
            anchors,
            [wording_of_signal(signal) for signal in disliked[-DISLIKES_KEPT:]],
            [stance.subject.name for stance in taste.stances if stance.avoids and stance.subject.name],
            [*shown, *(anchor.item for anchor in taste.anchors if anchor.item)],
        )

    @property
    def texts(self) -> list[str]:
        if not self.wordings:
            return []
        texts = (
            *self.avoided,
            *self.dislikes,
            *self.anchors,
            *self.wordings.values(),
            *map(wording_of, self.seen),
        )
        return list(dict.fromkeys(filter(None, texts)))


def deepen(appraisal: Appraisal, inquiry: Inquiry, taste: Taste, meanings: Meanings) -> Appraisal:
    """Lifts what the user's taste finds in another language, and lowers what means the same as a dislike."""
    merit, group, bridged = appraisal.merit.copy(), appraisal.group.copy(), {}
    scale = max(float(merit.max(initial=0)), LEAST_SCALE)
    anchors = meanings.of(inquiry.anchors)
    for script, rows in inquiry.foreign.items():
        heads = _bridgeheads(script, taste, inquiry.anchors)
        typed = [index for index, head in enumerate(heads) if taste.anchors[head].basis is Basis.INTEREST]
        strength, nearest = bridges(
            meanings.of([inquiry.wordings[row] for row in rows]), anchors[heads], typed
        )
        worth = BRIDGE_GAIN * scale * strength / (1 + rank_within(nearest, strength) / CROWDING)
        for index in np.flatnonzero((strength > 0) & (worth > merit[list(rows)])).tolist():
            merit[row := rows[index]] = worth[index]
            # A bridge too weak to name only puts the row ahead of others that have no evidence.
            if nearest[index] >= 0:
                group[row] = anchor = heads[nearest[index]]
                bridged[row] = taste.anchors[anchor]
    if inquiry.dislikes:
        vectors = meanings.of(list(inquiry.wordings.values()))
        penalty = aversion(vectors, meanings.of(inquiry.dislikes), anchors)
        merit[list(inquiry.wordings)] -= AVERSION_COST * scale * penalty
    return evolve(appraisal, merit=merit, group=group, bridged=bridged)


def retitled(candidates: Sequence[Candidate], inquiry: Inquiry, meanings: Meanings) -> list[str]:
    """The keys of those that repeat, in other words, something seen or a better candidate."""
    rows = list(inquiry.wordings)
    items = [*inquiry.seen, *(candidates[row].item for row in rows)]
    wordings = [*map(wording_of, inquiry.seen), *inquiry.wordings.values()]
    originals = echoes(items, meanings.of(wordings), len(inquiry.seen))
    return [candidates[rows[index]].item.key for index in np.flatnonzero(originals >= 0).tolist()]


def unwanted(candidates: Sequence[Candidate], inquiry: Inquiry, meanings: Meanings) -> list[str]:
    """The keys of those that mean what the user has said they do not want."""
    if not inquiry.avoided:
        return []
    rows, vectors = list(inquiry.wordings), meanings.of(list(inquiry.wordings.values()))
    # As for a typed interest, the words name their subject outright.
    _, named = bridges(vectors, meanings.of(inquiry.avoided), range(len(inquiry.avoided)))
    return [candidates[rows[index]].item.key for index in np.flatnonzero(named >= 0).tolist()]


def wording_of_signal(signal: Signal) -> str:
    if signal.item:
        return wording_of(signal.item)
    # A creator's name means nothing.
    return "" if signal.basis is Basis.FOLLOWED else signal.text


def _bridgeheads(script: Script, taste: Taste, wordings: Sequence[str]) -> list[int]:
    """The anchors that may lift candidates in this script. In the user's main one, only typed interests do."""
    scripts = {number: script_of(wording) for number, wording in enumerate(wordings) if wording}
    is_main = 2 * Counter(scripts.values())[script] > len(scripts)
    return [
        number
        for number, own in scripts.items()
        if own is not script and (not is_main or taste.anchors[number].basis is Basis.INTEREST)
    ]
