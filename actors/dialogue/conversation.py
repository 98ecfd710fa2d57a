"""The one conversation, whatever the surface. It admits turns at once, and a child answers them in order."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from sqlite3 import Connection

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.dialogue import admission, summary
from actors.dialogue.agent import Outfit
from actors.dialogue.replier import Replier
from actors.llm.calls import Job
from storage import turns
from storage.turns import Status, Turn
from storage.wording import Refusal
from supervision.latest import Tally, wait_for_change, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

# After a turn could not be written, as with a full disk.
RETRY_S = 30.0


@frozen
class _Admit:
    change: Callable[[Connection], Turn]
    reply: Reply[Turn]


class Conversation:
    def __init__(self, outfit: Outfit, replier: Replier) -> None:
        self.mailbox = Mailbox[_Admit](32)
        self._outfit, self._replier = outfit, replier
        self._around, self._stage = outfit.around, outfit.stage
        self._admitted = Tally()
        self._answered = Tally()

    async def admit(self, turn: Turn) -> Turn:
        busy = self._outfit.settler.is_busy
        return await self.mailbox.ask(partial(_Admit, partial(admission.admit, turn=turn, worker_busy=busy)))

    async def retry(self, turn_id: str) -> Turn:
        self._outfit.models.try_again(Job.DIALOGUE)
        readmitting = partial(admission.readmit, turn_id=turn_id, now_s=self._around.world.now())
        return await self.mailbox.ask(partial(_Admit, readmitting))

    async def finished(self, turn_id: str) -> Turn:
        while True:
            version = self._stage.version.value
            turn = await self._around.database.read(partial(turns.get, turn_id=turn_id))
            if turn.status is not Status.PENDING:
                return turn
            await wait_for_change(self._stage.version, since=(version,))
            await trio.sleep(0.05)

    async def run(self, started: Started) -> None:
        started()
        # It is stopped for a forgetting, which may have taken turns that someone is watching or waiting for.
        self._stage.moved()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_answering)
            if self._around.scheduled:
                nursery.start_soon(self._keep_summing_up)
            async for message in self.mailbox:
                await answer(message.reply, self._admit(message.change))

    async def _admit(self, change: Callable[[Connection], Turn]) -> Turn:
        self._admitted.advance()
        turn = await self._around.database.write(change, urgent=True)
        self._admitted.advance()
        self._stage.moved()
        return turn

    async def _keep_answering(self) -> None:
        # A command that is not here to talk leaves pending turns to one that is.
        await wait_until(lambda: self._around.scheduled or self._admitted.value, self._admitted)
        while True:
            admitted, wait_s = self._admitted.value, math.inf
            try:
                while waiting := await self._around.database.read(turns.pending):
                    await self._replier.reply_to(waiting[0])
                    self._answered.advance()
                    self._outfit.settler.notice_completed()
            except Refusal:
                wait_s = RETRY_S
            # Also for a turn that was completed just before a crash.
            self._outfit.settler.notice_completed()
            with trio.move_on_after(wait_s):
                await wait_for_change(self._admitted, since=(admitted,))

    async def _keep_summing_up(self) -> None:
        while True:
            await wait_for_change(self._answered, since=(self._answered.value,))
            with suppress(Refusal):
                await summary.sum_up_if_due(self._around, self._outfit.models)
