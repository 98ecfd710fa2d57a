"""The client behind its real link, against the stand-in."""

from contextlib import asynccontextmanager

import pytest

from actors.contracts.source import (
    Describes,
    HasAccount,
    HasComments,
    HasFeed,
    HasTrends,
    ListsUploads,
    Ranks,
    Relates,
    Searches,
)
from actors.sources.platforms.bilibili import SOURCE
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins import bilibili as site
from tests.standins.bilibili import StandInBilibili, video
from tests.standins.network import virtual_world

COFFEE = [video(n, f"手冲咖啡 <第{n}课> & Q's", "美食制作", "豆子") for n in range(45)]
STARS = [video(100 + n, f"黑洞 {n}", "科学科普", "星空") for n in range(5)]
MISSING = video(999, "没有这个视频", "日常", "无名")


def identity(row):
    return SOURCE.from_id(row["id"])


def ids(items):
    return [item.identity.content_id for item in items]


class Rig:
    """The stand-in, and each operation as the rest of the daemon asks for it."""

    def __init__(self, folder):
        self.folder, self.hosts = folder, {}
        self.world = virtual_world(self.hosts)
        self.site = StandInBilibili(COFFEE + STARS, self.world.now)
        self.hosts.update({"api.bilibili.com": self.site, "passport.bilibili.com": self.site})

    @asynccontextmanager
    async def running(self, browser=None):
        async with linked("bilibili", self.folder, self.world, browser=browser) as self.link:
            yield

    def times(self, path):
        return [at_s for at_s, asked in self.site.requests if asked == path]

    async def search(self, text="咖啡", page=1):
        return await self.link.use(Searches, lambda client: client.search(text, page))

    async def related(self, row=STARS[0]):
        return await self.link.use(Relates, lambda client: client.related(identity(row)))

    async def ranking(self):
        return await self.link.use(Ranks, lambda client: client.ranking("0"))

    async def describe(self, rows=STARS[:1]):
        return await self.link.use(Describes, lambda client: client.describe(list(map(identity, rows))))

    async def uploads(self, author_id=STARS[0]["author_id"]):
        return await self.link.use(ListsUploads, lambda client: client.uploads(author_id))

    async def feed(self):
        return await self.link.use(HasFeed, lambda client: client.feed())

    async def comments(self, row=STARS[0]):
        return await self.link.use(HasComments, lambda client: client.comments(identity(row)))

    async def trends(self):
        return await self.link.use(HasTrends, lambda client: client.trends())

    async def verify(self, pasted=None):
        secret = Secret(pasted or self.site.cookie)
        return await self.link.use(HasAccount, lambda client: client.verify_cookie(secret))

    async def log_in(self):
        await self.link.set_login(await self.verify())

    async def start_qr(self):
        return await self.link.use(HasAccount, lambda client: client.start_qr_login())

    async def poll(self, key="key"):
        return await self.link.use(HasAccount, lambda client: client.poll_qr_login(key))

    async def lists(self):
        return await self.link.use(HasAccount, lambda client: client.account_lists())

    async def page(self, name, cursor=""):
        return await self.link.use(HasAccount, lambda client: client.read_account_list(name, cursor))

    async def history(self):
        return await self.page("history")

    async def favorites(self):
        return await self.page(f"favorites:{site.FOLDER_ID}")

    async def followings(self):
        return await self.page("followings")

    async def read_all(self, name):
        pages = [await self.page(name)]
        while pages[-1].next_cursor:
            pages.append(await self.page(name, pages[-1].next_cursor))
        return [event for page in pages for event in page.events]


async def refusal(attempt):
    with pytest.raises(Refusal) as raised:
        await attempt
    assert raised.value.text.zh.endswith("。")
    assert raised.value.text.en.endswith(".")
    return raised.value
