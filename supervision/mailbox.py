"""A bounded inbox that outlives the actor reading it, and asks that always end."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

import trio

M = TypeVar("M")
T = TypeVar("T")

ASK_TIMEOUT_S = 30.0


class ActorGone(Exception):
    """The actor died or was stopped before it answered."""


class Reply(Generic[T]):
    """The way back to one asker. The first answer wins, and answering never blocks."""

    def __init__(self) -> None:
        self._settled = trio.Event()
        self._outcome: tuple[T] | Exception = ActorGone()

    def __call__(self, value: T) -> None:
        self._settle((value,))

    def fail(self, error: Exception) -> None:
        """Raise an expected failure in the asker, at no cost to the actor."""
        self._settle(error)

    @property
    def awaited(self) -> bool:
        return not self._settled.is_set()

    async def wait(self) -> T:
        await self._settled.wait()
        # An idle actor still holds its last message. That must not keep a large answer alive.
        outcome, self._outcome = self._outcome, ActorGone()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome[0]

    def _settle(self, outcome: tuple[T] | Exception) -> None:
        if self.awaited:
            self._outcome = outcome
            self._settled.set()


class Mailbox(Generic[M]):
    """Senders keep one handle for good: what is queued when an actor dies goes to its successor."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._send, self._receive = trio.open_memory_channel[tuple[M, Reply[Any] | None]](capacity)
        self._in_hand: set[Reply[Any]] = set()
        self._closed = False

    @property
    def depth(self) -> int:
        return self._send.statistics().current_buffer_used

    def offer(self, message: M) -> bool:
        """Queue a message if there is room now."""
        if self._closed:
            return False
        try:
            self._send.send_nowait((message, None))
        except trio.WouldBlock:
            return False
        return True

    async def ask(self, request: Callable[[Reply[T]], M], timeout_s: float = ASK_TIMEOUT_S) -> T:
        """End in the reply, `ActorGone` or `trio.TooSlowError`."""
        reply = Reply[T]()
        try:
            with trio.fail_after(timeout_s):
                await trio.lowlevel.checkpoint_if_cancelled()
                if self._closed:
                    raise ActorGone
                await self._send.send((request(reply), reply))
                return await reply.wait()
        finally:
            reply.fail(ActorGone())
            self._in_hand.discard(reply)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> M:
        while True:
            message, reply = await self._receive.receive()
            if self._take(reply):
                return message

    def take_queued(self, limit: int) -> list[M]:
        """Up to this many of the messages that are here already."""
        queued = [self._receive.receive_nowait() for _ in range(min(limit, self.depth))]
        return [message for message, reply in queued if self._take(reply)]

    def _take(self, reply: Reply[Any] | None) -> bool:
        # An ask whose caller has left is dropped, so that it has no effect behind their back.
        if reply is not None and reply.awaited:
            self._in_hand.add(reply)
        return reply is None or reply.awaited

    def fail_in_hand(self) -> None:
        """The reader died: what it had taken and not answered will never be answered."""
        for reply in self._in_hand:
            reply.fail(ActorGone())

    def open(self) -> None:
        self._closed = False

    def close(self) -> None:
        """No reader is coming: fail everything queued or blocked, and refuse more until opened."""
        self._closed = True
        self.fail_in_hand()
        while True:
            try:
                _, reply = self._receive.receive_nowait()
            except trio.WouldBlock:
                return
            if reply is not None:
                reply.fail(ActorGone())
