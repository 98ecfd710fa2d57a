"""A creator's latest videos: from their own page's list, or a plainer one while risk control refuses that."""

import re
from collections.abc import Sequence
from functools import partial

from attrs import evolve

from actors.contracts.source import Access
from actors.sources.guarded import Guarded
from actors.sources.json_fields import read_rows
from actors.sources.platforms.bilibili import parsing
from actors.sources.platforms.bilibili.answers import UNAVAILABLE, challenge
from actors.sources.platforms.bilibili.api import VIEW, Api
from actors.sources.platforms.bilibili.identity import NAME
from actors.sources.platforms.bilibili.wbi import Parameters
from storage.records import Item

# Page 0 would be everything that they ever uploaded.
_FIRST_PAGE: Parameters = {"pn": 1, "ps": 30}
_TAKEN_FOR_A_CRAWLER = -401


class Uploads:
    def __init__(self, access: Access, api: Api) -> None:
        self._api = api
        self._own_page = Guarded(access, NAME, "uploads")

    async def latest(self, mid: str) -> Sequence[Item]:
        if not re.fullmatch(r"[1-9][0-9]{0,17}", mid):
            return []
        found = await self._own_page.attempt(lambda: self._from_own_page(mid), has_detour=True)
        return await self._from_archives(mid) if found is None else found

    async def _from_own_page(self, mid: str) -> list[Item]:
        parameters = {**_FIRST_PAGE, "mid": mid, "order": "pubdate"}
        answer = await self._api.call("/x/space/wbi/arc/search", parameters, signed=True)
        if answer.code in UNAVAILABLE:
            return []
        if answer.code == _TAKEN_FOR_A_CRAWLER or answer.fields().raw("is_risk") is True:
            raise challenge()
        return read_rows(answer.fields().part("list").rows("vlist"), parsing.upload)

    async def _from_archives(self, mid: str) -> list[Item]:
        parameters = {**_FIRST_PAGE, "mid": mid, "keywords": ""}
        answer = await self._api.call("/x/series/recArchivesByKeywords", parameters)
        if answer.code in UNAVAILABLE:
            return []
        items = read_rows(answer.fields().rows("archives"), parsing.video)
        if not items:
            return []
        # These rows do not name their uploader, but any one video's details do.
        details = await self._api.call(VIEW, {"bvid": items[0].identity.content_id}, signed=True)
        owner = details.body.part("data", "owner")
        name = owner.text("name") if owner.id("mid") == mid else ""
        return list(map(partial(evolve, author=name, author_id=mid), items))
