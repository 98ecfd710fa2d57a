"""What the user's own account is shown: those whom they follow, or the site's picks for them."""

from collections.abc import Sequence

from actors.contracts.source import HasFeed
from actors.contracts.strategy import Outlook, Query, Scout, Strategy
from actors.contracts.world import HOUR_S
from storage.records import How
from storage.wording import Text

AGAIN_AFTER_S = 6 * HOUR_S


async def propose(outlook: Outlook, _: Scout) -> Sequence[Query]:
    query = Query(How.FEED)
    return [query] if outlook.age_s(query.key) >= AGAIN_AFTER_S else []


STRATEGY = Strategy("feed", Text("账号的动态", "Your own feed"), (HasFeed,), propose, promise=4)
