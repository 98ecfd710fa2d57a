"""Bilibili's operations. Only what is the user's own or what they asked to read carries the login, never discovery."""

from collections.abc import Sequence

from actors.contracts.source import Access, AccountPage, Comment, Login, QrCode, QrState
from actors.contracts.videos import HomePage, Line, Part, RemarkPage, Storyboard, Transcript, Video
from actors.contracts.writing import Writer
from actors.sources.json_fields import as_rows, read_rows, required
from actors.sources.platforms.bilibili import comments, home_page, login, parsing, player
from actors.sources.platforms.bilibili.account import Account
from actors.sources.platforms.bilibili.answers import UNAVAILABLE
from actors.sources.platforms.bilibili.api import VIEW, Api
from actors.sources.platforms.bilibili.identity import from_id
from actors.sources.platforms.bilibili.search import Search
from actors.sources.platforms.bilibili.uploads import Uploads
from actors.sources.platforms.bilibili.writing import BilibiliWriter
from storage.records import Identity, Item, clean_text
from storage.secrets import Secret


class BilibiliClient:
    def __init__(self, access: Access) -> None:
        self._api = Api(access)
        self._account = Account(access, self._api)
        self._search = Search(access, self._api)
        self._uploads = Uploads(access, self._api)
        self._writer = BilibiliWriter(access, self._api)

    def writer(self) -> Writer:
        return self._writer

    async def search(self, text: str, page: int) -> Sequence[Item]:
        return await self._search.find(text, page)

    async def related(self, identity: Identity) -> Sequence[Item]:
        if not _is_video(identity):
            return []
        answer = await self._api.call("/x/web-interface/archive/related", {"bvid": identity.content_id})
        return [] if answer.code in UNAVAILABLE else read_rows(as_rows(answer.data()), parsing.video)

    async def ranking(self, section: str) -> Sequence[Item]:
        parameters = {"rid": section, "type": "all"}
        answer = await self._api.call("/x/web-interface/ranking/v2", parameters, signed=True)
        return read_rows(answer.fields().rows("list"), parsing.video)

    async def uploads(self, author_id: str) -> Sequence[Item]:
        return await self._uploads.latest(author_id)

    async def feed(self) -> Sequence[Item]:
        return await self._account.feed()

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        return await comments.hottest(self._api, identity)

    async def trends(self) -> Sequence[str]:
        answer = await self._api.call("/x/web-interface/wbi/search/square", {"limit": 30}, signed=True)
        rows = answer.fields().part("trending").rows("list")
        return read_rows(rows, lambda row: required(clean_text(row.text("keyword"), 100)))

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        rows = []
        for identity in filter(_is_video, identities):
            parameters = {"bvid": identity.content_id}
            answer = await self._api.call(VIEW, parameters, signed=True)
            if answer.code not in UNAVAILABLE:
                rows.append(answer.data())
        return read_rows(rows, parsing.video)

    async def video(self, identity: Identity) -> Video:
        return await player.video(self._api, identity)

    async def chapters(self, identity: Identity, part: Part) -> Sequence[Line]:
        return await player.chapters(self._api, identity, part)

    async def transcript(self, identity: Identity, part: Part, language: str) -> Transcript:
        return await player.transcript(self._api, identity, part, language)

    async def storyboard(self, identity: Identity, part: Part) -> Storyboard:
        return await player.storyboard(self._api, identity, part)

    async def comment_page(self, identity: Identity, cursor: str, *, newest: bool) -> RemarkPage:
        return await comments.page(self._api, identity, cursor, newest=newest)

    async def reply_page(self, identity: Identity, thread: str, cursor: str) -> RemarkPage:
        return await comments.replies(self._api, identity, thread, cursor)

    async def home_page(self, page: int) -> HomePage:
        return await home_page.read(self._api, page)

    async def start_qr_login(self) -> QrCode:
        return await login.start_qr(self._api)

    async def poll_qr_login(self, key: str) -> QrState | Login:
        return await login.poll_qr(self._api, key)

    async def verify_cookie(self, pasted: Secret) -> Login:
        return await login.verify_cookie(self._api, pasted)

    async def account_lists(self) -> Sequence[str]:
        return await self._account.lists()

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        return await self._account.read(name, cursor)


def _is_video(identity: Identity) -> bool:
    """The site's articles and live rooms have identities too."""
    return from_id(identity.content_id) is not None
