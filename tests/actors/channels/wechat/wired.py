"""The real channel, with real settings, facing the stand-in."""

from contextlib import asynccontextmanager, closing

import trio
from attrs import Factory, define

from actors.channels.wechat.channel import WeChat
from actors.channels.wechat.login import LoginState
from actors.contracts.news import WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from actors.settings.keeper import SettingsKeeper
from storage.database import Database
from storage.home import Home
from storage.settings_file import load_settings
from storage.wording import Refusal
from supervision.broadcast import Broadcast
from supervision.latest import Latest
from supervision.supervisor import Child, Supervisor
from tests.standins.network import virtual_world
from tests.standins.wechat import HOST, StandInWeChat

OTHER_HOST, PRIVATE_HOST = "ilink2.weixin.qq.com", "wechat.lan"


@define
class RecordingDesk:
    cursor: str = ""
    account: str = ""
    is_connected: bool = False
    is_full: bool = False
    arrivals: list = Factory(list)
    ended_by: Refusal | None = None

    async def resume(self, account):
        self.account = account
        return self.cursor

    def connected(self):
        self.is_connected = True

    async def receive(self, arrivals, cursor=""):
        if self.is_full:
            raise Refusal(WeChat.label)
        self.arrivals += arrivals
        self.cursor = cursor or self.cursor


@define
class Rig:
    channel: WeChat
    server: StandInWeChat
    settings: SettingsKeeper

    async def log_in(self, **fields):
        code = await self.channel.login.start()
        self.server.confirm(**fields)
        assert await self.channel.login.poll(code.ticket) is LoginState.DONE

    @asynccontextmanager
    async def listening(self, desk=None):
        desk = desk or RecordingDesk()

        async def listen():
            try:
                await self.channel.listen(desk)
            except Refusal as refusal:
                desk.ended_by = refusal

        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            yield desk
            nursery.cancel_scope.cancel()

    async def listen_for(self, seconds, desk=None):
        async with self.listening(desk) as desk:
            await trio.sleep(seconds)
        return desk


@asynccontextmanager
async def wired(folder, server=None, world=None):
    """Entering again on one folder is a restart."""
    server, home, news = server or StandInWeChat(), Home(folder), Broadcast()
    world = world or virtual_world(dict.fromkeys((HOST, OTHER_HOST, PRIVATE_HOST), server))
    with closing(Database(home.database, world.blocking)) as database:
        around = Surroundings(
            world, database, Platforms([]), Latest(load_settings(home)), news, WorkBoard(news), False
        )
        settings = SettingsKeeper(around, home)
        async with Supervisor("test", [Child("settings", settings.run, settings.mailbox)]).running():
            await settings.change(("channels", "wechat", "enabled"), True)
            yield Rig(WeChat(around, settings), server, settings)
