"""Long loops in threads pause for requests.

Threads share one interpreter. A request lets go of it hundreds of times, at each query and array operation,
and beside a busy thread it queues for it every time. The state here is global because the interpreter is.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# A request that takes longer than this may well be waiting for the loop itself.
LONGEST_PAUSE_S = 0.03
# After a pause, a loop runs on for this part of it, so that a flood of requests cannot stop it altogether.
TURN_PER_PAUSE = 0.15

# Set once the request that arrived last has been answered.
_newest = threading.Event()


@contextmanager
def right_of_way() -> Iterator[None]:
    global _newest
    _newest = answered = threading.Event()
    try:
        yield
    finally:
        answered.set()


def giving_way(steps: Iterable[T]) -> Iterator[T]:
    """The same steps, with one pause for each request that arrives meanwhile. Never for use in a write."""
    let_pass, turn_ends_s = _newest, 0.0
    for step in steps:
        if _newest is not let_pass and (paused_s := time.perf_counter()) >= turn_ends_s:
            let_pass = _newest
            let_pass.wait(LONGEST_PAUSE_S)
            resumed_s = time.perf_counter()
            turn_ends_s = resumed_s + TURN_PER_PAUSE * (resumed_s - paused_s)
        yield step
