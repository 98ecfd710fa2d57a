"""Each rule of the gate holds under random traffic, and its check notices a gate that breaks it."""

from contextlib import asynccontextmanager, suppress
from functools import partial, wraps

import pytest
import trio
from attrs import Factory, define, frozen
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from actors.llm import gate as gates
from actors.llm.calls import Fault, ModelFailure, Priority
from actors.llm.gate import Gate
from storage.wording import Text
from supervision.latest import Latest
from supervision.mailbox import ActorGone
from supervision.supervisor import Child, Ration, Supervisor
from tests.virtual_time import run_virtually

DIALOGUE, CORRECTION, SET_UP, EXPRESSION, EVALUATION, SUPPLY, MAINTENANCE = Priority
REFILL = (EXPRESSION, EVALUATION, SUPPLY)
BACKGROUND = (SET_UP, *REFILL, MAINTENANCE)

arrivals = st.tuples(st.just("arrive"), st.sampled_from(Priority), st.integers(1, 4))
endings = st.tuples(st.sampled_from(["finish", "fail", "crash", "cancel"]), st.integers(0, 20))
upsets = st.sampled_from([("flip_pool",), ("flip_pool",), ("pass_a_tick",), ("pass_a_tick",), ("kill_gate",)])
# The steps of one burst race each other. Between bursts, everything comes to rest.
traffic = st.lists(st.lists(arrivals | endings | upsets, min_size=1, max_size=3), min_size=6, max_size=20)


@define(eq=False)
class Caller:
    priority: Priority
    scope: trio.CancelScope = Factory(trio.CancelScope)
    told_to_end: trio.Event = Factory(trio.Event)
    error: Exception | None = None


@frozen
class Moment:
    """How things stood after a burst. The lists hold priorities."""

    running: list
    waiting: list
    admitted: list
    # Those who waited through the whole burst.
    passed_over: list
    # Who was running just after each admission.
    peaks: list
    pool_is_empty: bool
    pool_stayed_empty: bool


class Crowd:
    def __init__(self, gate, pool_empty, supervisor, nursery):
        self.gate, self.pool_empty, self.supervisor, self.nursery = gate, pool_empty, supervisor, nursery
        self.waiting, self.running = [], []

    async def burst(self, steps):
        self.admitted, self.peaks = [], []
        waited, was_empty = list(self.waiting), self.pool_empty.value
        for name, *arguments in steps:
            await getattr(self, name)(*arguments)
        await trio.sleep(60)
        return Moment(
            priorities(self.running),
            priorities(self.waiting),
            self.admitted,
            priorities(caller for caller in waited if caller in self.waiting),
            self.peaks,
            self.pool_empty.value,
            was_empty and ("flip_pool",) not in steps,
        )

    async def arrive(self, priority, count):
        for _ in range(count):
            self.nursery.start_soon(self._call, Caller(priority))

    async def finish(self, which, error=None):
        if self.running:
            caller = self.running[which % len(self.running)]
            caller.error = error
            caller.told_to_end.set()

    async def fail(self, which):
        await self.finish(which, ModelFailure(Fault.BUSY, Text("忙", "busy")))

    async def crash(self, which):
        await self.finish(which, ZeroDivisionError())

    async def cancel(self, which):
        if callers := self.running + self.waiting:
            callers[which % len(callers)].scope.cancel()

    async def cancel_all(self):
        for caller in self.running + self.waiting:
            caller.scope.cancel()

    async def flip_pool(self):
        self.pool_empty.publish(not self.pool_empty.value)

    async def pass_a_tick(self):
        await trio.lowlevel.checkpoint()

    async def kill_gate(self):
        self.supervisor.kill("gate")

    async def _call(self, caller):
        self.waiting.append(caller)
        with caller.scope, suppress(ModelFailure, ZeroDivisionError, ActorGone):
            async with self.gate.slot(caller.priority):
                self.waiting.remove(caller)
                self.running.append(caller)
                self.admitted.append(caller.priority)
                self.peaks.append(priorities(self.running))
                try:
                    await caller.told_to_end.wait()
                finally:
                    # Closing a connection takes a moment.
                    with trio.CancelScope(shield=True):
                        await trio.sleep(1)
                    self.running.remove(caller)
                if caller.error:
                    raise caller.error
        if caller in self.waiting:
            self.waiting.remove(caller)


