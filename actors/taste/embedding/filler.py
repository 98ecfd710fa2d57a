"""Fills the cache from one model, for as long as the settings choose it."""

import logging
import math
from collections.abc import Callable, Sequence

import trio

from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.taste.embedding.backlog import Backlog, WorkingSet
from actors.taste.embedding.cache import VectorCache
from actors.taste.embedding.errands import Errand, Errands, Made
from actors.taste.embedding.meanings import Floats, Meanings
from actors.taste.embedding.model import UNSTEADY_WIDTH, Model
from actors.taste.embedding.state import CATCHING_UP, READY, EmbeddingState, downloading, refused
from storage.vectors import Space
from storage.wording import Cause, Refusal, Text
from supervision.latest import Latest, Tally
from supervision.mailbox import Reply

log = logging.getLogger(__name__)

REST_AFTER_S = 15.0
FIRST_RETRY_S = 30.0
LONGEST_RETRY_S = HOUR_S
# A long backlog is announced after this many vectors, then after four times as many, and at its end.
FIRST_ANNOUNCEMENT = 256
# A shorter one is over in a few seconds, and needs no progress line.
LONG_BACKLOG = 200
# Each change of width starts the work again, so a server that keeps changing is not followed.
STEADY_WIDTH_S = HOUR_S

CHANGED = Refusal(
    Text("语义模型刚刚换了，请再试一次。", "The embedding model has just changed. Try again."), Cause.CONFLICT
)


class Filler:
    def __init__(
        self,
        around: Surroundings,
        model: Model,
        space: Space,
        state: Latest[EmbeddingState],
        revision: Tally,
    ) -> None:
        self._around = around
        self._model = model
        self._state = state
        self._revision = revision
        self._backlog = Backlog()
        self._errands = Errands()
        # Why an errand would not be seen to soon, while that is so.
        self._failure: Refusal | None = None
        self._downloading: Refusal | None = None
        self._backing_off = trio.CancelScope()
        self._wake = trio.Event()
        self._width_changed_at = -math.inf
        self._retry_s = FIRST_RETRY_S
        self._stored = self._announced = 0
        self._may_hold_others = False
        self._move_to(space)

    async def look_up(self, texts: Sequence[str], waiter: Reply[None] | None) -> Meanings:
        """What is cached. The rest is put in hand, and the waiter is told once there is no more to wait for."""
        meanings = await self._cache.look_up(texts)
        wanted = self._working_set.admit(filter(str.strip, texts), trio.current_time())
        missing = [text for text in wanted if text not in meanings]
        if missing and self._around.scheduled:
            self._backlog.queue(missing, self._working_set)
        if waiter and missing and not self._state.value.delayed:
            self._backlog.hurry(missing, waiter)
        elif waiter:
            waiter(None)
        if missing:
            self._wake.set()
        return meanings

    def take(self, errand: Errand, model: str) -> None:
        self._errands.add(errand)
        if model != self._model.name:
            errand.reply.fail(Refusal(CHANGED.text, CHANGED.cause))
        elif self._failure:
            self._errands.refuse(self._failure)
        elif self._downloading:
            self._errands.refuse(self._downloading, urgent_only=True)
        self._wake.set()

    def try_again(self) -> None:
        self._failure = None
        self._backing_off.cancel()

    async def run(self) -> None:
        try:
            while True:
                try:
                    await self._step()
                except Refusal as refusal:
                    await self._back_off(refusal)
        finally:
            self._backlog.release_waiters()
            self._errands.refuse(CHANGED)
            with trio.CancelScope(shield=True):
                await self._model.rest()

    async def _step(self) -> None:
        self._wake = trio.Event()
        if self._backlog.next_batch():
            await self._work_through_backlog()
        elif self._stored:
            self._announce()
            self._stored = self._announced = 0
        elif errand := self._errands.next(urgent=True) or self._errands.next(urgent=False):
            await self._run_errand(errand)
        elif self._may_hold_others:
            self._may_hold_others = await self._cache.reclaim_some()
            self._recovered()
        else:
            with trio.move_on_after(REST_AFTER_S):
                await self._wake.wait()
                return
            await self._model.rest()
            await self._wake.wait()

    async def _work_through_backlog(self) -> None:
        with self._around.work.track() as report:
            done = 0
            while batch := self._backlog.next_batch():
                if errand := self._errands.next(urgent=True):
                    await self._run_errand(errand)
                made = await self._embed(batch, report)
                await self._store(batch, made)
                done += len(made)
                if (whole := done + self._backlog.length) >= LONG_BACKLOG:
                    report(Progress("embedding", CATCHING_UP, done / whole))

    async def _run_errand(self, errand: Errand) -> None:
        with self._around.work.track() as report:
            made = await self._embed(errand.texts, report)
        self._recovered()
        errand.reply(Made(self._cache.space, made))

    async def _embed(self, texts: Sequence[str], report: Callable[[Progress], None]) -> Floats:
        def show_download(fraction: float) -> None:
            self._publish(downloading(fraction))
            self._downloading = Refusal(self._state.value.detail, Cause.UNAVAILABLE)
            self._errands.refuse(self._downloading, urgent_only=True)
            report(Progress("embedding", self._state.value.detail, fraction))

        try:
            made = await self._model.embed(texts, show_download)
        finally:
            self._downloading = None
        width = made.shape[1]
        if width != self._cache.space.width:
            if self._cache.space.width:
                if trio.current_time() - self._width_changed_at < STEADY_WIDTH_S:
                    raise Refusal(UNSTEADY_WIDTH, Cause.UPSTREAM)
                self._width_changed_at = trio.current_time()
            self._move_to(Space(self._model.name, width))
        return made

    async def _store(self, batch: Sequence[str], made: Floats) -> None:
        texts = batch[: len(made)]
        await self._cache.store(texts, made)
        self._recovered()
        self._backlog.finish(texts)
        self._stored += len(texts)
        if self._stored >= max(FIRST_ANNOUNCEMENT, 4 * self._announced):
            self._announce()

    def _move_to(self, space: Space) -> None:
        self._cache = VectorCache(self._around.database, space)
        self._working_set = WorkingSet(self._cache.capacity, trio.current_time())
        # Not before the model has answered, so that a slip in the settings costs nothing.
        self._may_hold_others = bool(space.width) and self._around.scheduled

    def _announce(self) -> None:
        if self._stored > self._announced:
            self._announced = self._stored
            self._revision.advance()

    async def _back_off(self, refusal: Refusal) -> None:
        if self._retry_s == FIRST_RETRY_S:
            level = logging.INFO if refusal.cause is Cause.MISSING else logging.WARNING
            log.log(level, "embedding stopped: %s", refusal)
        self._publish(refused(refusal))
        self._announce()
        self._failure, self._backing_off = refusal, trio.CancelScope()
        self._errands.refuse(refusal)
        await self._model.rest()
        with self._backing_off:
            await trio.sleep(self._retry_s)
        self._failure = None
        self._retry_s = min(LONGEST_RETRY_S, 2 * self._retry_s)

    def _recovered(self) -> None:
        if self._retry_s > FIRST_RETRY_S:
            log.info("embedding works again")
        self._retry_s = FIRST_RETRY_S
        self._publish(READY)

    def _publish(self, state: EmbeddingState) -> None:
        self._state.publish_if_changed(state)
        if state.delayed:
            self._backlog.release_waiters()
