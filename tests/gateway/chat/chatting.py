"""An owner at a chat app, and the real tree at the other end, on virtual time."""

from contextlib import asynccontextmanager

import trio

from gateway.operations import table
from gateway.operations.performing import perform
from tests.in_process import NO_DELIVERY, product
from tests.standins import onebot, wechat
from tests.standins.network import virtual_world

BRIDGE = "ws://qq.lan:3001"


class Chat:
    def __init__(self, folder, name="wechat", hosts=None, seed=0):
        self.folder, self.name, self.app = folder, name, None
        self.phone = wechat.StandInWeChat() if name == "wechat" else onebot.StandInOneBot()
        self.stranger = "stranger@im.wechat" if name == "wechat" else onebot.STRANGER
        host = wechat.HOST if name == "wechat" else "qq.lan"
        self.world = virtual_world({host: self.phone, **(hosts or {})}, seed)
        self._read = 0

    @asynccontextmanager
    async def running(self, settings=""):
        """Entering again is a restart."""
        async with product(self.folder, world=self.world, settings=settings, scheduled=True) as self.app:
            yield self

    async def connect(self):
        if self.name == "qq":
            await self.app(table.SET_UP_QQ, base_url=BRIDGE, api_key=onebot.TOKEN)
            return
        ticket = (await self.app(table.START_WECHAT_LOGIN))["key"]
        self.phone.confirm()
        assert await self.app(table.POLL_WECHAT_LOGIN, key=ticket) == {"state": "done"}

    async def code(self):
        await perform(table.OFFER_CODE, self.app.tree, {"name": self.name, "language": "en"}, "en")
        return (await self.view())["code"]

    async def view(self):
        return next(one for one in (await self.app(table.CHANNELS))["items"] if one["name"] == self.name)

    async def allow(self, *pushes, allowed=True):
        await self.app(
            table.PERMIT, outlet=self.name, action=pushes[0], also=list(pushes[1:]), allowed=allowed
        )

    async def heard(self, seconds=40):
        """What reaches the phone in this time, or has since the last look."""
        await trio.sleep(seconds)
        fresh, self._read = self.phone.sent[self._read :], len(self.phone.sent)
        return [one.text for one in fresh]

    async def ask(self, message, **how):
        """The one answer."""
        self.phone.say(message, **how)
        [answer] = await self.heard()
        return answer

    async def turns(self):
        return (await self.app(table.TURNS))["items"]


@asynccontextmanager
async def paired(folder, name="wechat", hosts=None, settings=NO_DELIVERY):
    async with Chat(folder, name, hosts).running(settings) as chat:
        await chat.connect()
        assert "We are paired" in await chat.ask(await chat.code())
        yield chat


def links_in(answer):
    return [line for line in answer.splitlines() if line.startswith("http")]
