"""An immutable snapshot that one owner publishes and anyone reads without asking."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import trio

T = TypeVar("T")


class Latest(Generic[T]):
    def __init__(self, value: T) -> None:
        self._value = value
        self._waiters: dict[trio.Event, None] = {}

    @property
    def value(self) -> T:
        return self._value

    def publish(self, value: T) -> None:
        self._value = value
        for waiter in self._waiters:
            waiter.set()

    def publish_if_changed(self, value: T) -> None:
        """An equal value wakes nobody, and leaves the old one in place."""
        if value != self._value:
            self.publish(value)


class Tally(Latest[int]):
    """How often something has happened, for those who wait for it to happen again."""

    def __init__(self, start: int = 0) -> None:
        super().__init__(start)

    def advance(self) -> None:
        self.publish(self.value + 1)


def values_of(*snapshots: Latest[Any]) -> tuple[Any, ...]:
    return tuple(snapshot.value for snapshot in snapshots)


async def wait_until(condition: Callable[[], object], *snapshots: Latest[Any]) -> None:
    """Sleep until the condition holds, testing it again whenever one of the snapshots is published."""
    await trio.lowlevel.checkpoint()
    while not condition():
        published = trio.Event()
        for snapshot in snapshots:
            snapshot._waiters[published] = None
        try:
            await published.wait()
        finally:
            for snapshot in snapshots:
                del snapshot._waiters[published]


async def wait_for_change(*snapshots: Latest[Any], since: tuple[object, ...]) -> None:
    """Sleep until one of the snapshots is no longer the value that the caller last worked from."""
    await wait_until(
        lambda: any(snapshot.value is not old for snapshot, old in zip(snapshots, since, strict=True)),
        *snapshots,
    )


async def wait_for_lull(*snapshots: Latest[Any], lasting_s: float) -> None:
    """Sleep until none of the snapshots has changed for this long."""
    with trio.move_on_after(lasting_s) as lull:
        while True:
            await wait_for_change(*snapshots, since=values_of(*snapshots))
            lull.relative_deadline = lasting_s
