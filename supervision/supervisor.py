"""Start actors in order, restart them within a ration, and stop them in reverse."""

import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from enum import StrEnum
from typing import Any, TypeAlias

import trio
from attrs import Factory, define, frozen

from supervision.groups import ungrouped
from supervision.mailbox import Mailbox

log = logging.getLogger(__name__)

Started: TypeAlias = Callable[[], None]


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
    restarts: int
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
    restarts: int = 0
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

    def as_child(self, park_s: float | None = None) -> Child:
        return Child(self.name, self.run, park_s=park_s, subtree=self)

    def statistics(self) -> tuple[ActorStatistics, ...]:
        return tuple(
            ActorStatistics(
                slot.child.name,
                slot.state,
                slot.child.mailbox.depth if slot.child.mailbox else 0,
                slot.restarts,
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
            slot.failed_at.clear()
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
            if slot.scope is None and not slot.unhandled_failure:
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

    async def _plan_restart(self, slot: _Slot) -> bool:
        now = trio.current_time()
        slot.unhandled_failure = False
        slot.failed_at = [at for at in slot.failed_at if now - at < self._ration.within_s] + [now]
        if len(slot.failed_at) <= self._ration.restarts:
            slot.start_at = now + self._ration.delay_s(len(slot.failed_at))
        elif slot.child.park_s is not None:
            slot.state, slot.start_at, slot.failed_at = State.PARKED, now + slot.child.park_s, []
            if slot.child.mailbox:
                slot.child.mailbox.close()
        else:
            return False
        slot.restarts += 1
        if self._strategy is Strategy.REST_FOR_ONE:
            later = self._slots[self._slots.index(slot) + 1 :]
            await self._stop([other for other in later if other.scope is not None], State.WAITING)
        return True

    async def _stop(self, slots: Sequence[_Slot], state: State) -> None:
        with trio.CancelScope(shield=True):
            for slot in reversed(slots):
                slot.state = state
                if slot.scope is not None:
                    slot.scope.cancel()
                    await slot.ended.wait()
                if state is State.STOPPED and slot.child.mailbox:
                    slot.child.mailbox.close()


def _describe(crash: BaseException) -> str:
    while isinstance(crash, BaseExceptionGroup):
        crash = crash.exceptions[0]
    return f"{type(crash).__name__}: {crash}"
