"""The next batch from a shelf: what fits first, varied, with its share of exploration."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen

from actors.pool.diversity import Shortlist, pick_diverse
from actors.pool.exploration import exploring_slots
from actors.pool.shelf import Mask, Shelf
from storage.records import Basis, Candidate, Evidence, Item

Pick: TypeAlias = tuple[Candidate, Evidence]

SHORTLIST_PER_CARD = 5
PICKING_ATTEMPTS = 4
# A card goes first for having its reason written, unless dislikes have since taken this much of its merit.
COOLED_BY = 0.5
# While anything else fits, newly confirmed interests get one card in this many.
TENTATIVE_ONE_IN = 4
# What would come first on merit alone counts as upcoming, or a new interest would wait for written cards to run out.
FRONT_RUNNERS = 10


@frozen
class Reader:
    """Where the user is in their feed."""

    served: int = 0
    # The last cards that they were shown.
    shown: tuple[Item, ...] = ()
    adventure: int = 0


def pick(shelf: Shelf, count: int, reader: Reader) -> list[Pick]:
    """A model's work is preferred and never waited for: written, then admitted, then whatever there is."""
    cooled = shelf.appraisal.merit - shelf.merit > COOLED_BY * np.abs(shelf.appraisal.merit)
    tiers = (shelf.written & ~cooled, shelf.admitted, shelf.live)
    fits = fitting(shelf)
    picks: dict[int, Evidence] = {}
    for only_fitting in (True, False):
        for tier in tiers:
            eligible = shelf.live & tier
            eligible[list(picks)] = False
            if len(picks) == count or not eligible.any():
                continue
            so_far = [shelf.candidates[row].item for row in picks]
            here = Reader(reader.served + len(picks), (*reader.shown, *so_far), reader.adventure)
            if only_fitting:
                picks |= _fitting_and_exploring(shelf, eligible, fits, count - len(picks), here)
            else:
                picks |= _explained(
                    shelf, _varied(shelf, eligible, count - len(picks), here, rationed=False)([])
                )
    return [_with_copy(shelf, row, evidence) for row, evidence in picks.items()]


def upcoming(shelf: Shelf, count: int, reader: Reader) -> list[Pick]:
    """About the next `count` admitted cards, as far as can be told before the user answers any."""
    shelf = shelf.only(shelf.admitted)
    picks = pick(shelf, count, reader)
    others = shelf.without(candidate.item.key for candidate, _ in picks).live
    to_explore = len(exploring_slots(reader.served, count, reader.adventure))
    to_explore -= sum(evidence.exploring for _, evidence in picks)
    exploring = list(_exploring(shelf, others, count, reader).values())[: max(0, to_explore)]
    leading = [row for row in front_runners(shelf, FRONT_RUNNERS, 0).nonzero()[0].tolist() if others[row]]
    why = _explained(shelf, [*leading, *exploring])
    return picks + [_with_copy(shelf, row, evolve(why[row], exploring=row in exploring)) for row in why]


def front_runners(shelf: Shelf, count: int, adventure: int) -> Mask:
    """What a fresh reader would get with no model. It hardly changes as cards are served."""
    rows = np.zeros_like(shelf.live)
    rows[
        [shelf.rows[one.item.key] for one, _ in pick(shelf.as_if_local(), count, Reader(adventure=adventure))]
    ] = True
    return rows


def as_picks(shelf: Shelf, rows: Sequence[int]) -> list[Pick]:
    return [_with_copy(shelf, row, evidence) for row, evidence in _explained(shelf, rows).items()]


def fitting(shelf: Shelf) -> Mask:
    fits = (shelf.appraisal.group >= 0) & (shelf.merit > 0)
    fits[shelf.afield.kept_back] = False
    return fits


def _fitting_and_exploring(
    shelf: Shelf, eligible: Mask, fits: Mask, count: int, reader: Reader
) -> dict[int, Evidence]:
    exploring = _exploring(shelf, eligible, count, reader)
    ordinary = eligible & fits & ~shelf.faint
    ordinary[list(exploring.values())] = False
    varied = _varied(shelf, ordinary, count - len(exploring), reader, rationed=True)
    why: dict[int, Evidence] = {}
    faint: list[int] = []
    for _ in range(PICKING_ATTEMPTS):
        rows = varied(faint)
        why |= _explained(shelf, [row for row in (*rows, *exploring.values()) if row not in why])
        # A resemblance can be too faint to put into words. Such a card waits with the unexplained.
        if not (found := [row for row in rows if why[row].basis is Basis.EXPLORING]):
            break
        faint += found
    shelf.faint[faint] = True
    for index, row in exploring.items():
        # A slot beyond the end of what fits is left to whatever is picked next.
        if index <= len(rows):
            rows.insert(index, row)
            why[row] = evolve(why[row], exploring=True)
    return {row: why[row] for row in rows}


def _exploring(shelf: Shelf, eligible: Mask, count: int, reader: Reader) -> dict[int, int]:
    """A row for each exploring slot that can be filled, on a topic not shown lately if there is one."""
    lately = {item.topic for item in reader.shown}
    steps, leaps = (rows[eligible[rows]][:50].tolist() for rows in (shelf.afield.steps, shelf.afield.leaps))
    chosen: dict[int, int] = {}
    for index, leaping in exploring_slots(reader.served, count, reader.adventure).items():
        if rows := (leaps or steps) if leaping else (steps or leaps):
            row = next((row for row in rows if shelf.candidates[row].item.topic not in lately), rows[0])
            rows.remove(row)
            lately.add(shelf.candidates[row].item.topic)
            chosen[index] = row
    return chosen


def _varied(
    shelf: Shelf, eligible: Mask, count: int, reader: Reader, *, rationed: bool
) -> Callable[[list[int]], list[int]]:
    """Shortlists once. The function returned picks from that list, less the rows that it is given."""
    if not count or not eligible.any():
        return lambda _: []
    length = max(count, 10) * SHORTLIST_PER_CARD
    usual = eligible & ~shelf.tentative
    parts = (usual & shelf.familiar, usual & ~shelf.familiar, eligible & shelf.tentative)
    rows = np.concatenate([shelf.best(part, length) for part in parts])
    items = [shelf.candidates[row].item for row in rows.tolist()]
    shortlist = Shortlist(
        shelf.worth[rows],
        shelf.appraisal.vectors[rows],
        shelf.appraisal.group[rows],
        [item.topic for item in items],
        shelf.familiar[rows],
        [item.author for item in items],
        shelf.tentative[rows] if rationed else None,
        (reader.served + count) // TENTATIVE_ONE_IN - reader.served // TENTATIVE_ONE_IN,
    )
    listed: list[int] = rows.tolist()

    def pick_without(barred: list[int]) -> list[int]:
        places = [listed.index(row) for row in barred]
        return [listed[at] for at in pick_diverse(shortlist, shelf.topic_shares, reader.shown, count, places)]

    return pick_without


def _explained(shelf: Shelf, rows: Sequence[int]) -> dict[int, Evidence]:
    known = shelf.explanations
    new = [row for row in rows if row not in known]
    known.update(zip(new, shelf.taste.explain(shelf.candidates, shelf.appraisal, new), strict=True))
    return {row: known[row] for row in rows}


def _with_copy(shelf: Shelf, row: int, evidence: Evidence) -> Pick:
    """A written reason goes out with the evidence that it was written from, or not at all."""
    candidate = shelf.candidates[row]
    if candidate.copy and shelf.written[row]:
        return candidate, candidate.copy.evidence
    return evolve(candidate, copy=None), evidence
