"""Awaiting trio code from asyncio. Each call has a trio loop of its own in a thread, so the host's never waits."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, TypeVar

import trio

T = TypeVar("T")

# Further calls wait for one of these. None is started until it is needed.
_THREADS = ThreadPoolExecutor(16, "openbiliclaw")


async def in_trio(work: Callable[[], Awaitable[T]]) -> T:
    errand = _Errand(work)
    running = _THREADS.submit(trio.run, errand.run)
    ended = asyncio.wrap_future(running)
    try:
        return (await asyncio.shield(ended))[0]
    except asyncio.CancelledError:
        if not running.cancel():
            errand.cancel()
            # By the time that the host hears of it, the home has been let go.
            await asyncio.gather(ended, return_exceptions=True)
        raise


class _Errand(Generic[T]):
    def __init__(self, work: Callable[[], Awaitable[T]]) -> None:
        self._work, self._scope = work, trio.CancelScope()
        self._loop: trio.lowlevel.TrioToken | None = None
        self._is_cancelled = False

    async def run(self) -> list[T]:
        """The result, or nothing if it was cancelled."""
        self._loop = trio.lowlevel.current_trio_token()
        with self._scope:
            if not self._is_cancelled:
                return [await self._work()]
        return []

    def cancel(self) -> None:
        """From the host's thread, whether or not the loop has started or ended."""
        self._is_cancelled = True
        if self._loop:
            with suppress(trio.RunFinishedError):
                self._loop.run_sync_soon(self._scope.cancel)
