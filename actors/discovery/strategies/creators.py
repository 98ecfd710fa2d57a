"""Keeping up with the creators whom the user follows or comes back to, as often as each one's record deserves."""

from collections.abc import Sequence

from actors.contracts.source import ListsUploads
from actors.contracts.strategy import Creator, Outlook, Query, Scout, Strategy
from actors.contracts.world import DAY_S
from actors.discovery.bandit import appeal
from storage.records import How
from storage.wording import Text

EVERY_S = DAY_S
SOONEST_S, LATEST_S = DAY_S / 2, 7 * DAY_S
# Checks that run whether or not the pool wants more take at most this much of a day's allowance.
DUE_SHARE = 0.1


def checked_every_s(creator: Creator) -> float:
    return min(max(EVERY_S / appeal(creator.record) ** 2, SOONEST_S), LATEST_S)


async def propose(outlook: Outlook, _: Scout) -> Sequence[Query]:
    tracked = [creator for creator in outlook.creators if creator.is_tracked]
    watched = DUE_SHARE * outlook.source.pacing.daily_requests * SOONEST_S / DAY_S
    queries = []
    for place, creator in enumerate(tracked):
        query = Query(
            How.UPLOADS,
            creator.author_id,
            lead=creator.evidence,
            subject=creator.name,
            is_due=place < watched,
        )
        if outlook.age_s(query.key) >= checked_every_s(creator):
            queries.append(query)
    return sorted(queries, key=lambda query: -outlook.age_s(query.key))


STRATEGY = Strategy("creators", Text("追踪作者", "Creator tracking"), (ListsUploads,), propose, promise=4)
