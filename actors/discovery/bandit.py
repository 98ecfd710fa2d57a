"""Which strategy gets the next request: Thompson sampling on what each has yielded, with a floor for exploring."""

import random
from collections.abc import Mapping

from storage.queries import Record

# This share of turns is dealt evenly, so that a strategy with a bad month can come back.
FLOOR = 0.2
# A strategy's promise counts for this many requests.
PRIOR_QUERIES = 2
# Until there is a record, one card in five is expected to be a hit.
PRIOR_HITS, PRIOR_OTHERS = 1, 4
# A dislike says more than a card passed over.
MISS_WEIGHT = 3


def draw(arms: Mapping[str, tuple[float, Record]], chance: random.Random) -> str:
    """Each arm is its promise and its record. The aim is hits for each request."""
    if chance.random() < FLOOR:
        return chance.choice(sorted(arms))

    def sampled(name: str) -> float:
        promise, record = arms[name]
        admitted = chance.gammavariate(
            record.admitted + promise * PRIOR_QUERIES, 1 / (record.queries + PRIOR_QUERIES)
        )
        return admitted * chance.betavariate(*_hits_and_others(record))

    return max(sorted(arms), key=sampled)


def appeal(record: Record) -> float:
    """The expected hit rate, as a multiple of what is expected with no record."""
    hits, others = _hits_and_others(record)
    return hits / (hits + others) * (PRIOR_HITS + PRIOR_OTHERS) / PRIOR_HITS


def _hits_and_others(record: Record) -> tuple[float, float]:
    passed_over = record.served - record.hits - record.misses
    return PRIOR_HITS + record.hits, PRIOR_OTHERS + passed_over + MISS_WEIGHT * record.misses
