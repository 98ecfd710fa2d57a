"""X's operations. Each opens one page and reads what that loads by itself, so we replay no request."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from actors.contracts.browsing import BrowserTask, Visit
from actors.contracts.source import Access, AccountPage, Comment, Login
from actors.sources.json_fields import read_rows
from actors.sources.platforms.x import account, parsing
from actors.sources.platforms.x.answers import Missing, data_of
from actors.sources.platforms.x.identity import HANDLE, NAME, SITE, from_id
from actors.sources.platforms.x.timeline import CONVERSATION, POSTS, TRENDS, Wanted, read_timeline
from actors.sources.posts import distinct, newest_first
from actors.sources.programs import Command, Program
from storage.records import Identity, Item, clean_text
from storage.secrets import Secret

PROGRAM = "twitter"

# As many as one of the command's requests brings.
_ONE_PAGE = ("--max", "20")
_RESTRICTED = r'"code": ?[23]26\b|temporarily locked|might be automated'


class XClient:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._program = Program(access, PROGRAM, restricted=_RESTRICTED)

    async def search(self, text: str, page: int) -> Sequence[Item]:
        query = clean_text(text, 100)
        if not query or page > 1:
            return []

        async def in_browser() -> list[Item]:
            task = _task("search", f"/search?q={quote(query, safe='')}", "SearchTimeline", scrolls=1)
            return _posts(await self._access.visit(task, slow=True), "SearchTimeline")

        command = Command("search", _ONE_PAGE, query, slow=True)
        return await self._program.first(command, parsing.printed_posts, in_browser)

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not HANDLE.fullmatch(author_id):
            return []
        command = Command("user-posts", _ONE_PAGE, author_id)
        posts = await self._program.first(command, parsing.printed_posts, partial(self._profile, author_id))
        # Reposts are other people's.
        return newest_first(post for post in posts if post.author_id.lower() == author_id.lower())

    async def feed(self) -> Sequence[Item]:
        async def in_browser() -> list[Item]:
            # Whichever tab the user left it on. To press the other would change that for them.
            operations = ("HomeTimeline", "HomeLatestTimeline")
            return _posts(
                await self._access.visit(_task("feed", "/home", *operations, scrolls=1)), *operations
            )

        command = Command("feed", ("--type", "following", *_ONE_PAGE))
        return await self._program.first(command, parsing.printed_posts, in_browser)

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        if not _is_post(identity):
            return []
        return parsing.comments(await self._conversation("comments", identity), identity.content_id)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        found: list[Item] = []
        for identity in filter(_is_post, identities):
            found += (
                one for one in await self._conversation("describe", identity) if one.key == identity.key
            )
        return found

    async def trends(self) -> Sequence[str]:
        visit = await self._access.visit(_task("hot", "/explore/tabs/trending", "GenericTimelineById"))
        return read_rows(read_timeline(data_of(visit, ["GenericTimelineById"]), TRENDS).rows, parsing.trend)

    async def verify_cookie(self, pasted: Secret) -> Login:
        return await account.who_is_logged_in(self._access)

    async def account_lists(self) -> Sequence[str]:
        return list(account.LISTS)

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        return await account.read_list(self._access, name)

    async def _profile(self, handle: str) -> list[Item]:
        visit = await self._access.visit(_task("creator", f"/{handle}", "UserTweets", "UserByScreenName"))
        if not data_of(visit, ["UserTweets"]) and any(
            map(parsing.hides_posts, data_of(visit, ["UserByScreenName"]))
        ):
            return []
        return _posts(visit, "UserTweets")

    async def _conversation(self, kind: str, identity: Identity) -> list[Item]:
        async def in_browser() -> list[Item]:
            visit = await self._access.visit(_task(kind, f"/i/status/{identity.content_id}", "TweetDetail"))
            try:
                return _posts(visit, "TweetDetail", wanted=CONVERSATION)
            except Missing:
                return []

        command = Command("tweet", _ONE_PAGE, identity.content_id)
        return await self._program.first(command, parsing.printed_posts, in_browser)


def _task(kind: str, path: str, *operations: str, scrolls: int = 0) -> BrowserTask:
    return BrowserTask(kind, SITE + path, capture=tuple(f"/{name}" for name in operations), scrolls=scrolls)


def _posts(visit: Visit, *operations: str, wanted: Wanted = POSTS) -> list[Item]:
    # Several people may have reposted the same one.
    return distinct(read_rows(read_timeline(data_of(visit, operations), wanted).rows, parsing.post))


def _is_post(identity: Identity) -> bool:
    """Profiles and lists have identities too."""
    return identity.platform == NAME and from_id(identity.content_id) is not None
