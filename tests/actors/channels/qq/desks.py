"""The QQ channel on its own, listening at a desk that only takes notes."""

from contextlib import asynccontextmanager

import trio

from actors.channels.protocol import Recipient
from actors.channels.qq.channel import Qq
from actors.contracts.news import WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from storage.settings import ChannelSettings, QqSettings, Settings
from storage.wording import Refusal, Text
from supervision.broadcast import Broadcast
from supervision.groups import ungrouped
from supervision.latest import Latest
from tests.standins.network import virtual_world
from tests.standins.onebot import OWNER, TOKEN

HOST, PORT = "qq.lan", 3001


class RecordingDesk:
    def __init__(self, world, **chosen):
        qq = QqSettings(**{"enabled": True, "base_url": f"ws://{HOST}:{PORT}", "api_key": TOKEN, **chosen})
        news, settings = Broadcast(), Latest(Settings(channels=ChannelSettings(qq=qq)))
        self.qq = Qq(Surroundings(world, None, Platforms([]), settings, news, WorkBoard(news), True))
        self.world, self.arrivals, self.accounts = world, [], []
        self.logins = self.departures = self.failures_to_come = 0
        self.ending = None

    async def resume(self, account):
        self.accounts.append(account)
        return ""

    def connected(self):
        self.logins += 1

    async def receive(self, arrivals, cursor=""):
        if self.failures_to_come:
            self.failures_to_come -= 1
            raise Refusal(Text.verbatim("the disk is full"))
        self.arrivals += arrivals

    async def listen(self):
        try:
            await self.qq.listen(self)
        except Refusal as refusal:
            self.ending = refusal
        return self.ending

    async def send(self, text="hello"):
        async def leaving():
            self.departures += 1

        return await self.qq.send(Recipient(str(OWNER)), text, "letter", leaving)

    @property
    def texts(self):
        return [arrival.text for arrival in self.arrivals]

    @asynccontextmanager
    async def listening(self):
        with ungrouped():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.listen)
                await trio.sleep(0.01)
                yield self
                nursery.cancel_scope.cancel()


def desk_for(bridge, **chosen):
    return RecordingDesk(virtual_world({HOST: bridge}), **chosen)


async def until(condition):
    with trio.fail_after(20):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.01)
