"""Start actors in order, restart them within a ration, and stop them in reverse."""

import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from enum import StrEnum
from typing import Any, TypeAlias

import trio
from attrs import Factory, define, frozen

from supervision.groups import ungrouped
from supervision.mailbox import ActorGone, Mailbox

log = logging.getLogger(__name__)

Started: TypeAlias = Callable[[], None]

# Those who were asking an actor when it was restarted on request may fall with it. For this long, that is no crash.
KNOCK_ON_S = 15.0


class GaveUp(Exception):
    """A child used up its restarts, so its supervisor failed in turn."""


class Strategy(StrEnum):
    ONE_FOR_ONE = "one_for_one"
    REST_FOR_ONE = "rest_for_one"


class State(StrEnum):
    WAITING = "waiting"
    STARTING = "starting"
    RUNNING = "running"
    PARKED = "parked"
    STOPPED = "stopped"


@frozen
class Ration:
    """How often each child may be restarted, and how long to wait first."""

    restarts: int = 5
    within_s: float = 60.0
    first_delay_s: float = 0.1
    longest_delay_s: float = 10.0

    def delay_s(self, recent_failures: int) -> float:
        return min(self.longest_delay_s, self.first_delay_s * 2.0 ** (recent_failures - 1))


@frozen
class Child:
    """An actor: `run` calls its argument once ready, then runs until cancelled."""

    name: str
    run: Callable[[Started], Awaitable[object]]
    mailbox: Mailbox[Any] | None = None
    # Once its ration is spent, rest this long and try afresh instead of failing the supervisor.
    park_s: float | None = None
    subtree: "Supervisor | None" = None


@frozen
class ActorStatistics:
    name: str
    state: State
    queue_depth: int
    # 0 with no mailbox.
    queue_capacity: int
    # After a failure. Those on request are counted apart.
    restarts: int
    requested_restarts: int
    # Those that still count against its ration.
    recent_failures: int
    # While it is parked or backing off.
    starts_in_s: float
    last_error: str
    children: "tuple[ActorStatistics, ...]"


@define(eq=False)
class _Slot:
    child: Child
    state: State = State.STOPPED
    start_at: float = -math.inf
    scope: trio.CancelScope | None = None
    ended: trio.Event = Factory(trio.Event)
    unhandled_failure: bool = False
    failed_at: list[float] = Factory(list)
    # Set while a restart that is no fault of the child's waits to be planned.
    blameless_start_at: float | None = None
    restarts: int = 0
    requested_restarts: int = 0
    last_error: str = ""


