"""The person's computer: its clock, its disk, and the daemon's process, which is started again whenever it ends."""

import errno
import os
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import trio
from attrs import evolve

from actors.tree import open_tree
from gateway.chat.attaching import attach_chat
from gateway.operations.performing import perform
from storage.home import Home
from storage.wording import Cause, Refusal, Text
from supervision.groups import ungrouped
from supervision.latest import Latest, wait_until
from supervision.supervisor import GaveUp, Ration, Supervisor
from tests.in_process import Product
from tests.standins.network import EPOCH_S, run_inline

_GONE = Text("", "The connection was lost.")


class Machine(Product):
    """Like a real client, whoever calls it outlives the process, and is refused if that dies in mid-call."""

    def __init__(self, folder, world):
        super().__init__(None)
        self.folder, self.world = folder, evolve(world, now=self.now, blocking=self._work)
        # Timers stand still while it sleeps, as on Linux and macOS.
        self.slept_s = self.skew_s = 0
        self.is_full = self.is_dead = False
        self.starts = 0
        self._process, self._calls = None, Latest(None)

    def true_now(self):
        return EPOCH_S + trio.current_time() + self.slept_s

    def now(self):
        return self.true_now() + self.skew_s

    async def run(self, clients):
        """Each client is given the tree, and runs for as long as that process does."""
        with self._refusing_files():
            while True:
                with trio.CancelScope() as self._process:
                    try:
                        await self._run_once(clients)
                    except GaveUp:
                        await trio.sleep(60)

    async def _run_once(self, clients):
        self.tree, self.is_dead = None, False
        self.starts += 1
        try:
            async with open_tree(Home(self.folder), self.world, scheduled=True) as self.tree:
                attach_chat(self.tree)
                # As in the daemon, which answers while its settings are unreadable.
                core = self.tree.hold.over(self.tree.supervisor)
                async with Supervisor("daemon", [core], ration=Ration(restarts=0)).running():
                    await self._serve(clients)
        finally:
            self.tree = None

    async def _serve(self, clients):
        with ungrouped():
            async with trio.open_nursery() as nursery:
                for client in clients:
                    nursery.start_soon(client, self.tree)
                self._calls.publish(nursery)
                try:
                    await trio.sleep_forever()
                finally:
                    self._calls.publish(None)

    def stop(self):
        self._calls.publish(None)
        self._process.cancel()

    def cut_power(self):
        """Nothing that the actors do as they unwind reaches the disk."""
        self.is_dead = self.tree is not None
        self.stop()

    async def wait_until_up(self):
        await wait_until(lambda: self._calls.value, self._calls)

    async def __call__(self, operation, language="en", **request):
        return await self.inside(lambda tree: perform(operation, tree, request, language))

    async def rows(self, query):
        return await self.inside(lambda tree: Product(tree).rows(query))

    async def inside(self, work):
        await self.wait_until_up()
        ended, answers, refusals = trio.Event(), [], [Refusal(_GONE, Cause.UNAVAILABLE)]

        async def call(tree):
            try:
                answers.append(await work(tree))
            except Refusal as refusal:
                refusals.append(refusal)
            finally:
                ended.set()

        self._calls.value.start_soon(call, self.tree)
        await ended.wait()
        if not answers or self.is_dead:
            raise refusals[0 if answers else -1]
        return answers[0]

    async def _work(self, work, *, abandon_on_cancel=False):
        return await run_inline(partial(self._on_this_disk, work))

    def _on_this_disk(self, work):
        if not (self.tree and (self.is_full or self.is_dead)):
            return work()
        writer = self.tree.around.database._writer
        writer.execute("PRAGMA query_only = ON")
        try:
            return work()
        finally:
            writer.execute("PRAGMA query_only = OFF")

    @contextmanager
    def _refusing_files(self):
        def fsync(descriptor):
            if self.is_full or self.is_dead:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with patch.object(os, "fsync", fsync):
            yield
