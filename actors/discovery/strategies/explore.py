"""Searching fields that the user has never tried: a model's ideas, our open guesses, then the vocabulary's corners."""

from collections.abc import Sequence

from actors.contracts.source import Searches
from actors.contracts.strategy import Outlook, Query, Scout, Strategy
from actors.contracts.world import DAY_S
from actors.discovery.wording import is_in_language
from storage.records import How
from storage.wording import Text

NAME = "explore"
AGAIN_AFTER_S = 30 * DAY_S


async def propose(outlook: Outlook, _: Scout) -> Sequence[Query]:
    language = outlook.source.language
    is_chinese = language == "zh" or (
        language is None and any(not one.name.isascii() for one in outlook.interests)
    )
    names = (subject.zh if is_chinese else subject.en for subject in outlook.unexplored)
    by_rule = (Query(How.SEARCHED, name) for name in names if is_in_language(name, language))
    queries = (*outlook.planned.get(NAME, ()), *by_rule) if outlook.unexplored else ()
    return [query for query in queries if outlook.age_s(query.key) >= AGAIN_AFTER_S][:1]


STRATEGY = Strategy(NAME, Text("跨领域探索", "Cross-field exploration"), (Searches,), propose, promise=2)
