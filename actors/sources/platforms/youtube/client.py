"""YouTube's operations. None carries a login, though a save is looked for in the user's browser."""

from collections.abc import Sequence

from actors.contracts.source import Access, Changed, Comment
from actors.sources.dates import read_date
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.platforms.youtube import cards, comments, hot_lists, playlists
from actors.sources.platforms.youtube.api import Api
from actors.sources.platforms.youtube.channels import Channels
from actors.sources.platforms.youtube.identity import cover_of, from_id
from actors.sources.platforms.youtube.search import Search
from actors.sources.platforms.youtube.tree import found, words
from actors.sources.posts import counters
from storage.records import Identity, Item
from storage.saved import SavedList

_UNAVAILABLE = ("ERROR", "LOGIN_REQUIRED", "UNPLAYABLE")


class YouTubeClient:
    def __init__(self, access: Access) -> None:
        self._access, self._world = access, access.world
        self._api = Api(access)
        self._search = Search(access, self._api)
        self._channels = Channels(self._api, self._search, access.world)

    async def search(self, text: str, page: int) -> Sequence[Item]:
        return await self._search.find(text, page)

    async def related(self, identity: Identity) -> Sequence[Item]:
        page = await self._watch_page(identity)
        return cards.videos(page.raw("secondaryResults"), self._world.now()) if page else []

    async def ranking(self, section: str) -> Sequence[Item]:
        return await hot_lists.read(self._api, section, self._world.now())

    async def uploads(self, author_id: str) -> Sequence[Item]:
        return await self._channels.uploads(author_id)

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        page = await self._watch_page(identity)
        return await comments.top(self._api, page, identity) if page else []

    async def has_saved(self, content_id: str, to: SavedList) -> bool:
        return await playlists.has_saved(self._access, content_id, to)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        rows: list[object] = []
        for video in filter(None, (from_id(identity.content_id) for identity in identities)):
            answer = await self._api.call("player", {"videoId": video.content_id})
            # A video that we may not play is often described all the same.
            details = answer.part("microformat").raw("playerMicroformatRenderer")
            if details or answer.part("playabilityStatus").text("status") not in _UNAVAILABLE:
                rows.append({"id": video.content_id, "details": details})
        return read_rows(rows, _described)

    async def _watch_page(self, identity: Identity) -> Fields | None:
        """None if there is no such video. Channels and playlists have identities too."""
        if from_id(identity.content_id) is None:
            return None
        contents = (await self._api.call("next", {"videoId": identity.content_id})).part("contents")
        page = contents.part("twoColumnWatchNextResults")
        if "results" not in page:
            raise Changed
        return None if found(page.raw("results"), "backgroundPromoRenderer") else page


def _described(row: Fields) -> Item:
    video, details = required(from_id(row.text("id"))), row.part("details")
    return Item(
        video,
        title=required(words(details.part("title"))),
        text=words(details.part("description")),
        tags=(details.text("category"),),
        author=details.text("ownerChannelName"),
        author_id=details.text("externalChannelId"),
        cover_url=cover_of(video),
        published_s=read_date(details.text("publishDate")),
        duration_s=details.count("lengthSeconds") or None,
        counters=counters(details, views="viewCount", likes="likeCount"),
        from_source=True,
    )
