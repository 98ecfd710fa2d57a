"""The last month's yield and response, added up in the ways that people compare them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import TypeVar

from attrs import evolve, frozen

from actors.discovery.strategies import explore, search
from storage import queries
from storage.queries import Origin, Record, Row
from storage.records import How

K = TypeVar("K", bound=Hashable)

# With fewer cards than this, a rate says more about luck than about the way of finding them.
FEWEST_CARDS = 10
MOST_LISTED = 50


@frozen
class Review:
    # Each is best first.
    sources: Mapping[str, Record]
    strategies: Mapping[str, Record]
    # Searches only: rankings and the like are all by rule, and would blur the comparison with a model.
    origins: Mapping[Origin, Record]
    # By source, words and origin.
    searches: Mapping[tuple[str, str, Origin], Record]
    # Newest first.
    recent: Sequence[Row]


def hit_rate(record: Record) -> float | None:
    return record.hits / record.served if record.served >= FEWEST_CARDS else None


def review(db: Connection, now_s: float) -> Review:
    since_s = now_s - queries.RECORD_FOR_S
    rows = queries.load(db, since_s)
    records = queries.records(db, rows)
    worded = [(row, one) for row, one in records if row.key.startswith(How.SEARCHED)]
    # A forgotten query has lost its key, and kept its numbers.
    searching = [
        (row, one)
        for row, one in records
        if row.strategy in (search.NAME, explore.NAME) or row.origin is not Origin.RULE
    ]
    # Subscriptions make no queries, so a source's response is counted from its cards.
    yields = [(row.source, evolve(one, served=0, hits=0, misses=0)) for row, one in records]

    def by(some: Iterable[tuple[Row, Record]], name: Callable[[Row], K]) -> dict[K, Record]:
        return _totals((name(row), one) for row, one in some)

    return Review(
        _totals([*yields, *queries.source_records(db, since_s).items()]),
        by(records, lambda row: row.strategy),
        by(searching, lambda row: row.origin),
        by(worded, lambda row: (row.source, row.subject, row.origin)),
        rows[::-1][:MOST_LISTED],
    )


def _totals(named: Iterable[tuple[K, Record]]) -> dict[K, Record]:
    totals = defaultdict[K, Record](Record)
    for name, record in named:
        totals[name] += record
    ranked = sorted(totals.items(), key=lambda pair: (-pair[1].hits, -pair[1].served, -pair[1].admitted))
    return dict(ranked[:MOST_LISTED])
