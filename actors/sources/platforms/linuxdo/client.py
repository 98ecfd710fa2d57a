"""Linux.do's operations, all from the user's own tab."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from actors.contracts.source import Access, AccountPage, Comment, Login
from actors.sources import posts
from actors.sources.json_fields import Fields
from actors.sources.platforms.discourse.parsing import LAST_SEARCH_PAGE
from actors.sources.platforms.linuxdo import account
from actors.sources.platforms.linuxdo.identity import from_id
from actors.sources.platforms.linuxdo.tab import Tab, fields
from storage.records import Identity, Item, clean_text
from storage.secrets import Secret
from storage.wording import Refusal, Text

_WEEKS_BEST = "/top.json?period=weekly"
_RANKINGS = {"hot": "/hot.json", "latest": "/latest.json", "top": _WEEKS_BEST}
SECTIONS = tuple(_RANKINGS)
# Restricted to some members, or deleted.
_UNAVAILABLE = (403, 404, 410)


class LinuxDoClient:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._tab = Tab(access)

    async def search(self, text: str, page: int) -> Sequence[Item]:
        query = clean_text(text, 100)
        if not query or page > LAST_SEARCH_PAGE:
            return []
        [response] = await self._tab.get("search", f"/search.json?{urlencode({'q': query, 'page': page})}")
        # Its way of saying that the words are too short to look for.
        return [] if response.status == 400 else self._tab.forum.found(fields(response))

    async def ranking(self, section: str) -> Sequence[Item]:
        [response] = await self._tab.get("hot", _RANKINGS.get(section, _WEEKS_BEST))
        if response.status in (400, 404):
            [response] = await self._tab.get("hot", _WEEKS_BEST)
        return self._tab.forum.listed(fields(response))

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not re.fullmatch(r"\w[\w.-]{0,59}", author_id):
            return []
        [response] = await self._tab.get("creator", f"/topics/created-by/{quote(author_id)}.json")
        if response.status in _UNAVAILABLE:
            return []
        return posts.newest_first(self._tab.forum.listed(fields(response), with_pinned=True))

    async def related(self, identity: Identity) -> Sequence[Item]:
        topic, forum = await self._topic("related", identity), self._tab.forum
        if topic is None or (seed := forum.whole(topic)) is None:
            return []
        query = urlencode({"title": seed.title, "raw": seed.text[:200]})
        [response] = await self._tab.get("related", f"/topics/similar_to.json?{query}")
        if response.status in _UNAVAILABLE:
            return forum.suggested(topic)
        # The answer to a title that is too short.
        similar = [] if response.body == "[]" else forum.similar(fields(response))
        return [item for item in similar if item.key != seed.key]

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        topic = await self._topic("comments", identity)
        return [] if topic is None else self._tab.forum.replies(topic)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        topics = [await self._topic("describe", identity) for identity in identities]
        return list(filter(None, map(self._tab.forum.whole, filter(None, topics))))

    async def verify_cookie(self, pasted: Secret) -> Login:
        [session] = await self._tab.get("account", account.SESSION)
        user = account.user_in(session)
        return Login(Secret(user), clean_text(user, 100))

    async def account_lists(self) -> Sequence[str]:
        return list(account.LISTS)

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        if self._access.login is None:
            raise Refusal(Text("请先连接 Linux.do 账号。", "Connect your Linux.do account first."))
        return await account.read_list(self._tab, self._access.login.value, name, cursor)

    async def _topic(self, kind: str, identity: Identity) -> Fields | None:
        """The site's other pages have identities too."""
        if from_id(identity.content_id) is None:
            return None
        [response] = await self._tab.get(kind, f"/t/{identity.content_id}.json")
        return None if response.status in _UNAVAILABLE else fields(response)
