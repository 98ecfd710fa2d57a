"""The one owner of written reasons. It has a model write only for cards that will be served soon."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import trio
from attrs import frozen

from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Job
from actors.llm.models import Models
from actors.llm.shift import Shift
from actors.pool.keeper import PoolKeeper
from actors.pool.picking import Pick, upcoming
from actors.pool.writing import Voice, write
from storage import pool
from storage.wording import Refusal, Text, system_language
from supervision.last_result import LastResult
from supervision.latest import wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

AT_ONCE_FROM = 8
GATHER_S = 3.0
CALL = 30
CALLS_AT_ONCE = 2
# "Soon" is this many batches of the size last asked for, and from 30 to 90 cards.
BATCHES_AHEAD = 2
FEWEST_AHEAD = 30
MOST_AHEAD = 90

_WRITING = Text("模型正在写推荐理由…", "Your model is writing reasons…")


@frozen
class _CatchUp:
    limit: int
    reply: Reply[None]


class Writer:
    def __init__(self, around: Surroundings, models: Models, keeper: PoolKeeper) -> None:
        self.mailbox = Mailbox[_CatchUp](8)
        self.shift = Shift(around, models, Job.EXPRESSION)
        self._around, self._models, self._keeper = around, models, keeper
        self._upcoming = LastResult[list[Pick]]()

    async def catch_up(self, limit: int = MOST_AHEAD) -> None:
        """Write now for up to this many of the cards that wait."""
        await self.mailbox.ask(partial(_CatchUp, limit), math.inf)

    async def run(self, started: Started) -> None:
        self.shift.look()
        if self._models.standing.value.configured:
            # An earlier run may have died between committing reasons and telling the keeper.
            await self._keeper.restock()
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.shift.watch)
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await self._drain((await self._waiting())[: message.limit])
                message.reply(None)

    async def _schedule(self) -> None:
        keeper, presence = self._keeper, self._around.presence
        wakers = (self.shift.on, keeper.shelf, keeper.stock, self._around.settings, presence.language)
        due_s = math.inf
        while True:
            looked_at = self._outlook
            waiting = len(await self._waiting())
            # The wait is fixed from the first card: later ones do not put it off.
            due_s = min(due_s, trio.current_time() + GATHER_S) if waiting else math.inf
            if waiting >= AT_ONCE_FROM or trio.current_time() >= due_s:
                await self.catch_up()
                due_s = math.inf
                continue
            with trio.move_on_at(due_s):
                await wait_until(partial(self._has_moved, looked_at), *wakers)

    @property
    def _outlook(self) -> tuple[object, ...]:
        """What decides which cards wait."""
        shelf = self._keeper.shelf.value
        return (
            (self._keeper.stock.value, shelf.candidates, shelf.appraisal, shelf.taste, self.voice)
            if self.shift.on.value
            else ()
        )

    def _has_moved(self, outlook: tuple[object, ...]) -> bool:
        return self._outlook != outlook

    @property
    def voice(self) -> Voice:
        settings, shelf = self._around.settings.value, self._keeper.shelf.value
        # After a restart, the reasons that are ready say which language the user was last heard in.
        ready = (shelf.candidates[row].copy for row in np.flatnonzero(shelf.written).tolist())
        guessed = self._around.presence.language.value or next(
            (copy.language for copy in ready if copy), system_language()
        )
        return Voice(settings.language_or(guessed), settings.llm.tone)

    async def _waiting(self) -> list[Pick]:
        if not self.shift.on.value:
            return []
        around, keeper = self._around, self._keeper
        shelf = keeper.shelf.value.from_sources(around.shares)
        # Where a model judges, a card that it may yet fail is not worth writing for.
        shelf = shelf.only(shelf.judged) if around.settings.value.llm.chain_for(Job.EVALUATION) else shelf
        ahead = min(max(FEWEST_AHEAD, BATCHES_AHEAD * keeper.last_order), MOST_AHEAD)
        picking = partial(upcoming, shelf, ahead, keeper.reader)
        offered = (shelf.live & shelf.admitted).tobytes()
        given = (offered, ahead, keeper.reader, shelf.appraisal, shelf.taste, shelf.candidates)
        picks = await around.world.blocking(
            partial(self._upcoming.of, picking, given=given), abandon_on_cancel=True
        )
        voice = self.voice
        return [pick for pick in picks if not voice.wrote(pick[0].copy)]

    async def _drain(self, waiting: Sequence[Pick]) -> None:
        if not waiting:
            return
        with self._around.work.track() as report:
            report(Progress("expression", _WRITING))
            async with trio.open_nursery() as nursery:
                size = self.shift.batch_size(CALL)
                for start in range(0, min(len(waiting), CALLS_AT_ONCE * size), size):
                    nursery.start_soon(self._write, waiting[start : start + size])

    async def _write(self, batch: Sequence[Pick]) -> None:
        with self.shift.timing_a_batch():
            drafts = await write(self._models, batch, self.voice)
        try:
            if drafts.copies:
                await self._around.database.write(partial(pool.keep_copies, copies=drafts.copies))
                await self._keeper.restock()
        except Refusal as refusal:
            self.shift.rest(refusal.text)
        else:
            if drafts.failure:
                self.shift.failed(drafts.failure)
            else:
                self.shift.succeeded()
