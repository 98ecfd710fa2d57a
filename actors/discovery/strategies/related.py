"""Following what a site lists beside a known good item, and then beside the best of those."""

from collections.abc import Sequence

from actors.contracts.source import Relates
from actors.contracts.strategy import Outlook, Query, Scout, Strategy
from actors.contracts.world import DAY_S
from storage.records import How
from storage.wording import Text

AGAIN_AFTER_S = 7 * DAY_S
# Each further link strays further from what the user liked.
LONGEST_CHAIN = 3


async def propose(outlook: Outlook, _: Scout) -> Sequence[Query]:
    queries = (
        Query(
            How.RELATED,
            seed=seed.item.identity,
            lead=seed.evidence,
            subject=seed.item.title,
            depth=seed.depth + 1,
        )
        for seed in outlook.seeds
        if seed.depth < LONGEST_CHAIN
    )
    return [query for query in queries if outlook.age_s(query.key) >= AGAIN_AFTER_S]


STRATEGY = Strategy("related", Text("顺着相关内容", "Related chains"), (Relates,), propose, promise=8)
