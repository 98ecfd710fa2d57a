"""Searching for the user's interests: a model's queries where it has planned any, and else their plain names."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from actors.contracts.source import Searches
from actors.contracts.strategy import Liking, Outlook, Query, Scout, Strategy
from actors.discovery.bandit import appeal
from actors.discovery.wording import in_language, is_in_language
from storage.records import Basis, How
from storage.wording import Text

NAME = "search"
DEEPEST_PAGE = 5
# A creator whose uploads cannot be listed is searched for by name, after the interests.
CREATOR_WORTH = 0.6
PLANNED_WORTH = 1.5
# A query in another language that names only the interest's field.
VAGUE_WORTH = 0.3


def need_for(liking: Liking) -> float:
    """Strong interests come first, the more so if the pool lacks them and their cards were taken well."""
    return liking.weight * appeal(liking.record) / (1 + 2 * liking.coverage)


async def propose(outlook: Outlook, _: Scout) -> Sequence[Query]:
    worthy: dict[str, tuple[float, Query]] = {}
    for worth, query in _first_pages(outlook):
        run = outlook.runs.get(query.key)
        pages = run.pages if run else 0
        if pages < DEEPEST_PAGE and not (run and run.is_exhausted):
            is_due = query.is_due and run is None
            worthy.setdefault(query.key, (worth / (1 + pages), evolve(query, page=pages + 1, is_due=is_due)))
    return [query for _, query in sorted(worthy.values(), key=lambda pair: -pair[0])]


def _first_pages(outlook: Outlook) -> Iterator[tuple[float, Query]]:
    needs = {liking.name: need_for(liking) for liking in outlook.interests}
    for query in outlook.planned.get(NAME, ()):
        yield PLANNED_WORTH * needs[query.interest], query
    for liking in outlook.interests:
        text, is_exact = in_language(liking.name, liking.field, outlook.source.language)
        is_typed = liking.evidence.basis is Basis.INTEREST
        if is_exact:
            yield (
                needs[liking.name],
                Query(How.SEARCHED, text, lead=liking.evidence, interest=liking.name, is_due=is_typed),
            )
        elif text:
            yield VAGUE_WORTH * needs[liking.name], Query(How.SEARCHED, text, interest=liking.name)
    for creator in outlook.creators:
        if not creator.is_tracked and is_in_language(creator.name, outlook.source.language):
            yield CREATOR_WORTH * creator.weight, Query(How.SEARCHED, creator.name, lead=creator.evidence)


STRATEGY = Strategy(NAME, Text("按兴趣搜索", "Interest search"), (Searches,), propose, promise=10)
