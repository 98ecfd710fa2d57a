"""Bilibili's operations. Discovery never carries the login, so its traffic is not the account's."""

from collections.abc import Sequence

from actors.contracts.source import Access, AccountPage, Login, QrCode, QrState
from actors.sources.json_fields import as_rows, read_rows
from actors.sources.platforms.bilibili import login, parsing
from actors.sources.platforms.bilibili.account import Account
from actors.sources.platforms.bilibili.api import Api
from actors.sources.platforms.bilibili.identity import from_id
from actors.sources.platforms.bilibili.wbi import Parameters
from storage.records import Identity, Item, clean_text
from storage.secrets import Secret

LAST_SEARCH_PAGE = 50

# Forbidden, deleted, hidden, in review, or visible to its uploader alone.
_UNAVAILABLE = (-403, -404, 62002, 62004, 62012)


class BilibiliClient:
    def __init__(self, access: Access) -> None:
        self._api = Api(access)
        self._account = Account(access, self._api)

    async def search(self, text: str, page: int) -> Sequence[Item]:
        """Pages count from 1."""
        keyword = clean_text(text, 100)
        if not keyword or page > LAST_SEARCH_PAGE:
            return []
        parameters: Parameters = {"search_type": "video", "keyword": keyword, "page": page}
        answer = await self._api.call("/x/web-interface/wbi/search/type", parameters, signed=True, slow=True)
        data = answer.fields()
        pages = data.count("numPages")
        # The list may be left out, but only the counts can show that there was nothing to put in it.
        if data.count("numResults") == 0 or (pages is not None and page > pages):
            return []
        return read_rows(data.rows("result"), parsing.search_result)

    async def related(self, identity: Identity) -> Sequence[Item]:
        if not _is_video(identity):
            return []
        answer = await self._api.call("/x/web-interface/archive/related", {"bvid": identity.content_id})
        return [] if answer.code in _UNAVAILABLE else read_rows(as_rows(answer.data()), parsing.video)

    async def ranking(self, section: str) -> Sequence[Item]:
        parameters = {"rid": section, "type": "all"}
        answer = await self._api.call("/x/web-interface/ranking/v2", parameters, signed=True)
        return read_rows(answer.fields().rows("list"), parsing.video)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        rows = []
        for identity in filter(_is_video, identities):
            parameters = {"bvid": identity.content_id}
            answer = await self._api.call("/x/web-interface/wbi/view", parameters, signed=True)
            if answer.code not in _UNAVAILABLE:
                rows.append(answer.data())
        return read_rows(rows, parsing.video)

    async def start_qr_login(self) -> QrCode:
        return await login.start_qr(self._api)

    async def poll_qr_login(self, key: str) -> QrState | Login:
        return await login.poll_qr(self._api, key)

    async def verify_cookie(self, pasted: Secret) -> Login:
        return await login.verify_cookie(self._api, pasted)

    async def account_lists(self) -> Sequence[str]:
        return await self._account.lists()

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        return await self._account.read(name, cursor)


def _is_video(identity: Identity) -> bool:
    """The site's articles and live rooms have identities too."""
    return from_id(identity.content_id) is not None
