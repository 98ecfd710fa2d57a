"""Takes in sync tasks, asked for or automatic, and keeps a carrier at work for each platform."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import News, SavedChanged
from actors.contracts.surroundings import Surroundings
from actors.library.ledger import Ledger
from actors.library.sync import standing
from actors.library.sync.browser_outlet import BrowserOutlet
from actors.library.sync.carrier import Carrier
from actors.library.sync.queueing import Queueing, Task
from actors.sources.link import Link
from actors.sources.native_save import saves_in_browser
from storage import syncs
from storage.saved import SavedList
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_for_change
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Child, Started

PARKED_S = 60.0

AUTOMATIC_WARNING = Text(
    "开启后，你在这里（卡片、对话、扩展）新保存的内容，也会存进你在对应平台上的账号，不再逐条询问。"
    "这会改动你的账号：别人可能看得到，平台也会据此推荐。在这里移除，不会从平台上移除。"
    "已有的收藏不会自动同步，每个平台仍要先在“资料库 → 代发记录”里允许。",
    "From now on, whatever you save here (from cards, chat or the extension) is also saved in your account "
    "on its platform, without asking each time. That changes your accounts: others may see it, and the "
    "platforms learn from it. Removing it here does not remove it there. What you have saved already is "
    "left alone, and each platform must still be allowed under Library, Receipts.",
)
_NO_TASK = Text("没有这个同步任务，或者它已经过期。", "There is no such sync task, or it is no longer kept.")


@frozen
class _Start:
    kind: SavedList
    item_keys: Sequence[str]
    reply: Reply[Task]


class Syncer:
    def __init__(self, around: Surroundings, ledger: Ledger, links: Mapping[str, Link]) -> None:
        # None means "look again".
        self.mailbox = Mailbox[_Start | None](16)
        self.queueing = Queueing(around)
        self._around, self._database = around, around.database
        for link in links.values():
            if saves_in_browser(link.source):
                ledger.add(BrowserOutlet(link))
        self._carriers = {
            name: Carrier(around, ledger, link) for name, link in links.items() if link.source.saves_to
        }

    def children(self) -> list[Child]:
        return [Child("syncer", self.run, self.mailbox, PARKED_S)]

    async def start(self, kind: SavedList, item_keys: Sequence[str]) -> Task:
        """Returns once the task is stored, before anything has been sent."""
        return await self.mailbox.ask(partial(_Start, kind, item_keys))

    async def task(self, task_id: str) -> Task:
        members = await self._database.read(
            lambda db: (stored := syncs.task(db, task_id)) and standing.current(db, stored)
        )
        if members is None:
            raise Refusal(_NO_TASK, Cause.MISSING)
        return Task(task_id, members)

    async def run(self, started: Started) -> None:
        settings = self._around.settings.value
        with self._around.news.listen() as heard:
            await self._catch_up()
            unfinished = await self._database.read(syncs.open_platforms)
            started()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._follow_saves, heard)
                nursery.start_soon(self._follow_settings, settings)
                for name, carrier in self._carriers.items():
                    nursery.start_soon(
                        partial(carrier.run, is_resuming=self._around.scheduled and name in unfinished)
                    )
                async for message in self.mailbox:
                    if message:
                        await answer(message.reply, self._start(message))
                    else:
                        await self._look()

    async def _start(self, message: _Start) -> Task:
        task = await self._database.write(
            lambda db: self.queueing.asked(db, message.kind, message.item_keys), urgent=True
        )
        for sync in (sync for sync in task.syncs if sync.is_open):
            carrier = self._carriers[sync.platform]
            if not self._around.scheduled:
                carrier.asked_for.add(sync.id)
            carrier.prompt()
        self._around.news.publish(SavedChanged())
        return task

    async def _look(self) -> None:
        await self._catch_up()
        for name in await self._database.read(syncs.open_platforms) & self._carriers.keys():
            self._carriers[name].prompt()

    async def _catch_up(self) -> None:
        # If the disk refuses, the next save or start takes them in.
        with suppress(Refusal):
            if await self._database.read(self.queueing.is_behind):
                await self._database.write(self.queueing.catch_up, urgent=True)
                self._around.news.publish(SavedChanged())

    async def _follow_saves(self, heard: trio.MemoryReceiveChannel[News]) -> None:
        async for news in heard:
            if isinstance(news, SavedChanged) and not self.mailbox.depth:
                self.mailbox.offer(None)

    async def _follow_settings(self, seen: object) -> None:
        while True:
            await wait_for_change(self._around.settings, since=(seen,))
            seen = self._around.settings.value
            self.mailbox.offer(None)
