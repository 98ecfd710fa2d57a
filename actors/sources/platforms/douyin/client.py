"""Douyin's operations. Each opens a page and reads what it loads, and none makes a request of its own."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, AccountPage, Changed, Comment, Login
from actors.sources import visits
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.platforms.douyin import parsing
from actors.sources.platforms.douyin.answers import answers
from actors.sources.platforms.douyin.identity import LABEL, NAME, SITE, USER_ID, from_id
from actors.sources.posts import best_first, distinct, newest_first, undated_event
from storage.records import EventKind, Identity, Item, clean_text
from storage.secrets import Secret

_SEARCH_PATHS = ("/general/search/single/", "/general/search/stream/", "/search/item/")
_REMOVED = '[data-e2e="video-unavailable"]'
_OWN_PAGE = f"{SITE}/user/self"
# Each brings about a megabyte.
_ACCOUNT_SCROLLS = 10
# The site's `favorite` means liked, not saved.
_LISTS = {
    "liked": ("like", "/aweme/favorite/", EventKind.LIKE),
    "saved": ("favorite_collection", "/aweme/listcollection/", EventKind.FAVORITE),
}
_FOLLOWING = "following"
# The count on one's own profile, which opens the list.
_FOLLOWING_COUNT = '[data-e2e="user-info-follow"]'


class DouyinClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def search(self, text: str, page: int) -> Sequence[Item]:
        keyword = clean_text(text, 100)
        if not keyword or page > 1:
            return []
        url = f"{SITE}/search/{quote(keyword, safe='')}?type=general"
        pages = await self._open(BrowserTask("search", url, _SEARCH_PATHS, scrolls=1))
        return distinct(read_rows(_rows(pages, "data"), parsing.search_result))

    async def feed(self) -> Sequence[Item]:
        return _posts(await self._open(BrowserTask("feed", f"{SITE}/", ("/module/feed/", "/tab/feed/"))))

    async def trends(self) -> Sequence[str]:
        pages = await self._open(BrowserTask("hot", f"{SITE}/hot", ("/hot/search/list/",)))
        data = pages[0].part("data")
        rows = [*data.rows("word_list"), *(data.rows("trending_list") if "trending_list" in data else [])]
        return list(dict.fromkeys(read_rows(rows, lambda row: required(clean_text(row.text("word"), 100)))))

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not USER_ID.fullmatch(author_id):
            return []
        task = BrowserTask("creator", f"{SITE}/user/{author_id}", ("/aweme/post/",))
        return newest_first(_posts(await self._open(task)))

    async def related(self, identity: Identity) -> Sequence[Item]:
        pages = await self._post_page("related", identity, "/aweme/related/")
        return [one for one in _posts(pages) if one.key != identity.key] if pages else []

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        pages = await self._post_page("comments", identity, "/comment/list/")
        return best_first(read_rows(_rows(pages, "comments"), parsing.comment)) if pages else []

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        described = []
        for identity in identities:
            pages = await self._post_page("describe", identity, "/aweme/detail/")
            if pages and "aweme_detail" not in pages[0]:
                raise Changed
            # It is null for a post that was removed. The page may also go on to play another.
            rows = [row for page in pages if (row := page.raw("aweme_detail")) is not None]
            described += [one for one in distinct(read_rows(rows, parsing.post)) if one.key == identity.key]
        return described

    async def verify_cookie(self, pasted: Secret) -> Login:
        task = BrowserTask("account", _OWN_PAGE, ("/user/profile/self/",), html="script#RENDER_DATA")
        visit = await self._access.visit(task)
        if found := answers(visit, *task.capture):
            me = found[0].part("user")
        else:
            # Only a hint, but the lists themselves say if the login is gone.
            me = visits.page_state(unquote(visits.script_text(visit.html))).part("app", "user", "user_info")
        user_id = required(USER_ID.fullmatch(me.text("sec_uid")))[0]
        return Login(Secret(user_id), clean_text(me.text("nickname"), 100) or user_id)

    async def account_lists(self) -> Sequence[str]:
        return [*_LISTS, _FOLLOWING]

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        if name == _FOLLOWING:
            path = "/user/following/list/"
            pages = await self._open(
                BrowserTask("account", _OWN_PAGE, (path,), _FOLLOWING_COUNT, _ACCOUNT_SCROLLS)
            )
            events = read_rows(_rows(pages, "followings"), parsing.follow_event)
        elif name in _LISTS:
            tab, path, kind = _LISTS[name]
            url = f"{_OWN_PAGE}?showTab={tab}"
            pages = await self._open(BrowserTask("account", url, (path,), scrolls=_ACCOUNT_SCROLLS))
            events = [undated_event(NAME, kind, post) for post in _posts(pages)]
        else:
            raise visits.no_such_list(LABEL)
        return AccountPage(events, None, is_cut_short=pages[-1].raw("has_more") != 0)

    async def _post_page(self, kind: str, identity: Identity, path: str) -> list[Fields]:
        """Nothing for a post that was removed."""
        if (post := from_id(identity.content_id)) is None:
            return []
        return await self._open(BrowserTask(kind, post.url, (path,), html=_REMOVED))

    async def _open(self, task: BrowserTask) -> list[Fields]:
        visit = await self._access.visit(task, slow=task.kind == "search")
        found = answers(visit, *task.capture)
        if "video-unavailable" in visit.html:
            return []
        if not found:
            raise Changed
        return found


def _posts(pages: list[Fields]) -> list[Item]:
    return distinct(read_rows(_rows(pages, "aweme_list"), parsing.post))


def _rows(pages: list[Fields], name: str) -> list[object]:
    """The last page may leave its list out."""
    return [*pages[0].rows(name), *(row for page in pages[1:] if name in page for row in page.rows(name))]
