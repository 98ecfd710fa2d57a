"""A channel's latest videos: from its feed, which has exact times, or else from its Videos tab."""

import re
from functools import partial

from attrs import evolve

from actors.contracts.platforms import split_web_url
from actors.contracts.source import Changed
from actors.contracts.world import World
from actors.sources.platforms.feeds.document import BrokenFeed, Post
from actors.sources.platforms.feeds.parsing import parse_feed
from actors.sources.platforms.youtube import cards
from actors.sources.platforms.youtube.api import SITE, Api, Rejected
from actors.sources.platforms.youtube.identity import cover_of, identify, is_channel_id
from actors.sources.platforms.youtube.search import Search
from actors.sources.platforms.youtube.tree import found
from storage.records import Item, clean_text

NAMES_KEPT = 2000

_VIDEOS_TAB = "EgZ2aWRlb3PyBgQKAjoA"
_ADDRESS = re.compile(
    r"(?:https?://)?(?:\w+\.)?youtube\.com/(?:channel/([\w-]+)|((?:@|c/|user/)[^/?#\s]+)).*"
)


class Channels:
    def __init__(self, api: Api, search: Search, world: World) -> None:
        self._api, self._search, self._world = api, search, world
        self._ids_by_name: dict[str, str] = {}

    async def uploads(self, channel: str) -> list[Item]:
        """Takes an id, an address, a handle, or the bare name that is all that an imported subscription has."""
        channel_id = await self._id_of(clean_text(channel, 200))
        if not is_channel_id(channel_id):
            return []
        items = await self._from_feed(channel_id) or await self._from_tab(channel_id)
        return list(map(partial(evolve, author_id=channel_id), items))

    async def _id_of(self, channel: str) -> str:
        if address := _ADDRESS.fullmatch(channel):
            channel = address[1] or address[2]
        if is_channel_id(channel):
            return channel
        if channel not in self._ids_by_name:
            if len(self._ids_by_name) >= NAMES_KEPT:
                self._ids_by_name.clear()
            is_alias = address or re.fullmatch(r"@[\w.-]+", channel)
            self._ids_by_name[channel] = await (
                self._resolve(channel) if is_alias else self._look_for(channel)
            )
        return self._ids_by_name[channel]

    async def _resolve(self, alias: str) -> str:
        try:
            answer = await self._api.call("navigation/resolve_url", {"url": f"{SITE}/{alias}"})
        except Rejected:
            return ""
        if "endpoint" not in answer:
            raise Changed
        return answer.part("endpoint", "browseEndpoint").text("browseId")

    async def _look_for(self, name: str) -> str:
        """Names are not unique, so none is taken if two channels among the results bear it."""
        ids = {item.author_id for item in await self._search.find(name, 1) if item.author == name} - {""}
        return ids.pop() if len(ids) == 1 else ""

    async def _from_feed(self, channel_id: str) -> list[Item]:
        body = await self._api.channel_feed(channel_id)
        try:
            feed = await self._world.blocking(partial(parse_feed, body))
        except BrokenFeed:
            return []
        return list(filter(None, map(_upload, feed.posts))) if feed else []

    async def _from_tab(self, channel_id: str) -> list[Item]:
        answer = await self._api.call("browse", {"browseId": channel_id, "params": _VIDEOS_TAB})
        if any(alert.text("type") == "ERROR" for alert in found(answer.raw("alerts"), "alertRenderer")):
            return []
        tabs = found(answer.raw("contents"), "tabRenderer")
        # A channel with no videos has no such tab. It shows its home page, where others' videos may be.
        if tabs and all(tab.text("title") not in ("Videos", "") for tab in tabs):
            return []
        name = answer.part("metadata", "channelMetadataRenderer").text("title")
        return [evolve(item, author=name) for item in cards.videos(answer.raw("contents"), self._world.now())]


def _upload(post: Post) -> Item | None:
    link = split_web_url(post.link)
    video = identify(link) if link and not link.path.startswith("/shorts/") else None
    if video is None or not post.title:
        return None
    return Item(
        video,
        title=post.title,
        text=post.text,
        author=post.author,
        cover_url=cover_of(video),
        published_s=post.published_s,
        from_source=True,
    )