def priorities(callers):
    return [caller.priority for caller in callers]


def count(among, *kinds):
    return sum(priority in kinds for priority in among)


async def live(make_gate, bursts):
    pool_empty = Latest(False)
    gate = make_gate(pool_empty)
    supervisor = Supervisor("core", [Child("gate", gate.run)], ration=Ration(restarts=1000))
    async with supervisor.running(), trio.open_nursery() as nursery:
        crowd = Crowd(gate, pool_empty, supervisor, nursery)
        moments = [await crowd.burst(steps) for steps in bursts]
        await crowd.burst([("cancel_all",)])
        moments.append(await crowd.burst([("arrive", SUPPLY, 3), ("arrive", CORRECTION, 1)]))
        nursery.cancel_scope.cancel()
    return moments


def at_every_moment(holds):
    return wraps(holds)(lambda moments: all(map(holds, moments)))


def has_background_room(now):
    return len(now.running) < 4 and count(now.running, *BACKGROUND) < 3


def overtook(now, first, later):
    return first in now.passed_over and count(now.admitted, *later) > 0


@at_every_moment
def at_most_four_in_flight(now):
    return all(len(peak) <= 4 for peak in now.peaks)


@at_every_moment
def at_most_three_in_the_background(now):
    return all(count(peak, *BACKGROUND) <= 3 for peak in now.peaks)


@at_every_moment
def dialogue_never_queues_behind_background(now):
    only_behind_its_kind = len(now.running) >= 4 and count(now.running, DIALOGUE, CORRECTION) > 0
    return (DIALOGUE not in now.waiting or only_behind_its_kind) and not overtook(now, DIALOGUE, BACKGROUND)


@at_every_moment
def refill_goes_in_order(now):
    return not overtook(now, EXPRESSION, [EVALUATION, SUPPLY]) and not overtook(now, EVALUATION, [SUPPLY])


@at_every_moment
def waiting_refill_is_sure_of_two(now):
    """Short only of what set-up and the user's own calls hold."""
    ahead = count(now.running, SET_UP) + max(0, count(now.running, DIALOGUE, CORRECTION) - 1)
    is_overtaken = any(overtook(now, refill, [MAINTENANCE]) for refill in REFILL)
    return not count(now.waiting, *REFILL) or (count(now.running, *REFILL) >= 2 - ahead and not is_overtaken)


@at_every_moment
def refill_may_borrow_all_three(now):
    return not (count(now.waiting, *REFILL) and has_background_room(now))


@at_every_moment
def maintenance_gets_at_most_one_while_refill_waits(now):
    return not count(now.waiting, *REFILL) or count(now.running, MAINTENANCE) <= 1


@at_every_moment
def maintenance_is_parked_while_the_pool_is_empty(now):
    return not (now.pool_stayed_empty and MAINTENANCE in now.admitted)


@at_every_moment
def maintenance_resumes_with_the_pool(now):
    could_run = has_background_room(now) and not now.pool_is_empty and MAINTENANCE not in now.running
    return not (MAINTENANCE in now.waiting and could_run)


@at_every_moment
def set_up_goes_first(now):
    return not overtook(now, SET_UP, [*REFILL, MAINTENANCE])


@at_every_moment
def set_up_is_never_parked(now):
    return not (SET_UP in now.waiting and has_background_room(now))


@at_every_moment
def corrections_go_one_at_a_time(now):
    return all(count(peak, CORRECTION) <= 1 for peak in now.peaks)


@at_every_moment
def corrections_skip_background_admission(now):
    return CORRECTION not in now.waiting or CORRECTION in now.running or len(now.running) >= 4


def no_slot_leaks(moments):
    return len(moments[-1].running) == 4


def with_limit(name, limit):
    def make(pool_empty, patch):
        patch.setattr(gates, name, limit)
        return Gate(pool_empty)

    return make


def serving_last(priority):
    def make(pool_empty, patch):
        gate = Gate(pool_empty)
        gate._lanes[priority] = gate._lanes.pop(priority)
        return gate

    return make


def parking(*parked):
    def make(pool_empty, patch):
        patch.setattr(Gate, "_parks", lambda gate, priority: priority in parked and pool_empty.value)
        return Gate(pool_empty)

    return make


def with_background_permit_for(priority):
    def make(pool_empty, patch):
        gate = Gate(pool_empty)
        gate._lanes[priority].needs += gate._lanes[SUPPLY].needs
        return gate

    return make


