"""The journal: it commits events, then acknowledges them."""

from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar

from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import EventsAdded
from actors.contracts.surroundings import Surroundings
from storage import events, items
from storage.records import Event, Item, Receipt
from supervision.latest import Latest
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")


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
        async for message in self.mailbox:
            await answer(message.reply, self._write(message))

    async def _ask(self, change: Callable[[Connection], T], urgent: bool) -> T:
        result: T = await self.mailbox.ask(partial(_Write, change, urgent))
        return result

    async def _write(self, message: _Write) -> Any:
        result, position = await self._around.database.write(
            lambda db: (message.change(db), events.last_position(db)), urgent=message.urgent
        )
        self.advance(position)
        return result
