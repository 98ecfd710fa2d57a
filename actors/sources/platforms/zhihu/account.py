"""The user's own lists, by plain unsigned requests from their tab: history, upvotes, folders and followings."""

import re
from collections.abc import Callable

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, AccountPage, Changed, Login
from actors.sources import visits
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.native_save import OUR_FOLDER
from actors.sources.platforms.zhihu import parsing
from actors.sources.platforms.zhihu.identity import LABEL, SITE, URL_TOKEN
from actors.sources.platforms.zhihu.pages import WantsSignature, read_page
from storage.records import Event, clean_text
from storage.secrets import Secret

_FIRST_PAGE = "offset=0&limit=20"
_FOLDER = "favorites:"
# Stands for the folders that could not be listed, so that the sync is reported as partial.
_UNLISTED = "favorites"
_FOLDER_PAGES = 3
_LISTS: dict[str, tuple[str, Callable[[Fields], Event | None]]] = {
    "history": ("/api/v4/unify-consumption/read_history", parsing.view_event),
    "upvotes": ("/api/v3/moments/{me}/activities", parsing.upvote_event),
    "following": ("/api/v4/members/{me}/followees", parsing.follow_event),
}


async def who_is_logged_in(access: Access) -> Login:
    me = await _get(access, "/api/v4/me")
    token = required(URL_TOKEN.fullmatch(me.text("url_token")))[0]
    return Login(Secret(token), clean_text(me.text("name"), 100) or token)


async def lists(access: Access) -> list[str]:
    folders, is_whole = await _folders(access)
    return [*_LISTS, *folders, *([] if is_whole else [_UNLISTED])]


async def has_saved(access: Access, content_id: str) -> bool:
    """Among the newest in our folder."""
    folders, _ = await _folders(access)
    for name in (name for name, title in folders.items() if title == OUR_FOLDER):
        events = (await read_list(access, name, "")).events
        return any(event.item and event.item.identity.content_id == content_id for event in events)
    return False


async def read_list(access: Access, name: str, cursor: str) -> AccountPage:
    """A cursor is the query of the site's own next page."""
    if name == _UNLISTED:
        return AccountPage([], None, is_cut_short=True)
    if name in _LISTS:
        path, read = _LISTS[name]
    elif folder := re.fullmatch(f"{_FOLDER}([0-9]+)", name):
        path, read = f"/api/v4/collections/{folder[1]}/items", parsing.favorite_event
    else:
        raise visits.no_such_list(LABEL)
    path, query = path.format(me=visits.account_id(access, URL_TOKEN, LABEL)), cursor or _FIRST_PAGE
    try:
        answer = await _get(access, f"{path}?{query}")
    except WantsSignature:
        # The other lists may still be open to us.
        return AccountPage([], None, is_cut_short=True)
    events, following = read_rows(answer.rows("data"), read), _next_query(answer)
    # A cursor that does not move would be read for ever.
    return AccountPage(
        events, None if following in ("", query) else following, is_cut_short=following == query
    )


async def _folders(access: Access) -> tuple[dict[str, str], bool]:
    """Their titles by their names as lists, and whether that is all of them."""
    path = f"/api/v4/people/{visits.account_id(access, URL_TOKEN, LABEL)}/collections"
    folders: dict[str, str] = {}
    query = _FIRST_PAGE
    for _ in range(_FOLDER_PAGES):
        try:
            answer = await _get(access, f"{path}?{query}")
        except WantsSignature:
            break
        folders.update(
            read_rows(
                answer.rows("data"), lambda row: (f"{_FOLDER}{required(row.count('id'))}", row.text("title"))
            )
        )
        if not (query := _next_query(answer)):
            return folders, True
    return folders, False


def _next_query(answer: Fields) -> str:
    """Only its query is taken, so an answer cannot send the user's tab to another path."""
    paging = answer.part("paging")
    if not answer.rows("data") or required(paging.raw("is_end")):
        return ""
    return required(paging.text("next").partition("?")[2])


async def _get(access: Access, path: str) -> Fields:
    visit = await access.visit(BrowserTask("account", f"{SITE}/", fetch=(path,)))
    if not (answers := read_page(visit, "/api/").answers):
        raise Changed
    return answers[0]
