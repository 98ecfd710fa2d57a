"""Long loops in threads pause for requests.

Threads share one interpreter. A request lets go of it hundreds of times, at each query and array operation,
and beside a busy thread it queues for it every time. The state here is global because the interpreter is.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import trio
from attrs import Factory, define

T = TypeVar("T")

# A request that takes longer than this may well be waiting for the loop itself.
PRECEDENCE_S = 0.05
# After a pause, loops run on for this part of it, so that a flood of requests cannot stop them altogether.
TURN_PER_PAUSE = 0.1


@define
class _Request:
    precedence_ends_s: float = 0.0
    answered: threading.Event = Factory(threading.Event)


_newest = _Request()
_turn_ends_s = 0.0
_in_the_way = ContextVar("in_the_way", default=False)


@contextmanager
def right_of_way() -> Iterator[None]:
    global _newest
    _newest = request = _Request(time.perf_counter() + PRECEDENCE_S)
    try:
        yield
    finally:
        request.precedence_ends_s = 0.0
        request.answered.set()


@contextmanager
def in_the_way() -> Iterator[None]:
    """For work that requests may be queued behind. Its loops never pause."""
    token = _in_the_way.set(True)
    try:
        yield
    finally:
        _in_the_way.reset(token)


def giving_way(steps: Iterable[T]) -> Iterator[T]:
    """The same steps, with a pause whenever a request is being answered. The event loop never pauses."""
    for step in steps:
        if _newest.precedence_ends_s:
            _pause_for(_newest)
        yield step


def _pause_for(request: _Request) -> None:
    global _turn_ends_s
    paused_s = time.perf_counter()
    if (
        not _turn_ends_s <= paused_s < request.precedence_ends_s
        or _in_the_way.get()
        or trio.lowlevel.in_trio_run()
    ):
        return
    request.answered.wait(request.precedence_ends_s - paused_s)
    resumed_s = time.perf_counter()
    _turn_ends_s = resumed_s + TURN_PER_PAUSE * (resumed_s - paused_s)
