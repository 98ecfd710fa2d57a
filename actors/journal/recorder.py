"""The journal: it commits events, then acknowledges them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar

import trio
from attrs import frozen

from actors.contracts.news import EventsAdded
from actors.contracts.surroundings import Surroundings
from actors.journal.pauses import NOTE, Pauses
from storage import events, items, notes
from storage.forgetting.tombstones import Tombstones
from storage.records import Event, EventKind, Item, Receipt, Unstored
from storage.wording import Refusal
from supervision.latest import Latest, Tally, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

# Writes that queued up during one commit share the next, and so its wait for the disk.
WRITES_PER_COMMIT = 8

_PAUSED = Receipt(0, False, Unstored.PAUSED)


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
        self.revision = Tally()
        self._around = around
        # Where events come from without the user's asking: clients, and the accounts of sources.
        self._passive_origins = {"client", *around.platforms.sources}

    async def record(self, batch: Sequence[Event], *, urgent: bool = False) -> list[Receipt]:
        now_s = self._around.world.now()

        def append(db: Connection) -> list[Receipt]:
            paused = self._paused(db, batch)
            receipts = iter(events.append(db, [e for e in batch if e.event_id not in paused], now_s))
            return [_PAUSED if event.event_id in paused else next(receipts) for event in batch]

        return await self._ask(append, urgent)

    async def record_request(self, event: Event) -> Receipt:
        """Record one deliberate act, refusing an id that was used for another."""
        now_s = self._around.world.now()
        return await self._ask(
            lambda db: _PAUSED if self._paused(db, [event]) else events.append_request(db, event, now_s),
            urgent=True,
        )

    async def enrich(self, described: Sequence[Item]) -> None:
        def save(db: Connection) -> None:
            worded = Tombstones(db).worded(described)
            items.save(db, [item for item in described if item.key not in worded])

        await self._ask(save, urgent=False)
        self.note_details()

    def note_details(self) -> None:
        """Make known that items have gained details, also in someone else's transaction."""
        self.revision.advance()

    def advance(self, position: int) -> None:
        """Make known the events up to here, also those that serving committed in its own transaction."""
        if (added := position - self.position.value) > 0:
            self.position.publish(position)
            self._around.news.publish(EventsAdded(added))

    async def run(self, started: Started) -> None:
        self.advance(await self._around.database.read(events.last_position))
        pauses = await self._around.database.read(lambda db: notes.load(db, NOTE, Pauses))
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch_switch, pauses)
            async for first in self.mailbox:
                await self._commit([first, *self.mailbox.take_queued(WRITES_PER_COMMIT - 1)])

    async def follow_switch(self) -> None:
        """Returns once the start or end of a pause is stored, so that a single command may end."""
        await self._ask(self._pauses, urgent=True)

    async def _watch_switch(self, pauses: Pauses) -> None:
        """The setting may also have been changed in its file, while nothing ran."""
        settings, noted = self._around.settings, pauses.since_s is None
        while True:
            await wait_until(partial(self._differs, noted), settings)
            noted = settings.value.learning
            # If this fails, the next event's own commit notes it.
            with suppress(Refusal):
                await self._around.database.write(self._pauses, urgent=True)

    def _differs(self, learning: bool) -> bool:
        return self._around.settings.value.learning != learning

    def _pauses(self, db: Connection) -> Pauses:
        before = notes.load(db, NOTE, Pauses)
        pauses = before.following(self._around.settings.value.learning, self._around.world.now())
        if pauses is not before:
            notes.save(db, NOTE, pauses)
        return pauses

    def _paused(self, db: Connection, batch: Sequence[Event]) -> set[str]:
        pauses = self._pauses(db)
        passive = (e for e in batch if e.origin in self._passive_origins or e.kind is EventKind.CLICK)
        return {event.event_id for event in passive if pauses.cover(event)}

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