class Supervisor:
    def __init__(
        self,
        name: str,
        children: Sequence[Child],
        strategy: Strategy = Strategy.ONE_FOR_ONE,
        ration: Ration = Ration(),
    ) -> None:
        self.name = name
        self._slots = [_Slot(child) for child in children]
        self._strategy = strategy
        self._ration = ration
        self._changed = trio.Event()
        self._knock_ons_until = -math.inf

    def as_child(self, park_s: float | None = None) -> Child:
        return Child(self.name, self.run, park_s=park_s, subtree=self)

    def add(self, child: Child) -> None:
        """It starts at once if this supervisor is running, and else along with the rest."""
        assert self._strategy is Strategy.ONE_FOR_ONE, "nothing may depend on a child that comes and goes"
        self._slots = [*self._slots, _Slot(child, State.WAITING if self._is_up else State.STOPPED)]
        self._changed.set()

    async def remove(self, name: str) -> None:
        """Stop a child of its own for good, and fail whatever was asked of it. This cannot be cancelled."""
        leaving = [slot for slot in self._slots if slot.child.name == name]
        self._slots = [slot for slot in self._slots if slot not in leaving]
        self._changed.set()
        await self._stop(leaving, State.STOPPED)

    def statistics(self) -> tuple[ActorStatistics, ...]:
        now = trio.current_time()
        return tuple(
            ActorStatistics(
                slot.child.name,
                slot.state,
                slot.child.mailbox.depth if slot.child.mailbox else 0,
                slot.child.mailbox.capacity if slot.child.mailbox else 0,
                slot.restarts,
                slot.requested_restarts,
                len(self._recent_failures(slot)),
                max(slot.start_at - now, 0.0) if slot.state in (State.WAITING, State.PARKED) else 0.0,
                slot.last_error,
                slot.child.subtree.statistics() if slot.child.subtree else (),
            )
            for slot in self._slots
        )

    def kill(self, name: str) -> bool:
        """End a live actor anywhere below, as if it had crashed. False if there is none by that name."""
        for slot in self._slots:
            if slot.child.name == name and slot.scope is not None:
                slot.scope.cancel()
                return True
            if slot.child.subtree and slot.child.subtree.kill(name):
                return True
        return False

    def restart(self, name: str) -> bool:
        """Have an actor anywhere below start afresh now, with a full ration. False if there is none by that name.

        A supervisor restarts its children. An actor whose supervisor is down is revived with it.
        """
        if not self._ask_to_restart(name):
            return False
        for supervisor in self._family():
            supervisor._knock_ons_until = trio.current_time() + KNOCK_ON_S
        return True

    def _family(self) -> "Iterator[Supervisor]":
        yield self
        for slot in self._slots:
            yield from slot.child.subtree._family() if slot.child.subtree else ()

    def _has(self, name: str) -> bool:
        return any(slot.child.name == name for one in self._family() for slot in one._slots)

    @property
    def _is_up(self) -> bool:
        return all(slot.state is not State.STOPPED for slot in self._slots)

    def _ask_to_restart(self, name: str) -> bool:
        for slot in self._slots:
            below = slot.child.subtree
            if slot.child.name == name or (below and not below._is_up and below._has(name)):
                slot.requested_restarts += 1
                self._mark_for_restart(slot)
                return True
            if below and below._ask_to_restart(name):
                return True
        return False

    def _mark_for_restart(self, slot: _Slot) -> None:
        slot.failed_at.clear()
        below = slot.child.subtree
        if below and below._is_up:
            # Stopping the supervisor itself would close its mailboxes, and drop what is queued.
            for lower in below._slots:
                below._mark_for_restart(lower)
            return
        slot.blameless_start_at = -math.inf
        if self._strategy is Strategy.REST_FOR_ONE:
            # It cannot start before these.
            for earlier in self._slots[: self._slots.index(slot)]:
                earlier.start_at = -math.inf
        self._changed.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run as the root for the length of this block. Giving up, or the block's own error, is raised bare."""
        with ungrouped():
            async with trio.open_nursery() as nursery:
                started = trio.Event()
                nursery.start_soon(self.run, started.set)
                await started.wait()
                yield
                nursery.cancel_scope.cancel()

    async def run(self, started: Started) -> None:
        for slot in self._slots:
            slot.state, slot.start_at, slot.unhandled_failure = State.WAITING, -math.inf, False
            slot.failed_at, slot.blameless_start_at = [], None
            if slot.child.mailbox:
                slot.child.mailbox.open()
        async with trio.open_nursery() as nursery:
            try:
                culprit = await self._supervise(nursery, started)
            finally:
                await self._stop(self._slots, State.STOPPED)
        raise GaveUp(f"{culprit.child.name}: {culprit.last_error}")

    async def _supervise(self, nursery: trio.Nursery, started: Started) -> _Slot:
        """Keep the children running. Returns the one that cannot be kept."""
        in_order = True
        while True:
            self._changed = trio.Event()
            for slot in self._slots:
                if slot.unhandled_failure and not await self._plan_restart(slot):
                    return slot
                if slot.blameless_start_at is not None:
                    await self._plan_blameless_restart(slot, slot.blameless_start_at)
            next_start = self._start_due(nursery, in_order or self._strategy is Strategy.REST_FOR_ONE)
            if in_order and all(slot.state in (State.RUNNING, State.PARKED) for slot in self._slots):
                in_order = False
                started()
            with trio.move_on_at(next_start):
                await self._changed.wait()

    def _start_due(self, nursery: trio.Nursery, in_order: bool) -> float:
        """Launch every child whose time has come, and return when the next is due."""
        next_start = math.inf
        for slot in self._slots:
            if slot.scope is None and not slot.unhandled_failure and slot.blameless_start_at is None:
                if slot.start_at <= trio.current_time():
                    # Shielded, so that a stop reaches children one at a time and in reverse.
                    slot.scope = trio.CancelScope(shield=True)
                    slot.state, slot.ended = State.STARTING, trio.Event()
                    nursery.start_soon(self._run_child, slot, slot.scope, name=slot.child.name)
                else:
                    next_start = min(next_start, slot.start_at)
            if in_order and slot.state not in (State.RUNNING, State.PARKED):
                break
        return next_start

    async def _run_child(self, slot: _Slot, scope: trio.CancelScope) -> None:
        def started() -> None:
            if slot.state is State.STARTING:
                slot.state = State.RUNNING
                self._changed.set()

        mailbox, error = slot.child.mailbox, "interrupted"
        if mailbox:
            mailbox.open()
        try:
            with scope:
                await slot.child.run(started)
            error = "killed" if scope.cancelled_caught else "ended by itself"
        except Exception as crash:  # The one crash boundary: any bug becomes a restart.
            if trio.current_time() < self._knock_ons_until and _is_only_a_lost_ask(crash):
                self._excuse(slot)
            else:
                log.exception("%s crashed", slot.child.name)
                error = _describe(crash)
        finally:
            if mailbox:
                mailbox.fail_in_hand()
            if slot.state in (State.STARTING, State.RUNNING):
                slot.state, slot.last_error, slot.unhandled_failure = State.WAITING, error, True
            slot.scope = None
            slot.ended.set()
            self._changed.set()

    def _excuse(self, slot: _Slot) -> None:
        if slot.state in (State.STARTING, State.RUNNING):
            slot.state = State.WAITING
            slot.blameless_start_at = trio.current_time() + self._ration.first_delay_s

    def _recent_failures(self, slot: _Slot) -> list[float]:
        return [at for at in slot.failed_at if trio.current_time() - at < self._ration.within_s]

    async def _plan_restart(self, slot: _Slot) -> bool:
        now = trio.current_time()
        slot.unhandled_failure = False
        slot.failed_at = [*self._recent_failures(slot), now]
        if len(slot.failed_at) <= self._ration.restarts:
            slot.start_at = now + self._ration.delay_s(len(slot.failed_at))
        elif slot.child.park_s is not None:
            slot.state, slot.start_at, slot.failed_at = State.PARKED, now + slot.child.park_s, []
            if slot.child.mailbox:
                slot.child.mailbox.close()
        else:
            return False
        slot.restarts += 1
        await self._stop_dependants(slot)
        return True

    async def _plan_blameless_restart(self, slot: _Slot, start_at: float) -> None:
        slot.blameless_start_at = None
        await self._stop_dependants(slot)
        slot.state, slot.start_at = State.WAITING, start_at
        # Not waited for: one that is slow to stop must not keep its siblings from being looked after.
        if slot.scope is not None:
            slot.scope.cancel()

    async def _stop_dependants(self, slot: _Slot) -> None:
        if self._strategy is Strategy.REST_FOR_ONE:
            later = self._slots[self._slots.index(slot) + 1 :]
            await self._stop([other for other in later if other.scope is not None], State.WAITING)

    async def _stop(self, slots: Sequence[_Slot], state: State) -> None:
        with trio.CancelScope(shield=True):
            for slot in reversed(slots):
                slot.state = state
                if slot.scope is not None:
                    slot.scope.cancel()
                    await slot.ended.wait()
                if state is State.STOPPED and slot.child.mailbox:
                    slot.child.mailbox.close()


def _is_only_a_lost_ask(crash: Exception) -> bool:
    return ExceptionGroup("", [crash]).split(ActorGone)[1] is None


def _describe(crash: BaseException) -> str:
    while isinstance(crash, BaseExceptionGroup):
        crash = crash.exceptions[0]
    return f"{type(crash).__name__}: {crash}"
