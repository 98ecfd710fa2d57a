"""Search. A later page can only be asked for with a token from the page before it."""

from contextlib import suppress

from actors.contracts.world import World
from actors.sources.platforms.youtube import cards
from actors.sources.platforms.youtube.api import Api, Rejected
from actors.sources.platforms.youtube.tree import next_token
from storage.records import Item, clean_text

# Without its token, a page costs as many requests as its number.
LAST_PAGE = 3
TOKENS_KEPT = 200

_VIDEOS_ONLY = "EgIQAfABAQ%3D%3D"


class Search:
    def __init__(self, api: Api, world: World) -> None:
        self._api = api
        self._world = world
        # By query and the page that it leads to. An empty one says that there is no such page.
        self._tokens: dict[tuple[str, int], str] = {}

    async def find(self, text: str, page: int) -> list[Item]:
        query = clean_text(text, 100)
        if not query or page > LAST_PAGE:
            return []
        if page == 1:
            return await self._read(query, page, {"query": query, "params": _VIDEOS_ONLY})
        if (query, page) in self._tokens:
            # A token that was kept may have grown too old.
            with suppress(Rejected):
                return await self._continue(query, page)
        await self.find(query, page - 1)
        return await self._continue(query, page)

    async def _continue(self, query: str, page: int) -> list[Item]:
        token = self._tokens.pop((query, page), "")
        return await self._read(query, page, {"continuation": token}) if token else []

    async def _read(self, query: str, page: int, fields: dict[str, str]) -> list[Item]:
        answer = await self._api.call("search", fields, slow=True)
        results = answer.part("contents", "twoColumnSearchResultsRenderer").raw("primaryContents")
        listing = results or answer.raw("onResponseReceivedCommands")
        items = cards.videos(listing, self._world.now())
        self._tokens[query, page + 1] = next_token(listing)
        if len(self._tokens) > TOKENS_KEPT:
            del self._tokens[next(iter(self._tokens))]
        return items
