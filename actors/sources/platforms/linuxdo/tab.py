"""Plain GETs from a tab of the forum, and what their statuses mean."""

from actors.contracts.browsing import BrowserTask, Captured
from actors.contracts.source import Access, Changed
from actors.contracts.world import DAY_S
from actors.sources import visits
from actors.sources.json_fields import Fields, leniently, parsed
from actors.sources.platforms.discourse.parsing import Forum, asked_wait_s, category_names
from actors.sources.platforms.linuxdo.identity import LABEL, SITE, from_id
from actors.sources.polling.failures import is_challenge_page

SHORTEST_COOL_DOWN_S = 600

_CATEGORIES = "/site.json"


class Tab:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._categories: dict[str, str] = {}
        self._categories_read_s = 0.0

    @property
    def forum(self) -> Forum:
        return Forum(SITE, lambda number, _slug: from_id(str(number)), self._categories)

    async def get(self, kind: str, *paths: str) -> list[Captured]:
        """One visit, with a response for each path. Raises Blocked."""
        now_s = self._access.world.now()
        extra = () if 0 <= now_s - self._categories_read_s < DAY_S else (_CATEGORIES,)
        task = BrowserTask(kind, f"{SITE}/", fetch=(*paths, *extra))
        responses = (await self._access.visit(task, slow=kind == "search")).responses
        for response in responses:
            _check_not_blocked(response)
        if len(responses) < len(paths):
            raise Changed
        for site in responses[len(paths) :]:
            # Topics are worth having without their categories' names.
            self._categories = category_names(leniently(site.body)) or self._categories
            self._categories_read_s = now_s
        return list(responses[: len(paths)])


def fields(response: Captured) -> Fields:
    if response.status == 403 and leniently(response.body).text("error_type") == "not_logged_in":
        raise visits.logged_out(LABEL)
    visits.check_status(response.status, LABEL)
    return Fields(parsed(response.body))


def _check_not_blocked(response: Captured) -> None:
    if is_challenge_page(response.body.encode(errors="replace")):
        raise visits.challenged(LABEL)
    if response.status == 429:
        asked_s = asked_wait_s(leniently(response.body)) or visits.COOL_DOWN_S
        raise visits.too_fast(LABEL, min(max(asked_s, SHORTEST_COOL_DOWN_S), DAY_S))
