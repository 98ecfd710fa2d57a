"""Expires, trims and applies the hard rules to the pool, in transactions too small to delay serving."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S, HOUR_S
from actors.pool.admission import capacity, ceiling
from actors.pool.keeper import RESTOCK_TIMEOUT_S, PoolKeeper
from actors.pool.shares import UNEXPLAINED_SHARE, surplus
from storage import judged, pool
from storage.wording import Refusal
from supervision.latest import wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

STALE_AFTER_S = 14 * DAY_S
MAX_CHANGES = 50
# Expiring an entry changes three rows: the entry, its item and the note that it expired.
ENTRIES_PER_TRANSACTION = MAX_CHANGES // 3


@frozen
class _Sweep:
    reply: Reply[None]


class Maintainer:
    def __init__(self, around: Surroundings, keeper: PoolKeeper) -> None:
        self.mailbox = Mailbox[_Sweep](8)
        self._around = around
        self._keeper = keeper

    async def sweep(self) -> None:
        await self.mailbox.ask(_Sweep, RESTOCK_TIMEOUT_S)

    async def run(self, started: Started) -> None:
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await answer(message.reply, self._sweep())

    async def _schedule(self) -> None:
        # An earlier run may have died between removing entries and telling the keeper.
        await self._keeper.restock()
        while True:
            # A refusal, such as a full disk, is left for the next sweep.
            with suppress(Refusal):
                await self.sweep()
            await trio.sleep(1)
            with trio.move_on_after(HOUR_S):
                await wait_until(lambda: self._overstocked, self._keeper.shelf, self._keeper.stock)

    @property
    def _overstocked(self) -> bool:
        stock = self._keeper.stock.value
        return bool(self._keeper.shelf.value.cleared) or (
            stock.pooled > capacity(self._around.settings.value) or stock.unexplained > self._most_unexplained
        )

    @property
    def _most_unexplained(self) -> int:
        """Entries lose their reason when an interest is removed. Twice the sieve's share, so the two never fight."""
        settings = self._around.settings.value
        if not self._keeper.shelf.value.taste.anchors:
            return ceiling(settings)
        return math.ceil(2 * UNEXPLAINED_SHARE * settings.pool.target)

    async def _sweep(self) -> None:
        database, shares, now_s = self._around.database, self._around.shares, self._around.world.now()
        cutoff_s = now_s - STALE_AFTER_S
        stale, unwanted = await database.read(
            lambda db: (pool.admitted_before(db, cutoff_s), pool.unwanted(db, shares))
        )
        stale += self._keeper.shelf.value.cleared
        unwanted += sorted(await self._keeper.rulebook.catch(self._keeper.shelf.value.waiting))
        unwanted += self._keeper.shelf.value.unexplained_beyond(self._most_unexplained)
        shelf = self._keeper.shelf.value.without(stale + unwanted)
        over = surplus(capacity(self._around.settings.value), shares, shelf.sources.count(shelf.live))
        trimmed = shelf.weakest(over) if over else []
        await self._in_small_steps(stale, partial(pool.expire, now_s=now_s))
        await self._in_small_steps(unwanted + trimmed, pool.remove)
        for forget_old in (pool.pardon_expired, judged.lapse):
            while await database.write(partial(forget_old, cutoff_s=cutoff_s, limit=MAX_CHANGES)):
                pass
        if stale or unwanted or trimmed:
            await self._keeper.restock()

    async def _in_small_steps(self, keys: Sequence[str], change: Callable[[Connection, str], None]) -> None:
        def step(some: Sequence[str], db: Connection) -> None:
            for key in some:
                change(db, key)

        for start in range(0, len(keys), ENTRIES_PER_TRANSACTION):
            await self._around.database.write(partial(step, keys[start : start + ENTRIES_PER_TRANSACTION]))
