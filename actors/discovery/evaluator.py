"""Has a model judge the best of the pool's new candidates: one coordinator, and workers that do the waiting."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import TypeAlias, assert_never

import trio
from attrs import frozen

from actors.contracts.news import PoolRestocked, Progress
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.discovery.judging import Judgement, judge
from actors.llm.calls import Job
from actors.llm.models import Models
from actors.llm.shift import Shift
from actors.pool.admission import still_to_judge
from actors.pool.keeper import PoolKeeper
from actors.pool.picking import Pick, Reader, front_runners, pick
from actors.pool.shelf import Shelf
from actors.soul.profiler import Profiler
from storage import judged
from storage.settings import PoolSettings
from storage.wording import Refusal, Text
from supervision.latest import values_of, wait_for_change
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

WORKERS = 3
BATCH = 30
BACKSTOP_S = 60.0
LEASE_S = 20 * 60.0
# A full pool still has its best few judged, so that a new interest gets in. Fewer are not worth a call.
CONTENDERS = 20
FEWEST_CONTENDERS = 3
# A model that fails nearly everything could spend the day's budget on an empty pool. These bound a day's fails.
FAILS_PER_PLACE = 2
FAILS_PER_CARD_SERVED = 3

_JUDGING = Text("模型正在挑选内容…", "Your model is going through what was found…")
_FAILS_TOO_MANY = Text("模型几乎否决了所有候选内容。", "The model is turning down nearly everything.")


@frozen
class _Lease:
    token: str
    batch: Sequence[Pick]


@frozen
class _Finished:
    token: str
    judgement: Judgement
    reply: Reply[None]


@frozen
class _CatchUp:
    limit: float
    reply: Reply[None]


@frozen
class _Look:
    pass


_Message: TypeAlias = _Finished | _CatchUp | _Look


class Evaluator:
    def __init__(self, around: Surroundings, models: Models, profiler: Profiler, keeper: PoolKeeper) -> None:
        self.mailbox = Mailbox[_Message](16)
        self.shift = Shift(around, models, Job.EVALUATION)
        self.around, self.models, self.profiler, self.keeper = around, models, profiler, keeper

    async def catch_up(self, limit: float = math.inf) -> None:
        """Returns once nothing is left to judge. With no daemon, this is what starts the work, and limits it."""
        await self.mailbox.ask(partial(_CatchUp, limit), math.inf)

    async def run(self, started: Started) -> None:
        try:
            await _Coordinator(self).run(started)
        finally:
            self.keeper.judging.publish(False)


class _Coordinator:
    """One run of the evaluator. Its leases end with it, and so do the workers that hold them."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._around, self._keeper, self._shift = evaluator.around, evaluator.keeper, evaluator.shift
        self._to_workers, self._for_workers = trio.open_memory_channel[_Lease](WORKERS)
        self._leases: dict[str, _Lease] = {}
        self._allowance = math.inf if evaluator.around.scheduled else 0
        self._waiting: list[Reply[None]] = []
        # Until a model has given one good answer, only one batch at a time is risked on it.
        self._proven = False
        # What the last look that found nothing to judge went by.
        self._barren: tuple[object, ...] = ()

    async def run(self, started: Started) -> None:
        self._shift.look()
        self._tell_keeper()
        if self._evaluator.models.standing.value.configured:
            # An earlier run may have died between committing scores and telling the keeper.
            await self._keeper.restock()
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._shift.watch)
            nursery.start_soon(self._watch)
            for _ in range(WORKERS):
                nursery.start_soon(self._work)
            async for message in self._evaluator.mailbox:
                match message:
                    case _Finished(token, judgement, reply):
                        await self._settle(token, judgement)
                        reply(None)
                    case _CatchUp(limit, reply):
                        self._allowance = max(self._allowance, limit)
                        self._waiting.append(reply)
                    case _Look():
                        pass
                    case _:
                        assert_never(message)
                await self._lease_out()
                self._tell_keeper()
                if not self._leases:
                    self._release_waiting()

    @property
    def _is_judging(self) -> bool:
        """With nothing known about the user, there is nothing to judge against."""
        return self._shift.on.value and bool(self._evaluator.profiler.profile.value.signals)

    def _tell_keeper(self) -> None:
        self._keeper.judging.publish_if_changed(self._is_judging)

    def _release_waiting(self) -> None:
        while self._waiting:
            self._waiting.pop()(None)
        if not self._around.scheduled:
            self._allowance = 0

    async def _watch(self) -> None:
        on = self._shift.on
        while True:
            watched = (on, self._keeper.stock, self._evaluator.profiler.profile) if on.value else (on,)
            looked_at = values_of(*watched)
            self._evaluator.mailbox.offer(_Look())
            with trio.move_on_after(BACKSTOP_S if on.value else math.inf):
                await wait_for_change(*watched, since=looked_at)

    async def _work(self) -> None:
        evaluator = self._evaluator
        async for lease in self._for_workers:
            judgement = Judgement()
            with (
                trio.move_on_after(LEASE_S),
                self._shift.timing_a_batch(),
                self._around.work.track() as report,
            ):
                self._report(report)
                profile = evaluator.profiler.profile.value
                judgement = await judge(self._around, evaluator.models, lease.batch, profile)
            await evaluator.mailbox.ask(partial(_Finished, lease.token, judgement), math.inf)

    def _report(self, report: Callable[[Progress], None]) -> None:
        filled = self._keeper.stock.value.good / self._around.settings.value.pool.target
        report(Progress("evaluation", _JUDGING, min(filled, 1.0)))

    async def _lease_out(self) -> None:
        while self._is_judging and self._allowance and len(self._leases) < (WORKERS if self._proven else 1):
            if not (batch := await self._next_batch()):
                return
            if await self._around.database.read(self._fails_too_many):
                self._shift.rest(_FAILS_TOO_MANY)
                return
            lease = _Lease(self._around.world.new_id(), batch)
            self._leases[lease.token] = lease
            self._allowance -= len(batch)
            self._to_workers.send_nowait(lease)

    async def _next_batch(self) -> list[Pick]:
        around, chosen = self._around, self._around.settings.value.pool
        leased = [candidate.item.key for lease in self._leases.values() for candidate, _ in lease.batch]
        whole = self._keeper.shelf.value
        most = int(min(self._shift.batch_size(BATCH), self._allowance))
        if (grounds := (whole, around.shares, leased, most, chosen)) == self._barren:
            return []
        choosing = partial(next_batch, whole.from_sources(around.shares), leased, most, chosen)
        batch = await around.world.blocking(choosing, abandon_on_cancel=True)
        self._barren = () if batch else grounds
        return batch

    def _fails_too_many(self, db: Connection) -> bool:
        failed, served = judged.failed_and_served_since(db, self._around.world.now() - DAY_S)
        places = max(self._around.settings.value.pool.target, BATCH)
        return failed >= FAILS_PER_PLACE * places + FAILS_PER_CARD_SERVED * served

    async def _settle(self, token: str, judgement: Judgement) -> None:
        """The lease is held until the shelf shows the scores, so that nobody is given the batch again."""
        scores, withheld, now_s = judgement.scores, judgement.withheld, self._around.world.now()
        try:
            if scores or withheld:
                await self._around.database.write(lambda db: judged.record(db, scores, withheld, now_s))
                before = self._keeper.stock.value.available
                await self._keeper.restock()
                admitted = max(0, self._keeper.stock.value.available - before)
                self._around.news.publish(PoolRestocked(len(scores), admitted))
        except Refusal as refusal:
            self._shift.rest(refusal.text)
        else:
            if scores:
                self._shift.succeeded()
            if judgement.failure:
                self._shift.failed(judgement.failure)
        self._proven = bool(scores) and not judgement.failure
        del self._leases[token]


def next_batch(shelf: Shelf, leased: Sequence[str], most: int, chosen: PoolSettings) -> list[Pick]:
    """What would be served first of the candidates that nobody has judged, if any more are needed."""
    unjudged = shelf.only(~shelf.judged).without(leased)
    if not still_to_judge(chosen.target, int((shelf.live & shelf.judged).sum()), len(leased)):
        unjudged = unjudged.only(front_runners(shelf, CONTENDERS, chosen.adventure))
        if unjudged.live.sum() < FEWEST_CONTENDERS:
            return []
    return pick(unjudged, most, Reader(adventure=chosen.adventure))
