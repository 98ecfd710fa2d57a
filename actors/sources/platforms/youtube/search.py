"""Search: directly, and in the user's browser while a bot check refuses that."""

from contextlib import suppress
from urllib.parse import urlencode

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, Trouble
from actors.sources.guarded import Guarded
from actors.sources.json_fields import Fields, parsed
from actors.sources.platforms.youtube import cards
from actors.sources.platforms.youtube.api import SITE, Api, Rejected
from actors.sources.platforms.youtube.identity import NAME
from actors.sources.platforms.youtube.tree import next_token
from storage.records import Item, clean_text
from storage.wording import Text

# Without its token, a page costs as many requests as its number.
LAST_PAGE = 3
TOKENS_KEPT = 200

_VIDEOS_ONLY = "EgIQAfABAQ%3D%3D"
_RESTING = Text(
    "YouTube 暂时不让直接搜索，而浏览器扩展没有连接。稍后会自动再试。",
    "YouTube refuses direct searches for now, and the browser extension is not connected. "
    "They will be tried again later.",
)


class Search:
    def __init__(self, access: Access, api: Api) -> None:
        self._access = access
        self._api = api
        self._direct = Guarded(access, NAME, "search")
        # By query and the page that it leads to. An empty one says that there is no such page.
        self._tokens: dict[tuple[str, int], str] = {}

    async def find(self, text: str, page: int) -> list[Item]:
        query = clean_text(text, 100)
        if not query or page > LAST_PAGE:
            return []
        has_browser = self._access.has_browser
        found = await self._direct.attempt(lambda: self._directly(query, page), has_detour=has_browser)
        if found is not None:
            return found
        if not has_browser:
            raise Trouble(_RESTING)
        return await self._in_browser(query) if page == 1 else []

    async def _in_browser(self, query: str) -> list[Item]:
        """The page is in the user's own language. Unless that is English, its views and ages are not read."""
        url = f"{SITE}/results?{urlencode({'search_query': query, 'sp': _VIDEOS_ONLY})}"
        visit = await self._access.visit(BrowserTask("search", url, state="ytInitialData"), slow=True)
        return cards.videos(_first_page(Fields(parsed(visit.state))), self._access.world.now())

    async def _directly(self, query: str, page: int) -> list[Item]:
        """A later page can only be asked for with a token from the page before it."""
        if page == 1:
            return await self._read(query, page, {"query": query, "params": _VIDEOS_ONLY})
        if (query, page) in self._tokens:
            # A token that was kept may have grown too old.
            with suppress(Rejected):
                return await self._continue(query, page)
        await self._directly(query, page - 1)
        return await self._continue(query, page)

    async def _continue(self, query: str, page: int) -> list[Item]:
        token = self._tokens.pop((query, page), "")
        return await self._read(query, page, {"continuation": token}) if token else []

    async def _read(self, query: str, page: int, fields: dict[str, str]) -> list[Item]:
        answer = await self._api.call("search", fields, slow=True)
        listing = _first_page(answer) or answer.raw("onResponseReceivedCommands")
        items = cards.videos(listing, self._access.world.now())
        self._tokens[query, page + 1] = next_token(listing)
        if len(self._tokens) > TOKENS_KEPT:
            del self._tokens[next(iter(self._tokens))]
        return items


def _first_page(answer: Fields) -> object:
    return answer.part("contents", "twoColumnSearchResultsRenderer").raw("primaryContents")
