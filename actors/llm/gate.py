"""Who may call a model now. Nothing is pre-empted.

The total gate is four tasks in a nursery, each of which lends its slot to one caller at a time. The narrower
limits are permits in channels. A lane is a channel with no buffer, so its queue is the callers blocked on it,
and one that is cancelled has left the queue already.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import trio
from attrs import Factory, frozen

from actors.llm.calls import Priority
from supervision.latest import Latest, wait_until
from supervision.mailbox import ActorGone
from supervision.supervisor import Started

SLOTS = 4
BACKGROUND_PERMITS = 3
CORRECTION_PERMITS = 1
# Even while no refill waits: a call is never taken back, so only this makes refill sure of the other two.
MAINTENANCE_PERMITS = 1


@frozen
class Loan:
    priority: Priority
    held_for_s: float


@frozen
class Queue:
    waiting: int
    # It lets nobody through for now, even with a slot free.
    is_parked: bool


@frozen
class GateStatistics:
    # None for a slot that is free.
    slots: tuple[Loan | None, ...]
    # In the order that they are served.
    lanes: Mapping[Priority, Queue]


@frozen
class _Ticket:
    scope: trio.CancelScope = Factory(trio.CancelScope)
    handed_back: trio.Event = Factory(trio.Event)


class _Permits:
    def __init__(self, count: int) -> None:
        self._send, self._receive = trio.open_memory_channel[None](count)
        for _ in range(count):
            self.give_back()

    @property
    def any_left(self) -> bool:
        return self._receive.statistics().current_buffer_used > 0

    def take(self) -> None:
        self._receive.receive_nowait()

    def give_back(self) -> None:
        self._send.send_nowait(None)


class _Lane:
    def __init__(self, *needs: _Permits) -> None:
        self.needs = needs
        self.entrance, self.head = trio.open_memory_channel[_Ticket](0)

    @property
    def waiting(self) -> int:
        return self.head.statistics().tasks_waiting_send

    @property
    def can_move(self) -> bool:
        return self.waiting > 0 and all(need.any_left for need in self.needs)


class Gate:
    def __init__(self, pool_empty: Latest[bool]) -> None:
        background = _Permits(BACKGROUND_PERMITS)
        # In the order that they are served.
        self._lanes = {
            Priority.DIALOGUE: _Lane(),
            Priority.CORRECTION: _Lane(_Permits(CORRECTION_PERMITS)),
            Priority.SET_UP: _Lane(background),
            Priority.EXPRESSION: _Lane(background),
            Priority.EVALUATION: _Lane(background),
            Priority.SUPPLY: _Lane(background),
            Priority.MAINTENANCE: _Lane(background, _Permits(MAINTENANCE_PERMITS)),
        }
        self._pool_empty = pool_empty
        self._bell = Latest(None)
        # By slot: to whom, and since when.
        self._lent: dict[int, tuple[Priority, float]] = {}

    def statistics(self) -> GateStatistics:
        now = trio.current_time()
        loans = {number: Loan(priority, now - since) for number, (priority, since) in self._lent.items()}
        return GateStatistics(
            tuple(loans.get(number) for number in range(SLOTS)),
            {priority: Queue(lane.waiting, self._parks(priority)) for priority, lane in self._lanes.items()},
        )

    @asynccontextmanager
    async def slot(self, priority: Priority) -> AsyncIterator[None]:
        """The block runs in the caller's own task, so its crash is its own. `ActorGone` if the gate dies."""
        ticket = _Ticket()
        try:
            self._bell.publish(None)
            await self._lanes[priority].entrance.send(ticket)
            with ticket.scope:
                yield
        finally:
            ticket.handed_back.set()
        if ticket.scope.cancelled_caught:
            raise ActorGone

    async def run(self, started: Started) -> None:
        async with trio.open_nursery() as nursery:
            for number in range(SLOTS):
                nursery.start_soon(self._keep_slot, number)
            started()

    async def _keep_slot(self, number: int) -> None:
        while True:
            await wait_until(self._next_priority, self._bell, self._pool_empty)
            priority = self._next_priority()
            assert priority
            self._lent[number] = (priority, trio.current_time())
            try:
                await self._lend(self._lanes[priority])
            finally:
                del self._lent[number]

    def _next_priority(self) -> Priority | None:
        moving = (one for one, lane in self._lanes.items() if lane.can_move and not self._parks(one))
        return next(moving, None)

    def _parks(self, priority: Priority) -> bool:
        return priority is Priority.MAINTENANCE and self._pool_empty.value

    async def _lend(self, lane: _Lane) -> None:
        ticket = lane.head.receive_nowait()
        for need in lane.needs:
            need.take()
        try:
            await ticket.handed_back.wait()
        finally:
            # A gate that dies ends its calls first, or its successor would admit four more beside them.
            ticket.scope.cancel()
            with trio.CancelScope(shield=True):
                await ticket.handed_back.wait()
            for need in lane.needs:
                need.give_back()
