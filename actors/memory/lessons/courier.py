"""Brings the servers into step with what should be there. It works from the tables, so any pass may be cut short."""

import logging
import math
from collections.abc import Mapping, Sequence
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve, frozen

from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.memory.lessons.documents import Document, name_of
from actors.memory.lessons.openviking import Address, OpenViking
from actors.memory.lessons.outages import Outages
from actors.memory.lessons.places import Places
from storage import shared
from storage.lessons import digest
from storage.shared import Copy, State
from storage.wording import Cause, Refusal

log = logging.getLogger(__name__)

# A server indexes later than it answers, and may take a request that we gave up on.
SETTLES_S = 300.0
# For a server that is gone for good.
GIVE_UP_S = 90 * DAY_S
MOST_COPIES = 5000


@frozen
class Backlog:
    # None if sharing is off.
    address: Address | None
    copies: Sequence[Copy]
    to_send: Sequence[Document]
    to_delete: Sequence[Copy]


class Courier:
    def __init__(self, around: Surroundings, places: Places, outages: Outages) -> None:
        self._around, self._places, self._outages = around, places, outages

    def backlog(
        self, address: Address | None, wanted: Mapping[str, Document], copies: Sequence[Copy]
    ) -> Backlog:
        place = self._places.at(address)
        there = {copy.uri: copy.digest for copy in copies if copy.place == place and copy.state is State.SENT}
        to_send = [one for one in wanted.values() if there.get(one.uri) != one.digest]
        unwanted = [copy for copy in copies if copy.place != place or copy.uri not in wanted]
        return Backlog(address, copies, to_send, unwanted)

    async def introduce(self, address: Address) -> None:
        """Learns who we are there. With a new key for the same user, the copies stay where they are."""
        if self._places.at(address) or self._outages.is_resting(address, "write"):
            return
        try:
            who = await OpenViking(self._around.world, address).who()
        except Refusal as refusal:
            self._outages.failed(address, "write", refusal.text)
        else:
            await self._places.keep(digest(*who), address)

    async def delete(self, backlog: Backlog) -> None:
        for copy in backlog.to_delete:
            address, now_s = self._places.known.get(copy.place), self._around.world.now()
            if address is None or now_s - (copy.owed_since_s or now_s) > GIVE_UP_S:
                log.warning("Gave up deleting %s from an OpenViking that cannot be reached.", copy.uri)
                await self._around.database.write(partial(shared.drop, copy=copy))
            elif self._due_s(copy, address) <= trio.current_time():
                await self._delete(copy, address)

    async def send(self, backlog: Backlog) -> None:
        address, place = backlog.address, self._places.at(backlog.address)
        if not (address and place) or self._outages.is_resting(address, "write"):
            return
        problem = None
        for document in backlog.to_send[: max(0, MOST_COPIES - len(backlog.copies))]:
            try:
                await self._send(document, address, place)
            except Refusal as refusal:
                problem = refusal.text
                if refusal.cause is not Cause.INVALID:
                    break
        if problem:
            self._outages.failed(address, "write", problem)
        else:
            self._outages.succeeded(address, "write")

    async def tidy(self, backlog: Backlog) -> float:
        """Lets go of servers that no longer matter, and says when there is next something to do."""
        await self._places.keep_only({self._places.at(backlog.address), *(c.place for c in backlog.copies)})
        known = self._places.known
        owed = [(copy, known[copy.place]) for copy in backlog.to_delete if copy.place in known]
        matters = {(address, "delete") for _, address in owed}
        times = [self._due_s(copy, address) for copy, address in owed]
        if backlog.address:
            matters.add((backlog.address, "read"))
        if backlog.address and backlog.to_send and len(backlog.copies) < MOST_COPIES:
            matters.add((backlog.address, "write"))
            times.append(self._outages.rests_until_s(backlog.address, "write"))
        self._outages.keep_only(lambda address, work: (address, work) in matters)
        return min(times, default=math.inf)

    def _due_s(self, copy: Copy, address: Address) -> float:
        wait_s = self._unsettled_s(copy) if copy.state is State.DELETED else 0.0
        return max(trio.current_time() + wait_s, self._outages.rests_until_s(address, "delete"))

    def _unsettled_s(self, copy: Copy) -> float:
        since_s = self._around.world.now() - copy.sent_s
        return SETTLES_S - since_s if 0 <= since_s < SETTLES_S else 0.0

    async def _delete(self, copy: Copy, address: Address) -> None:
        database, is_final = self._around.database, not self._unsettled_s(copy)
        # Before the request, so that a lesson which comes back is never taken to be still there.
        await database.write(partial(_doubt, copy, self._around.world.now()))
        try:
            await OpenViking(self._around.world, address).delete(copy.uri)
        except Refusal as refusal:
            self._outages.failed(address, "delete", refusal.text)
            return
        self._outages.succeeded(address, "delete")
        await database.write(partial(_deleted, copy, is_final))

    async def _send(self, document: Document, address: Address, place: str) -> None:
        database, server = self._around.database, OpenViking(self._around.world, address)
        copy = Copy(place, document.uri, document.digest, self._around.world.now(), State.SENDING)
        await database.write(partial(shared.save, copy=copy))
        if document.description:
            await server.add_skill(name_of(document.uri), document.description, document.content)
        else:
            await server.write(document.uri, document.content)
        await database.write(partial(shared.save, copy=evolve(copy, state=State.SENT)))


def _doubt(copy: Copy, now_s: float, db: Connection) -> None:
    state = State.SENDING if copy.state is State.SENT else copy.state
    shared.save(db, evolve(copy, state=state, owed_since_s=copy.owed_since_s or now_s))


def _deleted(copy: Copy, is_final: bool, db: Connection) -> None:
    # Two addresses may be one server, which has then lost the new copy too.
    for twin in shared.load(db):
        if twin.uri == copy.uri and twin.state is State.SENT:
            shared.save(db, evolve(twin, state=State.SENDING))
    if is_final:
        shared.drop(db, copy)
    else:
        shared.save(db, evolve(copy, state=State.DELETED, owed_since_s=None))
