"""The daily cap. A call's worst case is committed before it is sent, and put right when it ends.

So calls in flight cannot pass the cap together, and one that is cancelled or killed stays counted.
"""

import logging
from sqlite3 import Connection

import trio
from attrs import Factory, frozen

from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Fault, Job, ModelFailure, Priority, Usage
from storage import traces, usage
from storage.local_time import local_day
from storage.settings import InstanceSettings
from storage.traces import Trace
from storage.usage import Spending
from storage.wording import Refusal, Text
from supervision.latest import Latest

log = logging.getLogger(__name__)

# One part in this many is kept from background work.
DIALOGUE_SHARE = 5
# No real call fits in less.
SMALLEST_CALL_TOKENS = 200

_SPENT = Text(
    "今天的模型额度（{cap} token）已不够用，现在以本地模式继续，明天自动恢复。想多用一些，可调大 llm.daily_tokens。",
    "Today's model budget of {cap} tokens has run out, so OpenBiliClaw carries on in local mode until tomorrow. "
    "To allow more, raise llm.daily_tokens.",
)


@frozen
class Day:
    name: str = ""
    tokens: int = 0
    # The size of each job's last call, if that was refused.
    refused_tokens: dict[Job, int] = Factory(dict)


@frozen
class Reservation:
    day: str
    trace_id: int
    trace: Trace


def allowance(cap: int, priority: Priority) -> int:
    return cap - cap // DIALOGUE_SHARE if priority.is_background else cap


def priced(used: Usage, prices: InstanceSettings) -> Spending:
    cached_price = prices.input_price if prices.cached_price is None else prices.cached_price
    cost = (
        (used.input_tokens - used.cached_tokens) * prices.input_price
        + used.cached_tokens * cached_price
        + used.output_tokens * prices.output_price
    )
    return Spending(1, used.input_tokens, used.cached_tokens, used.output_tokens, cost / 1e6)


class Budget:
    def __init__(self, around: Surroundings) -> None:
        # A copy for `has_room`. Only the table decides what may be spent.
        self.day = Latest(Day())
        self._around = around

    @property
    def spent_out(self) -> Text:
        return _SPENT.fill(cap=f"{self._cap:,}")

    def has_room(self, job: Job) -> bool:
        """Whether the job's next background call is likely to fit."""
        today = self._today
        wanted = today.refused_tokens.get(job, SMALLEST_CALL_TOKENS)
        return today.tokens + wanted <= allowance(self._cap, Priority.MAINTENANCE)

    async def load(self) -> None:
        day = self._today.name
        self._note(day, await self._around.database.read(lambda db: usage.tokens_on(db, day)))

    async def reserve(self, trace: Trace, priority: Priority) -> Reservation:
        """Counts the trace's spending and keeps the trace, or raises `Fault.BUDGET`."""
        day, wanted = local_day(trace.at_s), trace.spending.tokens

        def reserve(db: Connection) -> tuple[int, int | None]:
            spent = usage.tokens_on(db, day)
            if spent + wanted > allowance(self._cap, priority):
                return spent, None
            usage.add(db, day, trace.job, trace.instance, trace.spending)
            return spent + wanted, traces.add(db, trace)

        try:
            spent, trace_id = await self._around.database.write(reserve, urgent=not priority.is_background)
        except Refusal as refusal:
            # What cannot be counted is not spent.
            raise ModelFailure(Fault.BUDGET, refusal.text) from refusal
        refused = {job: tokens for job, tokens in self._today.refused_tokens.items() if job != trace.job}
        if trace_id is None:
            self._note(day, spent, refused | {Job(trace.job): wanted})
            raise ModelFailure(Fault.BUDGET, self.spent_out)
        self._note(day, spent, refused)
        return Reservation(day, trace_id, trace)

    async def settle(self, reservation: Reservation, ended: Trace, priority: Priority) -> None:
        def settle(db: Connection) -> int:
            usage.add(
                db, reservation.day, ended.job, ended.instance, ended.spending - reservation.trace.spending
            )
            traces.replace(db, reservation.trace_id, ended)
            return usage.tokens_on(db, reservation.day)

        try:
            with trio.CancelScope(shield=True):
                spent = await self._around.database.write(settle, urgent=not priority.is_background)
        except Refusal as refusal:
            log.warning("A model call stays counted at its worst case: %s", refusal)
        else:
            self._note(reservation.day, spent)

    @property
    def _cap(self) -> int:
        return self._around.settings.value.llm.daily_tokens

    @property
    def _today(self) -> Day:
        name = local_day(self._around.world.now())
        return self.day.value if self.day.value.name == name else Day(name)

    def _note(self, day: str, tokens: int, refused: dict[Job, int] | None = None) -> None:
        today = self._today
        if day == today.name:
            self.day.publish(Day(day, tokens, today.refused_tokens if refused is None else refused))
