"""One search, within one reading of the database: by words, by meaning, fused, and spread out if that is asked."""

from collections.abc import Iterator, Sequence
from itertools import islice
from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import Factory, define, evolve, frozen

from actors.memory import hits
from actors.memory.hits import Hit, Way
from actors.memory.nearest import Near
from actors.memory.terms import query_for, terms_of
from actors.taste.words import keywords
from storage import recall
from storage.recall import Pointer, Scope

Mode: TypeAlias = Literal["auto", "lexical", "hybrid"]

# Several matches can turn out to be about one item.
MATCHES_PER_HIT = 6
# The usual constant of reciprocal rank fusion.
FUSION_RANK = 60
CHOICES_PER_HIT = 4
# How much of a hit's worth goes if it is just like one above it.
LIKENESS_COST = 0.7
SAME_CREATOR = 0.6
QUOTED_CHARACTERS = 30


@frozen
class Query:
    text: str
    limit: int = 10
    any_word: bool = False
    mode: Mode = "lexical"
    scope: Scope = Factory(Scope)
    diverse: bool = False

    @property
    def terms(self) -> list[str]:
        return terms_of(self.text, any_word=self.any_word)

    @property
    def depth(self) -> int:
        """How many matches each way of finding may put forward."""
        return max(self.limit, 10) * MATCHES_PER_HIT


@define
class _Candidate:
    pointer: Pointer
    score: float = 0.0
    ways: tuple[Way, ...] = ()
    near: Near | None = None


def find(db: Connection, query: Query, nearest: Sequence[Near] = ()) -> list[Hit]:
    terms = query.terms
    spelled = query_for(terms, any_word=query.any_word)
    worded = recall.matches(db, spelled, query.scope, query.depth) if terms else []
    told = _told(db, _fused(worded, nearest), query.scope, terms)
    if query.diverse:
        return _spread(list(islice(told, query.limit * CHOICES_PER_HIT)), query.limit)
    return list(islice(told, query.limit))


def _fused(worded: Sequence[Pointer], nearest: Sequence[Near]) -> list[_Candidate]:
    """Reciprocal rank fusion. Of two that are level, the one found by its words is first."""
    candidates: dict[str | Pointer, _Candidate] = {}
    rankings: dict[Way, list[tuple[Pointer, Near | None]]] = {
        "words": [(pointer, None) for pointer in worded],
        "meaning": [(near.pointer, near) for near in nearest],
    }
    for way, ranking in rankings.items():
        rank = FUSION_RANK
        for pointer, near in ranking:
            candidate = candidates.setdefault(pointer.subject, _Candidate(pointer))
            if pointer.archive_id:
                candidate.pointer = pointer
            if way not in candidate.ways:
                rank += 1
                candidate.score += 1 / rank
                candidate.ways += (way,)
                candidate.near = near
    return sorted(candidates.values(), key=lambda candidate: -candidate.score)


def _told(
    db: Connection, candidates: Sequence[_Candidate], scope: Scope, terms: Sequence[str]
) -> Iterator[Hit]:
    seen: set[object] = set()
    for candidate in candidates:
        near = candidate.near
        quoted = [near.piece[:QUOTED_CHARACTERS].lower()] if near and "words" not in candidate.ways else terms
        if hit := hits.told(db, candidate.pointer, scope, quoted):
            # Housekeeping leaves many versions of a claim in the same words.
            mark = hit.text if hit.kind in ("claim", "note") else hit.id
            if mark not in seen:
                seen.add(mark)
                yield evolve(hit, found_by=candidate.ways, closeness=near.closeness if near else None)


def _spread(ranked: Sequence[Hit], limit: int) -> list[Hit]:
    """Maximal marginal relevance, where being alike is sharing words or a creator."""
    words = [keywords(hit.text.en) for hit in ranked]
    worth = {place: 1 - place / (2 * len(ranked)) for place in range(len(ranked))}
    likeness = dict.fromkeys(worth, 0.0)
    chosen: list[Hit] = []
    while worth and len(chosen) < limit:
        best = max(worth, key=lambda place: worth[place] - LIKENESS_COST * likeness[place])
        del worth[best]
        chosen.append(hit := ranked[best])
        for place in worth:
            shared = len(words[place] & words[best]) / (len(words[place] | words[best]) or 1)
            is_same_creator = bool(hit.creator) and hit.creator == ranked[place].creator
            likeness[place] = max(likeness[place], shared, SAME_CREATOR * is_same_creator)
    return chosen
