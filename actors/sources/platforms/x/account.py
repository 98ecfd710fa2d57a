"""The user's own likes, bookmarks and follows, as far as a few scrolls reach. X says of none when it was made."""

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, AccountPage, LoggedOut, Login
from actors.sources.json_fields import read_rows
from actors.sources.platforms.x import parsing
from actors.sources.platforms.x.answers import OWN_PROFILE, data_of, own_handle
from actors.sources.platforms.x.identity import HANDLE, NAME, SITE
from actors.sources.platforms.x.timeline import POSTS, USERS, read_timeline
from actors.sources.posts import undated_event
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Cause, Refusal, Text

SCROLLS = 5
# Each list's page, the operation that fills it, and what its rows are.
LISTS = {
    "likes": ("/{handle}/likes", "Likes", EventKind.LIKE),
    "bookmarks": ("/i/bookmarks", "Bookmarks", EventKind.FAVORITE),
    "following": ("/{handle}/following", "Following", EventKind.FOLLOW),
}

_SOMEONE_ELSE = Text(
    "浏览器里登录的 X 账号不是 @{handle}。请换回这个账号，或重新连接。",
    "Your browser is not logged in to X as @{handle}. Switch back, or connect the account again.",
)


async def who_is_logged_in(access: Access) -> Login:
    """The id that is kept is the handle, because the lists' addresses take no other."""
    handle = own_handle(await access.visit(BrowserTask("account", f"{SITE}/home", html=OWN_PROFILE)))
    return Login(Secret(handle), f"@{handle}")


async def read_list(access: Access, name: str) -> AccountPage:
    if name not in LISTS:
        raise Refusal(Text("X 没有这个列表。", "X has no such list."), Cause.MISSING)
    if access.login is None or not HANDLE.fullmatch(handle := access.login.value):
        raise Refusal(Text("请先连接你的 X 账号。", "Connect your X account first."))
    path, operation, kind = LISTS[name]
    page = SITE + path.format(handle=handle)
    visit = await access.visit(
        BrowserTask("account", page, capture=(f"/{operation}",), scrolls=SCROLLS, html=OWN_PROFILE)
    )
    pages = data_of(visit, [operation])
    if own_handle(visit).lower() != handle.lower():
        raise LoggedOut(_SOMEONE_ELSE.fill(handle=handle))
    timeline = read_timeline(pages, USERS if kind is EventKind.FOLLOW else POSTS)
    if kind is EventKind.FOLLOW:
        events = read_rows(timeline.rows, parsing.follow_event)
    else:
        events = [undated_event(NAME, kind, item) for item in read_rows(timeline.rows, parsing.post)]
    return AccountPage(events, None, is_cut_short=timeline.goes_on)
