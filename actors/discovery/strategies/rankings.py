"""A site's own rankings, a section at a time. The sieve keeps what suits the user."""

from collections.abc import Sequence

from actors.contracts.source import Ranks
from actors.contracts.strategy import Outlook, Query, Scout, Strategy
from actors.contracts.world import DAY_S
from storage.records import How
from storage.wording import Text

AGAIN_AFTER_S = DAY_S


async def propose(outlook: Outlook, _: Scout) -> Sequence[Query]:
    """The one that has waited longest, so that all come round."""
    queries = [Query(How.RANKING, section) for section in outlook.source.ranking_sections]
    query = max(queries, key=lambda one: outlook.age_s(one.key), default=None)
    is_wanted = outlook.has_room_for_the_unexplained or not outlook.able - {Ranks}
    return [query] if query and is_wanted and outlook.age_s(query.key) >= AGAIN_AFTER_S else []


STRATEGY = Strategy("rankings", Text("排行榜", "Rankings"), (Ranks,), propose)
