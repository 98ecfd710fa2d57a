"""Bangumi's operations. Discovery never carries the token, which would also uncover adult subjects."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from actors.contracts.source import Access, AccountPage, Login
from actors.contracts.world import DAY_S
from actors.sources.json_fields import Fields, as_rows, read_rows
from actors.sources.platforms.bangumi import subjects
from actors.sources.platforms.bangumi.account import COLLECTION, Account
from actors.sources.platforms.bangumi.api import Api, BadRequest, Missing, Parameters
from actors.sources.platforms.bangumi.identity import from_id
from storage.records import Identity, Item, clean_text
from storage.secrets import Secret

# The site cuts a larger page to this without saying so.
SEARCH_PAGE_SIZE = 20
LAST_SEARCH_PAGE = 50
LIST_SIZE = 50

_AIRING = "airing"
_LISTS = {
    "best anime": ("rank", subjects.ANIME),
    "best books": ("rank", subjects.BOOK),
    "best games": ("rank", subjects.GAME),
    "best live action": ("rank", subjects.LIVE_ACTION),
    "best music": ("rank", subjects.MUSIC),
    "new anime": ("date", subjects.ANIME),
    "new games": ("date", subjects.GAME),
}
SECTIONS = (*_LISTS, _AIRING)


class BangumiClient:
    def __init__(self, access: Access) -> None:
        self._now = access.world.now
        self._api = Api(access)
        self._account = Account(access, self._api)

    async def search(self, text: str, page: int) -> Sequence[Item]:
        keyword = clean_text(text, 100)
        if not keyword or page > LAST_SEARCH_PAGE:
            return []
        paging = {"limit": SEARCH_PAGE_SIZE, "offset": (page - 1) * SEARCH_PAGE_SIZE}
        try:
            answer = await self._api.search(
                paging, {"keyword": keyword, "sort": "match", "filter": {"nsfw": False}}
            )
        except BadRequest:
            if page == 1:
                raise
            return []
        return read_rows(Fields(answer).rows("data"), subjects.candidate)

    async def related(self, identity: Identity) -> Sequence[Item]:
        if from_id(identity.content_id):
            with suppress(Missing):
                rows = await self._api.get(f"/v0/subjects/{identity.content_id}/subjects", {})
                return read_rows(as_rows(rows), subjects.relative)
        return []

    async def ranking(self, section: str) -> Sequence[Item]:
        if section == _AIRING:
            days = as_rows(await self._api.get("/calendar", {}))
            return read_rows([row for day in days for row in Fields(day).rows("items")], subjects.candidate)
        order, kind = _LISTS[section]
        parameters: Parameters = {"type": kind, "sort": order, "limit": LIST_SIZE}
        if order == "date":
            # By date, a list opens with what is years from release. Last month's is all out.
            month = datetime.fromtimestamp(self._now() - 31 * DAY_S, UTC)
            parameters = {**parameters, "year": month.year, "month": month.month}
        return read_rows(
            Fields(await self._api.get("/v0/subjects", parameters)).rows("data"), subjects.candidate
        )

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        rows = []
        for subject in filter(None, (from_id(identity.content_id) for identity in identities)):
            with suppress(Missing):
                rows.append(await self._api.get(f"/v0/subjects/{subject.content_id}", {}))
        return read_rows(rows, subjects.candidate)

    async def verify_cookie(self, pasted: Secret) -> Login:
        return await self._account.verify(pasted)

    async def account_lists(self) -> Sequence[str]:
        return [COLLECTION]

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        return await self._account.read(cursor)
