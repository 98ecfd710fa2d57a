"""The settlement worker: one job at a time, in the order that they came. Jobs are in memory; turns are not."""

import math
from contextlib import suppress
from functools import partial
from typing import Any, assert_never

import trio
from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.dialogue import cards, jobs
from actors.dialogue.cards import Settled
from actors.dialogue.hands import Hands
from actors.dialogue.jobs import Decision, Job
from actors.dialogue.learning import Learner
from actors.dialogue.reading import Reader
from actors.dialogue.topics import PROBE_KINDS, ref_of
from actors.llm.standing import Standing
from storage import turns
from storage.claims import Claim, Kind
from storage.turns import Deed, Learning, Scope, Turn
from storage.wording import Cause, Refusal, Text
from supervision.latest import Latest, Tally, values_of, wait_for_change, wait_until
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Started

ACTION_PATIENCE_S = 1.0
# Most jobs take milliseconds, and are no reason to turn the user away.
OPENING_PATIENCE_S = 0.5
SENDING_PATIENCE_S = 120.0
SWEEP_EVERY_S = 12 * HOUR_S
# After a fault of the disk or of another actor.
RETRY_S = 60.0
# Between the turns of a backlog, so that a settings reload finds the worker idle.
BREATH_S = 0.01

BUSY = Text("我还在消化刚才的话，马上就好。", "I am still taking in what was said. One moment.")
_INTERRUPTED = Text("这一步被打断了，请再试一次。", "That was interrupted. Try again.")


@frozen
class _Queued:
    job: Job
    reply: Reply[Any]


class Settler:
    def __init__(
        self, around: Surroundings, hands: Hands, reader: Reader, models: Latest[Standing], busy: Latest[bool]
    ) -> None:
        self.mailbox = Mailbox[_Queued](64)
        self._around, self._hands, self._models, self._busy = around, hands, models, busy
        self._learner = Learner(around, hands, reader)
        self._completed = Tally()

    @property
    def is_busy(self) -> bool:
        return self._busy.value

    async def decide(self, turn_id: str, decision: Decision) -> Deed:
        """The asker waits for a sending's outcome, and the worker does not."""
        deed: Deed = await self._ask(jobs.Learn(turn_id, decision))
        with trio.move_on_after(SENDING_PATIENCE_S):
            return await self._hands.sent(turn_id, deed)
        return deed

    async def act(self, job: Job) -> Settled | Deed | None:
        """Nothing if it takes over a second. The job then stays in the queue."""
        reply = Reply[Settled | Deed]()
        if not self.mailbox.offer(_Queued(job, reply)):
            raise Refusal(BUSY, Cause.UNAVAILABLE, "dialogue_busy")
        with trio.move_on_after(ACTION_PATIENCE_S):
            return await reply.wait()
        return None

    async def open(self, topic: Claim, session: str = "", *, unasked: bool = False) -> Turn | None:
        """Never queued behind a long job: the anchor would arrive after the user had said something else."""
        with trio.move_on_after(OPENING_PATIENCE_S):
            await wait_until(lambda: not self._busy.value, self._busy)
        if self._busy.value:
            raise Refusal(BUSY, Cause.UNAVAILABLE, "dialogue_busy")
        job = jobs.OpenConfusion if topic.kind is Kind.CONFUSION else jobs.EstablishAnchor
        turn: Turn | None = await self._ask(job(ref_of(topic), session, unasked))
        return turn

    def reconcile_soon(self) -> None:
        if not self.mailbox.depth:
            self.mailbox.offer(_Queued(jobs.ReconcileCards(), Reply()))

    def notice_completed(self) -> None:
        self._completed.advance()

    async def catch_up(self) -> None:
        """Learn from every turn that is due, oldest first."""
        for turn in await self._around.database.read(partial(turns.to_learn, learning=Learning.DUE)):
            await self._ask(_job_for(turn))
            await trio.sleep(BREATH_S)

    async def run(self, started: Started) -> None:
        await self._hands.recover()
        started()
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._hands.dispatch.run)
                if self._around.scheduled:
                    nursery.start_soon(self._keep_up)
                    nursery.start_soon(self._keep_replaying)
                while True:
                    self._busy.publish_if_changed(bool(self.mailbox.depth))
                    await self._serve_next()
        finally:
            self._busy.publish_if_changed(False)

    async def _serve_next(self) -> None:
        # What is queued may all be asks whose callers have left.
        waiting = self.mailbox.take_queued(1) if self._busy.value else [await anext(self.mailbox)]
        for queued in waiting:
            self._busy.publish_if_changed(True)
            try:
                queued.reply(await self._do(queued.job))
            except Refusal as refusal:
                queued.reply.fail(refusal)
            except (ActorGone, trio.TooSlowError):
                queued.reply.fail(Refusal(_INTERRUPTED, Cause.UNAVAILABLE))
                await self._hands.recover()

    async def _do(self, job: Job) -> object:
        hands, learner = self._hands, self._learner
        match job:
            case jobs.Learn(turn_id, decision):
                return await (hands.decide(turn_id, decision) if decision else learner.learn(turn_id))
            case jobs.SettleHypothesis(ref, agrees):
                return await hands.write(partial(cards.settle_hypothesis, ref=ref, agrees=agrees))
            case jobs.SettleConfusion(ref, attribution):
                settled = await hands.write(
                    lambda pen: cards.settle_confusion(pen, hands.profile, ref, attribution)
                )
                await hands.follow_edit()
                return settled
            case jobs.DeferCard(ref):
                return await hands.write(partial(cards.defer, ref=ref))
            case jobs.DiscussCard(ref):
                return await hands.write(partial(cards.discuss, ref=ref))
            case jobs.ReconcileCards():
                await hands.write(cards.reconcile)
                return None
            case jobs.EstablishAnchor(ref, session, unasked) | jobs.OpenConfusion(ref, session, unasked):
                return await hands.write(partial(cards.open_card, ref=ref, session=session, unasked=unasked))
            case jobs.ApplyProbeReply(turn_id):
                return await learner.learn(turn_id)
            case jobs.ApplyConfusionReply(turn_id):
                return await learner.apply_confusion_reply(turn_id)
            case jobs.ReplayAttributions():
                return await learner.replay()
            case _:
                assert_never(job)

    async def _ask(self, job: Job) -> Any:
        return await self.mailbox.ask(partial(_Queued, job), math.inf)

    async def _keep_up(self) -> None:
        """From the table, so that no turn depends on a message that a crash could lose."""
        watched = (self._completed, self._models)
        while True:
            looked_at, wait_s = values_of(*watched), SWEEP_EVERY_S
            try:
                await self.catch_up()
            except (Refusal, ActorGone):
                wait_s = RETRY_S
            with trio.move_on_after(wait_s):
                await wait_for_change(*watched, since=looked_at)

    async def _keep_replaying(self) -> None:
        while True:
            with suppress(Refusal, ActorGone):
                await self._ask(jobs.ReplayAttributions())
            await trio.sleep(SWEEP_EVERY_S)


def _job_for(turn: Turn) -> Job:
    kind = turn.anchor.kind if turn.anchor else Scope.CHAT
    if kind is Scope.CONFUSION:
        return jobs.ApplyConfusionReply(turn.turn_id)
    return jobs.ApplyProbeReply(turn.turn_id) if kind in PROBE_KINDS else jobs.Learn(turn.turn_id)
