"""The user's own lists, a page at a time: history, each favourites folder, followed creators and their videos."""

import re

from actors.contracts.source import Access, AccountPage, LoggedOut
from actors.sources.json_fields import read_rows, required
from actors.sources.platforms.bilibili import cookies, parsing
from actors.sources.platforms.bilibili.answers import LOG_IN_AGAIN, NOT_LOGGED_IN, Answer
from actors.sources.platforms.bilibili.api import Api
from actors.sources.platforms.bilibili.identity import LABEL
from actors.sources.platforms.bilibili.login import owner_of
from actors.sources.platforms.bilibili.wbi import Parameters
from actors.sources.visits import no_such_list
from storage.records import Item
from storage.secrets import Secret
from storage.wording import Refusal, Text

HISTORY = "history"
FOLDER = "favorites:"
FOLLOWINGS = "followings"

# The most rows that each list gives at once.
_HISTORY_PAGE = 30
_FOLDER_PAGE = 20
_FOLLOWINGS_PAGE = 50


class Account:
    def __init__(self, access: Access, api: Api) -> None:
        self._access = access
        self._api = api
        self._known_owner: tuple[Secret, int] | None = None

    async def lists(self) -> list[str]:
        answer = await self._call("/x/v3/fav/folder/created/list-all", {"up_mid": await self._mid()})
        rows = [] if answer.data() is None else answer.fields().rows("list")
        folders = read_rows(rows, lambda row: f"{FOLDER}{required(row.count('id'))}")
        return [HISTORY, *folders, FOLLOWINGS]

    async def read(self, name: str, cursor: str) -> AccountPage:
        """An empty cursor, or one that this did not give out, reads from the start."""
        if name == HISTORY:
            return await self._history(cursor)
        page = int(cursor) if re.fullmatch(r"[1-9][0-9]{0,5}", cursor) else 1
        if name == FOLLOWINGS:
            return await self._followings(page)
        if name.startswith(FOLDER):
            return await self._folder(name.removeprefix(FOLDER), page)
        raise no_such_list(LABEL)

    async def feed(self) -> list[Item]:
        answer = await self._call("/x/polymer/web-dynamic/v1/feed/all", {"type": "video"})
        return read_rows(answer.fields().rows("items"), parsing.feed_post)

    async def _history(self, cursor: str) -> AccountPage:
        place = re.fullmatch(r"(?P<max>\d+):(?P<view_at>\d+):(?P<business>.*)", cursor)
        parameters: Parameters = {"type": "archive", "ps": _HISTORY_PAGE}
        if place:
            parameters = {**parameters, **place.groupdict()}
        data = (await self._call("/x/web-interface/history/cursor", parameters)).fields()
        rows, end = data.rows("list"), data.part("cursor")
        events = read_rows(rows, parsing.view_event)
        if not rows or not required(end.count("view_at")):
            return AccountPage(events, None)
        business = re.sub(r"[^a-z-]", "", end.text("business"))
        following = f"{required(end.count('max'))}:{end.count('view_at')}:{business}"
        # A cursor that does not move would be read for ever.
        return AccountPage(events, None if following == cursor else following)

    async def _folder(self, folder_id: str, page: int) -> AccountPage:
        parameters: Parameters = {"media_id": folder_id, "pn": page, "ps": _FOLDER_PAGE, "order": "mtime"}
        data = (await self._call("/x/v3/fav/resource/list", parameters)).fields()
        rows = data.rows("medias")
        more = bool(rows) and bool(required(data.raw("has_more")))
        return AccountPage(read_rows(rows, parsing.favorite_event), str(page + 1) if more else None)

    async def _followings(self, page: int) -> AccountPage:
        parameters: Parameters = {"vmid": await self._mid(), "pn": page, "ps": _FOLLOWINGS_PAGE}
        data = (await self._call("/x/relation/followings", parameters)).fields()
        rows = data.rows("list")
        more = bool(rows) and page * _FOLLOWINGS_PAGE < required(data.count("total"))
        return AccountPage(read_rows(rows, parsing.follow_event), str(page + 1) if more else None)

    async def _mid(self) -> int:
        cookie = self._cookie()
        if self._known_owner is None or self._known_owner[0] != cookie:
            owner = await owner_of(self._api, cookie)
            if owner is None:
                raise LoggedOut(LOG_IN_AGAIN)
            self._known_owner = cookie, owner.mid
        return self._known_owner[1]

    async def _call(self, path: str, parameters: Parameters) -> Answer:
        answer = await self._api.call(path, parameters, login=self._cookie())
        if answer.code == NOT_LOGGED_IN:
            raise LoggedOut(LOG_IN_AGAIN)
        return answer

    def _cookie(self) -> Secret:
        if self._access.login is None:
            raise Refusal(Text("请先登录哔哩哔哩。", "Log in to Bilibili first."))
        # Checked again, because the file that it is kept in can be edited.
        if cookie := cookies.from_pasted(self._access.login):
            return cookie
        raise LoggedOut(LOG_IN_AGAIN)
