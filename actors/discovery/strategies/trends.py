"""What everyone is searching for just now, where it touches one of the user's deep interests."""

from collections.abc import Sequence

from actors.contracts.source import HasTrends, Searches
from actors.contracts.strategy import Outlook, Query, Scout, Strategy
from actors.contracts.world import DAY_S, HOUR_S
from actors.taste.fields import OTHER, cued
from actors.taste.words import mentions
from storage.queries import Origin
from storage.records import How
from storage.wording import Text

AGAIN_AFTER_S = 12 * HOUR_S
DEEP = 0.5
MOST_DEEP = 8
MOST_READ = 30
MOST_FOLLOWED = 2

_QUESTION = (
    "Each row is a trending search. Say yes only if it plainly concerns one of these interests: {names}."
)


async def propose(outlook: Outlook, scout: Scout) -> Sequence[Query]:
    deep, reading = [one for one in outlook.interests if one.weight >= DEEP][:MOST_DEEP], Query(How.TRENDS)
    if not deep or outlook.age_s(reading.key) < AGAIN_AFTER_S:
        return []
    trends = (await scout.look(reading, HasTrends, lambda client: client.trends()))[:MOST_READ]
    queries = [
        Query(How.SEARCHED, trend, lead=liking.evidence, interest=liking.name, origin=Origin.TREND)
        for trend in trends
        for liking in deep
        if mentions(trend, liking.name)
    ]
    if trends and not queries:
        chosen = await scout.choose(_QUESTION.format(names="; ".join(one.name for one in deep)), trends)
        fields = {liking.field for liking in deep} - {OTHER}
        touching = (
            t for at, t in enumerate(trends) if (cued(t) in fields if chosen is None else at in chosen)
        )
        queries = [Query(How.SEARCHED, trend, origin=Origin.TREND) for trend in touching]
    fresh = {query.key: query for query in queries if outlook.age_s(query.key) >= 3 * DAY_S}
    return list(fresh.values())[:MOST_FOLLOWED]


STRATEGY = Strategy(
    "trends", Text("相关的热点", "Trending topics"), (HasTrends, Searches), propose, scouts=True, promise=2
)
