"""Search: directly, and in the user's browser while risk control refuses that."""

from collections.abc import Sequence

from actors.contracts.source import Access, Trouble
from actors.sources.guarded import Guarded
from actors.sources.json_fields import read_rows
from actors.sources.platforms.bilibili import parsing, search_page
from actors.sources.platforms.bilibili.api import Api
from actors.sources.platforms.bilibili.identity import NAME
from actors.sources.platforms.bilibili.wbi import Parameters
from storage.records import Item, clean_text
from storage.wording import Text

LAST_PAGE = 50

_RESTING = Text(
    "哔哩哔哩的风控暂时不让直接搜索，而浏览器扩展没有连接。稍后会自动再试。",
    "Bilibili's risk control refuses direct searches for now, and the browser extension is not connected. "
    "They will be tried again later.",
)


class Search:
    def __init__(self, access: Access, api: Api) -> None:
        self._access = access
        self._api = api
        self._direct = Guarded(access, NAME, "search")

    async def find(self, text: str, page: int) -> Sequence[Item]:
        keyword = clean_text(text, 100)
        if not keyword or page > LAST_PAGE:
            return []
        has_browser = self._access.has_browser
        found = await self._direct.attempt(lambda: self._directly(keyword, page), has_detour=has_browser)
        if found is not None:
            return found
        if not has_browser:
            raise Trouble(_RESTING)
        if page > 1:
            return []
        return search_page.read((await self._access.visit(search_page.task(keyword), slow=True)).html)

    async def _directly(self, keyword: str, page: int) -> list[Item]:
        parameters: Parameters = {"search_type": "video", "keyword": keyword, "page": page}
        answer = await self._api.call("/x/web-interface/wbi/search/type", parameters, signed=True, slow=True)
        data = answer.fields()
        pages = data.count("numPages")
        # The list may be left out, but only the counts can show that there was nothing to put in it.
        if data.count("numResults") == 0 or (pages is not None and page > pages):
            return []
        return read_rows(data.rows("result"), parsing.search_result)
