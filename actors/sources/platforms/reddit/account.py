"""The user's own saved items, upvotes and communities, read in their browser."""

from functools import partial

from actors.contracts.source import Access, AccountPage, LoggedOut, Login
from actors.sources.json_fields import read_rows
from actors.sources.platforms.reddit import parsing
from actors.sources.platforms.reddit.answers import Closed, in_browser
from actors.sources.platforms.reddit.identity import ACCOUNT_NAME, FULL_NAME, LABEL
from actors.sources.visits import logged_out
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Cause, Refusal, Text

_LARGEST_PAGE = 100
LISTS = {
    "saved": ("/user/{me}/saved.json", partial(parsing.item_event, EventKind.FAVORITE)),
    "upvoted": ("/user/{me}/upvoted.json", partial(parsing.item_event, EventKind.LIKE)),
    "subscribed": ("/subreddits/mine/subscriber.json", partial(parsing.follow_event)),
}

_SOMEONE_ELSE = Text(
    "浏览器里没有登录 Reddit 账号 u/{me}。请登录这个账号，或重新连接。",
    "Your browser is not logged in to Reddit as u/{me}. Log in as them, or connect the account again.",
)


async def who_is_logged_in(access: Access) -> Login:
    """The id that is kept is the name, which Reddit never changes."""
    name = parsing.own_name(await in_browser(access, "account", "/api/me.json", {}))
    if not name:
        raise logged_out(LABEL)
    return Login(Secret(name), f"u/{name}")


async def read_list(access: Access, name: str, cursor: str) -> AccountPage:
    """An empty cursor, or one that this did not give out, reads from the start."""
    if name not in LISTS:
        raise Refusal(Text("Reddit 没有这个列表。", "Reddit has no such list."), Cause.MISSING)
    if access.login is None or not ACCOUNT_NAME.fullmatch(me := access.login.value):
        raise Refusal(Text("请先连接你的 Reddit 账号。", "Connect your Reddit account first."))
    path, read = LISTS[name]
    after = {"after": cursor} if FULL_NAME.fullmatch(cursor) else {}
    try:
        answer = await in_browser(access, "account", path.format(me=me), {"limit": _LARGEST_PAGE, **after})
    except Closed:
        raise LoggedOut(_SOMEONE_ELSE.fill(me=me)) from None
    listing = parsing.Listing.of(answer)
    # This address names nobody, and would give another account's list as readily.
    if "{me}" not in path and (await who_is_logged_in(access)).secret.value.lower() != me.lower():
        raise LoggedOut(_SOMEONE_ELSE.fill(me=me))
    # A cursor that does not move would be read for ever.
    return AccountPage(read_rows(listing.rows, read), None if listing.after == cursor else listing.after)
