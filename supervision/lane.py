"""One at a time, urgent work first."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio


class Lane:
    """Urgent callers wait only for the turn in progress and for each other. Nothing is pre-empted."""

    def __init__(self) -> None:
        self._taken = False
        self._urgent = trio.lowlevel.ParkingLot()
        self._background = trio.lowlevel.ParkingLot()

    @asynccontextmanager
    async def turn(self, *, urgent: bool) -> AsyncIterator[None]:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self._taken:
            await (self._urgent if urgent else self._background).park()
        self._taken = True
        try:
            yield
        finally:
            # The lane stays taken across a hand-over, so that nobody slips in between.
            self._taken = bool(self._urgent.unpark() or self._background.unpark())
