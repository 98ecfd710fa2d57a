"""Keeps the collector's long pauses, and the memory of finished work, out of a process that runs for weeks."""

import ctypes
import gc
import platform
import sys
from typing import Any

import trio

from supervision.broadcast import Broadcast
from supervision.supervisor import Started

QUIET_S = 5.0
# Under steady use there may be no quiet for hours, and closed connections leave megabytes a minute in cycles.
LONGEST_UNTIDY_S = 60.0
# Young objects are collected often, which is quick. A full pass stops every thread for tens of milliseconds,
# so it is left to the tidier, unless ten million allocations come first.
THRESHOLDS = (2000, 4, 1000)
_M_ARENA_MAX = -8


def settle_in() -> None:
    """Call once the program is loaded, and before it starts any thread."""
    # Modules last for good, so no pass need look at them again.
    gc.freeze()
    gc.set_threshold(*THRESHOLDS)
    # With a heap for each thread, most freed memory could never be returned.
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


async def tidy_after_activity(activity: Broadcast[Any], started: Started) -> None:
    with activity.listen(1) as heard:
        started()
        while True:
            with trio.move_on_after(LONGEST_UNTIDY_S), trio.move_on_after(QUIET_S) as quiet:
                async for _ in heard:
                    quiet.relative_deadline = QUIET_S
            gc.collect()
            _ask_glibc("malloc_trim", 0)
            await heard.receive()


def _ask_glibc(function: str, *arguments: int) -> None:
    """Its allocator keeps freed memory unless told otherwise. On other systems this does nothing."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), function)(*arguments)
