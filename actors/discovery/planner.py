"""Which queries a source should run next, given the profile and what it ran lately."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from attrs import frozen

from actors.contracts.source import Ranks, Relates, Searches, Source
from actors.contracts.world import DAY_S
from actors.soul.profile import Profile
from storage.records import Basis, Evidence, How, Identity, Route

SEARCHES_PER_ROUND = 3
RELATED_PER_ROUND = 2
RANKINGS_PER_ROUND = 1
DEEPEST_PAGE = 5
# After this long a query starts again from its first page.
REMEMBERED_FOR_S = 3 * DAY_S


@frozen
class Search:
    text: str
    page: int
    lead: Evidence

    @property
    def key(self) -> str:
        return f"search {self.text.casefold()}"

    @property
    def route(self) -> Route:
        return Route(How.SEARCHED, self.text)


@frozen
class Related:
    seed: Identity
    lead: Evidence

    @property
    def key(self) -> str:
        return f"related {self.seed.key}"

    @property
    def route(self) -> Route:
        return Route(How.RELATED, self.lead.subject)


@frozen
class Ranking:
    section: str
    lead: None = None
    route: Route = Route(How.RANKING)

    @property
    def key(self) -> str:
        return f"ranking {self.section}"


Query: TypeAlias = Search | Related | Ranking


@frozen
class Run:
    pages: int
    first_s: float


def plan(source: Source, profile: Profile, runs: Mapping[str, Run], *, want_rankings: bool) -> list[Query]:
    queries: list[Query] = []
    if source.offers(Searches):
        queries += _searches(profile, runs)[:SEARCHES_PER_ROUND]
    if source.offers(Relates):
        queries += _not_run(_related(source, profile), runs)[:RELATED_PER_ROUND]
    if source.offers(Ranks) and want_rankings:
        queries += _not_run(map(Ranking, source.ranking_sections), runs)[:RANKINGS_PER_ROUND]
    return queries


def recent(runs: Mapping[str, Run], now_s: float) -> dict[str, Run]:
    return {key: run for key, run in runs.items() if 0 <= now_s - run.first_s < REMEMBERED_FOR_S}


def ran(runs: Mapping[str, Run], query: Query, now_s: float, *, exhausted: bool) -> dict[str, Run]:
    before = runs.get(query.key, Run(0, now_s))
    return {**runs, query.key: Run(DEEPEST_PAGE if exhausted else before.pages + 1, before.first_s)}


def _searches(profile: Profile, runs: Mapping[str, Run]) -> list[Search]:
    """Strong interests go deeper, but each further page counts for less than a fresh interest."""
    weighted: dict[str, tuple[float, Search]] = {}
    for scale, interests in ((1.0, profile.interests), (0.6, profile.creators)):
        for interest in interests:
            first = Search(interest.name, 1, interest.evidence)
            pages = runs[first.key].pages if first.key in runs else 0
            if pages < DEEPEST_PAGE:
                priority = scale * interest.weight / (1 + pages)
                weighted.setdefault(first.key, (priority, Search(first.text, pages + 1, first.lead)))
    return [search for _, search in sorted(weighted.values(), key=lambda pair: -pair[0])]


def _related(source: Source, profile: Profile) -> Iterator[Related]:
    # What the user chose to keep says more than what they merely opened.
    for signal in sorted(profile.liked_items, key=lambda signal: signal.basis is Basis.WATCHED):
        if signal.item and signal.item.identity.platform == source.name:
            yield Related(signal.item.identity, signal.evidence)


def _not_run(queries: Iterable[Query], runs: Mapping[str, Run]) -> list[Query]:
    return [query for query in queries if query.key not in runs]
