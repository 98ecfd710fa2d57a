"""Stops some actors for a while. Their work in flight ends, and they start again from what is stored."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import trio
from attrs import evolve

from supervision.latest import Latest, wait_until
from supervision.supervisor import Child, Started


class Hush:
    def __init__(self) -> None:
        self._held = Latest(False)
        self._running = Latest(frozenset[trio.CancelScope]())

    def over(self, child: Child) -> Child:
        """The same actor, subject to this hush. Being stopped by it is no crash, and costs no restart."""
        return evolve(child, run=partial(self._run, child))

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Asks that were in hand end in `ActorGone`. Those that are queued wait for the end of this block."""
        self._held.publish(True)
        try:
            for scope in self._running.value:
                scope.cancel()
            await wait_until(lambda: not self._running.value, self._running)
            yield
        finally:
            self._held.publish(False)

    async def _run(self, child: Child, started: Started) -> None:
        while True:
            await wait_until(lambda: not self._held.value, self._held)
            with trio.CancelScope() as scope:
                self._running.publish(self._running.value | {scope})
                try:
                    await child.run(started)
                    return
                finally:
                    self._running.publish(self._running.value - {scope})
            if child.mailbox:
                child.mailbox.fail_in_hand()
