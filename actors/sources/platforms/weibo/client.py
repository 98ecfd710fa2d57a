"""Weibo's operations: plain requests from a tab of the mobile site, and the hot searches, which need no session."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from actors.contracts.browsing import BrowserTask, Captured
from actors.contracts.source import Access, AccountPage, Changed, Comment, Login
from actors.sources import visits
from actors.sources.json_fields import Fields, parsed, read_rows, required
from actors.sources.platforms.weibo import parsing
from actors.sources.platforms.weibo.identity import LABEL, NAME, REFERER, SITE, USER_ID, from_id
from actors.sources.posts import best_first, distinct, newest_first, undated_event
from actors.sources.retry_after import retry_after_s
from storage.records import EventKind, Identity, Item, clean_text
from storage.secrets import Secret

LAST_SEARCH_PAGE = 50

_FAVORITES = "favorites"
_WHO_AM_I = "/api/config"
_REFUSED_STATUSES = (403, 432)
_SESSION_REFUSED = -100
_NOTHING_THERE = "还没有内容"


class WeiboClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def search(self, text: str, page: int) -> Sequence[Item]:
        # The keyword is inside another query string, which the site takes apart after decoding it once.
        keyword = clean_text(text.replace("&", " "), 100)
        if not keyword or page > LAST_SEARCH_PAGE:
            return []
        return _posts(await self._get("search", _container(f"100103type=1&q={keyword}", page)))

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not USER_ID.fullmatch(author_id):
            return []
        found = _posts(await self._get("creator", _container(f"107603{author_id}", 1)))
        # A timeline also shows what its owner liked.
        return newest_first(post for post in found if post.author_id == author_id)

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        if (post := from_id(identity.content_id)) is None:
            return []
        answer = await self._get("comments", f"/comments/hotflow?id={post.content_id}&mid={post.content_id}")
        # This call has no set words for a post without comments.
        if answer.raw("ok") == 0:
            return []
        return best_first(read_rows(answer.part("data").rows("data"), parsing.comment))

    async def trends(self) -> Sequence[str]:
        url = f"{self._access.base_url or REFERER.rstrip('/')}/ajax/side/hotSearch"
        fetched = await self._access.get(url, {"Referer": REFERER, "User-Agent": "OpenBiliClaw"})
        if fetched.status == 429:
            wait_s = retry_after_s(fetched, self._access.world.now(), least_s=visits.COOL_DOWN_S)
            raise visits.too_fast(LABEL, wait_s)
        _check_status(fetched.status)
        return read_rows(Fields(parsed(fetched.body)).part("data").rows("realtime"), parsing.hot_word)

    async def verify_cookie(self, pasted: Secret) -> Login:
        me = (await self._get("account", _WHO_AM_I)).part("data")
        if not required(me.raw("login")):
            raise visits.logged_out(LABEL)
        user_id = required(USER_ID.fullmatch(me.id("uid")))[0]
        # The site does not give the name here.
        return Login(Secret(user_id), user_id)

    async def account_lists(self) -> Sequence[str]:
        # A guest's favourites could pass for an empty list.
        await self.verify_cookie(Secret(""))
        return [_FAVORITES]

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        if name != _FAVORITES:
            raise visits.no_such_list(LABEL)
        page = int(cursor) if re.fullmatch(r"[1-9][0-9]{0,5}", cursor) else 1
        rows = _rows(await self._get("account", _container("230259", page)))
        events = [undated_event(NAME, EventKind.FAVORITE, post) for post in read_rows(rows, parsing.post)]
        return AccountPage(events, str(page + 1) if rows else None)

    async def _get(self, kind: str, path: str) -> Fields:
        visit = await self._access.visit(BrowserTask(kind, f"{SITE}/", fetch=(path,)), slow=kind == "search")
        if any(
            re.match(r"https://[\w.]*passport\.", url)
            for url in (visit.url, *(r.url for r in visit.responses))
        ):
            raise visits.logged_out(LABEL)
        if not visit.responses:
            raise Changed
        return _answer(visit.responses[0])


def _container(container_id: str, page: int) -> str:
    return f"/api/container/getIndex?{urlencode({'containerid': container_id, 'page': page})}"


def _answer(response: Captured) -> Fields:
    _check_status(response.status)
    answer = Fields(parsed(response.body))
    if answer.raw("ok") == _SESSION_REFUSED:
        raise visits.challenged(LABEL) if "captcha" in answer.text("url") else visits.logged_out(LABEL)
    if "频繁" in answer.text("msg"):
        raise visits.too_fast(LABEL)
    if answer.raw("ok") not in (0, 1):
        raise Changed
    return answer


def _check_status(status: int) -> None:
    if status in _REFUSED_STATUSES:
        raise visits.challenged(LABEL)
    visits.check_status(status, LABEL)


def _posts(answer: Fields) -> list[Item]:
    return distinct(read_rows(_rows(answer), parsing.post))


def _rows(answer: Fields) -> list[object]:
    if answer.raw("ok") == 1:
        return parsing.post_rows(answer.part("data"))
    if _NOTHING_THERE not in answer.text("msg"):
        raise visits.failed(LABEL, clean_text(answer.text("msg"), 60) or "ok 0")
    return []
