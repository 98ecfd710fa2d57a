"""Reddit's operations. Each goes through the user's command if they chose it, else their browser, else a feed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from attrs import frozen

from actors.contracts.source import Access, AccountPage, Comment, Login
from actors.sources.json_fields import read_rows
from actors.sources.platforms.reddit import account, parsing
from actors.sources.platforms.reddit.answers import Closed, in_browser
from actors.sources.platforms.reddit.identity import ACCOUNT_NAME, FULL_NAME, NAME
from actors.sources.platforms.reddit.public_feeds import read_feed
from actors.sources.posts import newest_first
from actors.sources.programs import Command, Program
from storage import items
from storage.records import Identity, Item, clean_text
from storage.secrets import Secret

T = TypeVar("T")

PROGRAM = "rdt"
POPULAR = "popular"
PAGE = 25
SEARCHES_REMEMBERED = 100

_MOST_IDS = 100
_MOST_COMMENTS = 50
_ONE_PAGE = ("--limit", str(PAGE))


@frozen
class _Page:
    posts: list[Item]
    after: str | None = None

    @classmethod
    def of(cls, listing: object) -> "_Page":
        return cls(parsing.posts(listing), parsing.Listing.of(listing).after)


class RedditClient:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._program = Program(access, PROGRAM)
        # By query and page. Reddit has no page numbers, so a page is reached only from the one before.
        self._cursors: dict[tuple[str, int], str] = {}

    async def search(self, text: str, page: int) -> Sequence[Item]:
        words = clean_text(text, 100)
        after = self._cursors.get((words, page), "")
        if not words or (page > 1 and not after):
            return []
        options = ("--time", "year", *_ONE_PAGE, *(("--after", after) if after else ()))
        query = {
            "q": words,
            "sort": "relevance",
            "t": "year",
            "type": "link",
            **({"after": after} if after else {}),
        }
        found = await self._public("search", "/search", query, Command("search", options, words, slow=True))
        self._cursors.pop((words, page + 1), None)
        if found.after:
            self._cursors[words, page + 1] = found.after
            self._cursors = dict(list(self._cursors.items())[-SEARCHES_REMEMBERED:])
        return found.posts

    async def ranking(self, section: str) -> Sequence[Item]:
        """A section is a community."""
        if not ACCOUNT_NAME.fullmatch(section):
            return []
        return await self._if_open("hot", f"/r/{section}/hot/", {}, Command("sub", _ONE_PAGE, section))

    async def related(self, identity: Identity) -> Sequence[Item]:
        """Reddit has no such list, so this is the week's best from the post's own community."""
        if not _is_thing(identity) or not (community := await self._community_of(identity)):
            return []
        command = Command("sub", ("--sort", "top", "--time", "week", *_ONE_PAGE), community)
        posts = await self._if_open("related", f"/r/{community}/top", {"t": "week"}, command)
        return [post for post in posts if post.key != identity.key]

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not ACCOUNT_NAME.fullmatch(author_id):
            return []
        command = Command("user-posts", _ONE_PAGE, author_id)
        posts = await self._if_open("creator", f"/user/{author_id}/submitted/", {"sort": "new"}, command)
        return newest_first(posts)

    async def feed(self) -> Sequence[Item]:
        async def otherwise() -> list[Item]:
            return parsing.posts(await in_browser(self._access, "feed", "/.json", {"limit": PAGE}))

        return await self._program.first(Command("feed", _ONE_PAGE), parsing.posts, otherwise)

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        return await self._thread("comments", identity, parsing.comments) if _is_post(identity) else []

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        things = list(filter(_is_thing, identities))
        # The command can only read one post at a time.
        if len(things) == 1 and _is_post(things[0]) and self._access.may_use_program:
            return await self._thread("describe", things[0], parsing.opening_post)
        found: list[Item] = []
        for start in range(0, len(things), _MOST_IDS):
            names = ",".join(one.content_id for one in things[start : start + _MOST_IDS])
            listing = await in_browser(self._access, "describe", "/api/info.json", {"id": names})
            found += read_rows(parsing.Listing.of(listing).rows, parsing.thing)
        return found

    async def verify_cookie(self, pasted: Secret) -> Login:
        return await account.who_is_logged_in(self._access)

    async def account_lists(self) -> Sequence[str]:
        return list(account.LISTS)

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        return await account.read_list(self._access, name, cursor)

    async def _public(self, kind: str, path: str, query: Mapping[str, str], command: Command) -> _Page:
        """A listing that anyone may read, which is therefore also a feed."""
        asked: dict[str, str | int] = {**query, "limit": PAGE}

        async def otherwise() -> _Page:
            if not self._access.has_browser:
                return _Page(await read_feed(self._access, f"{path}.rss", asked, slow=command.slow))
            address = f"{path.rstrip('/')}.json"
            return _Page.of(await in_browser(self._access, kind, address, asked, slow=command.slow))

        return await self._program.first(command, _Page.of, otherwise)

    async def _if_open(self, kind: str, path: str, query: Mapping[str, str], command: Command) -> list[Item]:
        with suppress(Closed):
            return (await self._public(kind, path, query, command)).posts
        return []

    async def _thread(self, kind: str, post: Identity, read: Callable[[object], list[T]]) -> list[T]:
        post_id = post.content_id.removeprefix("t3_")

        async def otherwise() -> list[T]:
            query: dict[str, str | int] = {"sort": "top", "limit": _MOST_COMMENTS}
            with suppress(Closed):
                return read(await in_browser(self._access, kind, f"/comments/{post_id}.json", query))
            return []

        command = Command("read", ("--sort", "top", "--limit", str(_MOST_COMMENTS)), post_id)
        return await self._program.first(command, read, otherwise)

    async def _community_of(self, identity: Identity) -> str:
        known = await self._access.database.read(partial(items.get, key=identity.key))
        if not (known and known.topic.startswith("r/")):
            known = next(iter(await self.describe([identity])), None)
        name = known.topic.removeprefix("r/") if known else ""
        return name if ACCOUNT_NAME.fullmatch(name) else ""


def _is_thing(identity: Identity) -> bool:
    """Communities and profiles have identities too, by their address."""
    return identity.platform == NAME and FULL_NAME.fullmatch(identity.content_id) is not None


def _is_post(identity: Identity) -> bool:
    return _is_thing(identity) and identity.content_id.startswith("t3_")
