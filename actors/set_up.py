"""Set-up in four stages. Each is read from how things stand, so it resumes by itself and cannot claim too much."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import Any

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import Progress, SetUpMoved
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.pool.keeper import PoolKeeper
from actors.soul.profiler import Profiler
from actors.soul.reflector import Reflector
from storage import notes
from storage.wording import Refusal, Text
from supervision.latest import Latest, values_of, wait_for_change, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

FIRST_POOL = 15
LOOK_EVERY_S = 0.5

_LABELS = (
    Text("收集你的记录", "Gathering your history"),
    Text("整理喜好", "Working out your preferences"),
    Text("写下画像", "Writing your portrait"),
    Text("找第一批内容", "Finding your first cards"),
)
_NO_SIGNALS = Text(
    "还没有任何记录。写下一个兴趣、导入历史，或者登录一个账号。",
    "There is nothing to go on yet. Type an interest, import a history or log in to an account.",
)
_NO_SOURCE = Text("还没有打开任何来源。", "No source is on yet.")
_NOTHING_FOUND = Text(
    "来源里没有找到合适的内容。多加一个兴趣或来源试试。",
    "Your sources had nothing that fits. Try another interest or source.",
)


class Status(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@frozen
class Stage:
    number: int
    label: Text
    status: Status
    # What is happening, or the cause of the failure.
    detail: Text | None = None
    fraction: float | None = None


@frozen
class Run:
    # Empty until set-up has begun.
    id: str = ""
    completed: bool = False


@frozen
class Troubles:
    accounts: Sequence[Text]
    models: Sequence[Text]
    sources: Sequence[Text]


@frozen
class _Save:
    run: Run
    reply: Reply[None]


class SetUp:
    def __init__(
        self,
        around: Surroundings,
        owners: tuple[Journal, Profiler, Reflector, PoolKeeper],
        has_feeds: Callable[[], bool],
        troubles: Callable[[], Troubles],
    ) -> None:
        self.mailbox = Mailbox[_Save](4)
        self.current = Latest(Run())
        self._around, self._has_feeds, self._troubles = around, has_feeds, troubles
        self._journal, self._profiler, self._reflector, self._keeper = owners

    @property
    def has_begun(self) -> bool:
        """Telling us anything to go on counts as beginning: an interest, a history or feeds."""
        return bool(self.current.value.id) or self._has_signals

    async def begin(self) -> None:
        await self.mailbox.ask(partial(_Save, Run(self._around.world.new_id())))

    @property
    def stages(self) -> list[Stage]:
        found = (self._signals(), self._preferences(), self._portrait(), self._first_pool())
        if self.current.value.completed or not self.has_begun:
            found = ((Status.DONE if self.has_begun else Status.PENDING, None),) * 4
        return [
            Stage(
                number,
                label,
                status,
                *((why.message, why.fraction) if isinstance(why, Progress) else (why, None)),
            )
            for number, (label, (status, why)) in enumerate(zip(_LABELS, found, strict=True), 1)
        ]

    async def run(self, started: Started) -> None:
        self.current.publish(await self._around.database.read(lambda db: notes.load(db, "set-up", Run)))
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow)
            async for message in self.mailbox:
                await answer(message.reply, self._save(message.run))

    async def _save(self, run: Run) -> None:
        await self._around.database.write(lambda db: notes.save(db, "set-up", run))
        self.current.publish(run)

    async def _follow(self) -> None:
        around, keeper, reflector = self._around, self._keeper, self._reflector
        watched: tuple[Latest[Any], ...] = (
            self.current,
            self._profiler.profile,
            around.settings,
            around.work.lines,
        )
        watched += (keeper.stock, keeper.resting, reflector.shift.on, reflector.last)
        told: list[Status] = []
        while True:
            await wait_until(lambda: self.has_begun and not self.current.value.completed, *watched[:3])
            looked_at = values_of(*watched)
            statuses = [stage.status for stage in self.stages]
            run = Run(self.current.value.id or around.world.new_id(), set(statuses) == {Status.DONE})
            # With a full disk, the next change brings another try.
            with suppress(Refusal):
                if run != self.current.value:
                    await self.mailbox.ask(partial(_Save, run))
            if statuses != told:
                around.news.publish(SetUpMoved())
            told = statuses
            await trio.sleep(LOOK_EVERY_S)
            await wait_for_change(*watched, since=looked_at)

    @property
    def _has_signals(self) -> bool:
        return bool(self._profiler.profile.value.signals) or self._has_feeds()

    def _work(self, *kinds: str) -> Progress | None:
        return next((line for line in self._around.work.current if line.kind in kinds), None)

    def _signals(self) -> tuple[Status, Progress | Text | None]:
        if work := self._work("import", "account"):
            return Status.RUNNING, work
        if self._has_signals or self._journal.position.value > self._profiler.profile.value.position:
            return Status.DONE, None
        return Status.FAILED, next(iter(self._troubles().accounts), _NO_SIGNALS)

    def _preferences(self) -> tuple[Status, Progress | Text | None]:
        if self._signals()[0] is not Status.DONE:
            return Status.PENDING, None
        return Status.DONE if self._has_signals else Status.RUNNING, None

    def _portrait(self) -> tuple[Status, Progress | Text | None]:
        """With no model, the factual portrait is there as soon as the preferences are."""
        if self._preferences()[0] is not Status.DONE:
            return Status.PENDING, None
        if not self._reflector.owes_first_portrait:
            return Status.DONE, None
        if self._reflector.shift.on.value:
            return Status.RUNNING, self._work("reflection")
        trouble = self._reflector.shift.problem or next(iter(self._troubles().models), None)
        return Status.FAILED if trouble else Status.PENDING, trouble

    def _first_pool(self) -> tuple[Status, Progress | Text | None]:
        """It does not wait for the portrait."""
        stock, work = self._keeper.stock.value, self._work("discovery", "evaluation", "expression")
        enough = min(FIRST_POOL, self._around.settings.value.pool.target)
        is_all_there_is = not work and self._around.shares.keys() <= self._keeper.resting.value
        if not self._has_signals:
            return Status.PENDING, None
        if stock.available + stock.served >= (1 if is_all_there_is else enough):
            return Status.DONE, None
        if not self._around.shares:
            return Status.FAILED, _NO_SOURCE
        if is_all_there_is:
            return Status.FAILED, next(iter(self._troubles().sources), _NOTHING_FOUND)
        return Status.RUNNING, work
