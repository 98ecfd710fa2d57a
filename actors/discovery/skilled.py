"""What skills make of candidates on their way into the pool. Serving then has no skill to wait for."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from attrs import evolve

from actors.contracts.surroundings import Surroundings
from storage.records import Candidate


async def evaluated(
    around: Surroundings, candidates: list[Candidate]
) -> tuple[list[Candidate], Mapping[str, float]]:
    """Those that no skill vetoed, and the sum of their adjustments by key."""
    totals = defaultdict[str, float](float)
    for evaluate in around.skills.value.evaluators:
        for key, adjustment in (await evaluate([one.item for one in candidates])).items():
            totals[key] += adjustment
        candidates = [one for one in candidates if totals.get(one.item.key) != -math.inf]
    return candidates, totals


async def with_remarks(around: Surroundings, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    if not (presentations := around.skills.value.presentations):
        return candidates
    said = {name: await present([one.item for one in candidates]) for name, present in presentations.items()}
    # One may have been disabled while another was asked.
    still = [name for name in said if name in around.skills.value.presentations]

    def remarked(one: Candidate) -> Candidate:
        remarks = {name: said[name][one.item.key] for name in still if one.item.key in said[name]}
        return evolve(one, route=evolve(one.route, remarks=remarks))

    return list(map(remarked, candidates))
