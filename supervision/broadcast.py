"""News for whoever is listening. It may be missed, so it only ever means "look again"."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import trio

T = TypeVar("T")


class Broadcast(Generic[T]):
    def __init__(self) -> None:
        self._listeners: dict[trio.MemorySendChannel[T], trio.MemoryReceiveChannel[T]] = {}

    def publish(self, news: T) -> None:
        """Never blocks: a listener that has fallen behind loses its oldest news."""
        for send, receive in self._listeners.items():
            try:
                send.send_nowait(news)
            except trio.WouldBlock:
                receive.receive_nowait()
                send.send_nowait(news)

    @contextmanager
    def listen(self, capacity: int = 32) -> Iterator[trio.MemoryReceiveChannel[T]]:
        send, receive = trio.open_memory_channel[T](max(1, capacity))
        self._listeners[send] = receive
        try:
            yield receive
        finally:
            del self._listeners[send]