def holding_refill_to_two(pool_empty, patch):
    gate, two = Gate(pool_empty), gates._Permits(2)
    for priority in REFILL:
        gate._lanes[priority].needs += (two,)
    return gate


def deaf_to_the_pool(pool_empty, patch):
    patch.setattr(Gate, "_parks", lambda gate, priority: priority is MAINTENANCE and pool_empty.value)
    return Gate(Latest(False))


def waving_corrections_through(pool_empty, patch):
    gate, alone = Gate(pool_empty), trio.Lock()
    patch.setattr(gate, "slot", lambda kind: alone if kind is CORRECTION else Gate.slot(gate, kind))
    return gate


def leaking_on(error):
    @asynccontextmanager
    async def slot(gate, priority):
        async with Gate.slot(gate, priority):
            try:
                yield
            except error:
                for need in gate._lanes[priority].needs:
                    need.give_back = lambda: None
                raise

    def make(pool_empty, patch):
        gate = Gate(pool_empty)
        gate.slot = partial(slot, gate)
        return gate

    return make


def abandoning_its_calls_when_killed(pool_empty, patch):
    async def lend(gate, lane):
        await lane.head.receive_nowait().handed_back.wait()

    whole = Gate._lend
    patch.setattr(Gate, "_lend", lambda gate, lane: (whole if lane.needs else lend)(gate, lane))
    return Gate(pool_empty)


BREAKS = {
    "five slots": (at_most_four_in_flight, with_limit("SLOTS", 5)),
    "corrections skip the total": (at_most_four_in_flight, waving_corrections_through),
    "a restart forgets calls": (at_most_four_in_flight, abandoning_its_calls_when_killed),
    "four permits": (at_most_three_in_the_background, with_limit("BACKGROUND_PERMITS", 4)),
    "dialogue last": (dialogue_never_queues_behind_background, serving_last(DIALOGUE)),
    "dialogue needs a permit": (
        dialogue_never_queues_behind_background,
        with_background_permit_for(DIALOGUE),
    ),
    "expression last": (refill_goes_in_order, serving_last(EXPRESSION)),
    "evaluation last": (refill_goes_in_order, serving_last(EVALUATION)),
    "maintenance crowds refill": (waiting_refill_is_sure_of_two, with_limit("MAINTENANCE_PERMITS", 2)),
    "no borrowing": (refill_may_borrow_all_three, holding_refill_to_two),
    "two maintain": (maintenance_gets_at_most_one_while_refill_waits, with_limit("MAINTENANCE_PERMITS", 2)),
    "nothing parks": (maintenance_is_parked_while_the_pool_is_empty, parking()),
    "nothing unparks": (maintenance_resumes_with_the_pool, deaf_to_the_pool),
    "set-up last": (set_up_goes_first, serving_last(SET_UP)),
    "set-up parks": (set_up_is_never_parked, parking(SET_UP, MAINTENANCE)),
    "two corrections": (corrections_go_one_at_a_time, with_limit("CORRECTION_PERMITS", 2)),
    "corrections need a permit": (
        corrections_skip_background_admission,
        with_background_permit_for(CORRECTION),
    ),
    "a failure leaks": (no_slot_leaks, leaking_on(ModelFailure)),
    "a crash leaks": (no_slot_leaks, leaking_on(ZeroDivisionError)),
    "a cancellation leaks": (no_slot_leaks, leaking_on(trio.Cancelled)),
}
RULES = dict.fromkeys(rule for rule, _ in BREAKS.values())


def check(rules, make_gate, **how):
    @settings(**how)
    @given(traffic, st.integers(0, 1000))
    def holds(bursts, seed):
        moments = run_virtually(live, make_gate, bursts, seed=seed)
        for rule in rules:
            assert rule(moments), f"broken: {rule.__name__}"

    holds()


def test_every_rule_holds_under_random_traffic():
    check(RULES, Gate, max_examples=200)


@pytest.mark.parametrize(("rule", "broken_gate"), BREAKS.values(), ids=BREAKS)
def test_each_check_fails_when_its_rule_is_broken(rule, broken_gate, monkeypatch):
    with pytest.raises(AssertionError, match=f"broken: {rule.__name__}"):
        check([rule], partial(broken_gate, patch=monkeypatch), max_examples=2000, phases=[Phase.generate])
