"""The journal: it commits events, then acknowledges them."""

from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar

from attrs import frozen

from actors.contracts.news import EventsAdded
from actors.contracts.surroundings import Surroundings
from storage import events, items
from storage.records import Event, Item, Receipt
from storage.wording import Refusal
from supervision.latest import Latest
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

# Writes that queued up during one commit share the next, and so its wait for the disk.
WRITES_PER_COMMIT = 8


@frozen
class _Write:
    change: Callable[[Connection], Any]
    urgent: bool
    reply: Reply[Any]


class Journal:
    def __init__(self, around: Surroundings) -> None:
        self.mailbox = Mailbox[_Write](64)
        # The last committed event. Whoever must see every event keeps a cursor behind it.
        self.position = Latest(0)
        # Rises whenever items in the history gain details.
        self.revision = Latest(0)
        self._around = around

    async def record(self, batch: Sequence[Event], *, urgent: bool = False) -> list[Receipt]:
        now_s = self._around.world.now()
        return await self._ask(lambda db: events.append(db, batch, now_s), urgent)

    async def record_request(self, event: Event) -> Receipt:
        """Record one deliberate act, refusing an id that was used for another."""
        now_s = self._around.world.now()
        return await self._ask(lambda db: events.append_request(db, event, now_s), urgent=True)

    async def enrich(self, described: Sequence[Item]) -> None:
        await self._ask(lambda db: items.save(db, described), urgent=False)
        self.revision.publish(self.revision.value + 1)

    def advance(self, position: int) -> None:
        """Make known the events up to here, also those that serving committed in its own transaction."""
        if (added := position - self.position.value) > 0:
            self.position.publish(position)
            self._around.news.publish(EventsAdded(added))

    async def run(self, started: Started) -> None:
        self.advance(await self._around.database.read(events.last_position))
        started()
        async for first in self.mailbox:
            await self._commit([first, *self.mailbox.take_queued(WRITES_PER_COMMIT - 1)])

    async def _ask(self, change: Callable[[Connection], T], urgent: bool) -> T:
        result: T = await self.mailbox.ask(partial(_Write, change, urgent))
        return result

    async def _commit(self, writes: Sequence[_Write]) -> None:
        try:
            results, position = await self._around.database.write(
                lambda db: ([write.change(db) for write in writes], events.last_position(db)),
                urgent=any(write.urgent for write in writes),
            )
        except Refusal as refusal:
            if len(writes) == 1:
                writes[0].reply.fail(refusal)
            else:
                # All were undone, and the refusal may concern only one of them.
                for write in writes:
                    await self._commit([write])
        else:
            self.advance(position)
            for write, result in zip(writes, results, strict=True):
                write.reply(result)
