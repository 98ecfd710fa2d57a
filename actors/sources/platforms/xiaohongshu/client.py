"""Xiaohongshu's operations. Each opens a page and reads what it loads, and none makes a request of its own."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from attrs import frozen

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, AccountPage, Changed, Comment, Login
from actors.sources import visits
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.xiaohongshu import parsing
from actors.sources.platforms.xiaohongshu.identity import ID, LABEL, NAME, SITE, can_open
from actors.sources.platforms.xiaohongshu.pages import NOTICES, STATE, Page, read_page
from actors.sources.posts import best_first, distinct, newest_first, undated_event
from storage.records import EventKind, Identity, Item, clean_text
from storage.secrets import Secret

_ACCOUNT_SCROLLS = 30


@frozen
class _Tab:
    """One of a profile's lists. Its first rows are only in the page's state, at this index."""

    index: int
    query: str
    path: str


_POSTED = _Tab(0, "", "/user_posted")
_LISTS = {
    "saved": (_Tab(1, "?tab=fav&subTab=note", "/note/collect/page"), EventKind.FAVORITE),
    "liked": (_Tab(2, "?tab=liked&subTab=note", "/note/like/page"), EventKind.LIKE),
}


class XiaohongshuClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def search(self, text: str, page: int) -> Sequence[Item]:
        keyword = clean_text(text, 100)
        if not keyword or page > 1:
            return []
        url = f"{SITE}/search_result?keyword={quote(keyword, safe='')}"
        seen = await self._open(BrowserTask("search", url, ("/search/notes",), scrolls=1, state=STATE))
        return _others_notes(seen, "search", "pc_search")

    async def feed(self) -> Sequence[Item]:
        seen = await self._open(
            BrowserTask("feed", f"{SITE}/explore", ("/homefeed",), scrolls=1, state=STATE)
        )
        return _others_notes(seen, "feed", "pc_feed")

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not ID.fullmatch(author_id):
            return []
        notes, _ = await self._profile("creator", author_id, _POSTED, scrolls=0)
        return newest_first(notes)

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        seen = await self._note_page("comments", identity, "/comment/page")
        if seen is None:
            return []
        if not seen.answers:
            raise Changed
        threads = read_rows([row for data in seen.answers for row in data.rows("comments")], parsing.thread)
        return best_first(comment for thread in threads for comment in thread)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        described = []
        for identity in identities:
            if seen := await self._note_page("describe", identity, "/feed"):
                rows = (row for data in seen.answers for row in data.parts("items"))
                loaded = (row.part("note_card") for row in rows if row.text("id") == identity.content_id)
                stated = seen.state.part("note", "note_detail_map", identity.content_id, "note")
                described.append(parsing.note(next(loaded, stated), identity))
        return described

    async def verify_cookie(self, pasted: Secret) -> Login:
        seen = await self._open(BrowserTask("account", f"{SITE}/explore", ("/user/me",), state=STATE))
        me = seen.answers[0] if seen.answers else seen.me
        if me.raw("guest") is True:
            raise visits.logged_out(LABEL)
        user_id = required(ID.fullmatch(me.text("user_id")))[0]
        return Login(Secret(user_id), clean_text(me.text("nickname"), 100) or user_id)

    async def account_lists(self) -> Sequence[str]:
        return list(_LISTS)

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        if name not in _LISTS:
            raise visits.no_such_list(LABEL)
        tab, kind = _LISTS[name]
        me = visits.account_id(self._access, ID, LABEL)
        notes, has_more = await self._profile("account", me, tab, scrolls=_ACCOUNT_SCROLLS)
        return AccountPage([undated_event(NAME, kind, note) for note in notes], None, is_cut_short=has_more)

    async def _profile(self, kind: str, user_id: str, tab: _Tab, scrolls: int) -> tuple[list[Item], bool]:
        """The tab's notes, and whether there are more."""
        url = f"{SITE}/user/profile/{user_id}{tab.query}"
        seen = await self._open(BrowserTask(kind, url, (tab.path,), scrolls=scrolls, state=STATE))
        user = seen.state.part("user")
        rows = [
            *as_rows(_nth(user, "notes", tab.index)),
            *(r for data in seen.answers for r in data.rows("notes")),
        ]
        last = seen.answers[-1] if seen.answers else Fields(_nth(user, "note_queries", tab.index))
        return _notes(rows, last, "pc_user"), last.raw("has_more") is not False

    async def _note_page(self, kind: str, identity: Identity, path: str) -> Page | None:
        """None for a note that cannot be opened."""
        if not can_open(identity):
            return None
        seen = await self._open(BrowserTask(kind, identity.url, (path,), state=STATE, html=NOTICES))
        return None if seen.is_unavailable else seen

    async def _open(self, task: BrowserTask) -> Page:
        return read_page(await self._access.visit(task, slow=task.kind == "search"), *task.capture)


def _others_notes(seen: Page, store: str, issued_at: str) -> list[Item]:
    # The last page may leave its list out.
    filled = (data for data in seen.answers if "items" in data or data.raw("has_more") is not False)
    rows = [
        *as_rows(seen.state.part(store).raw("feeds")),
        *(row for data in filled for row in data.rows("items")),
    ]
    notes = _notes(rows, seen.answers[-1] if seen.answers else Fields(None), issued_at)
    me = seen.me.text("user_id")
    return [note for note in notes if not me or note.author_id != me]


def _notes(rows: list[object], last_page: Fields, issued_at: str) -> list[Item]:
    # A page whose list has not loaded has no rows either.
    if not rows and last_page.raw("has_more") is not False and last_page.raw("items") != []:
        raise Changed
    return distinct(read_rows(rows, partial(parsing.listed_note, issued_at=issued_at)))


def _nth(fields: Fields, name: str, index: int) -> object:
    values = as_rows(fields.raw(name))
    return values[index] if index < len(values) else None
