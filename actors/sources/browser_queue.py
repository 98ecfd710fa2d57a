"""The one queue of visits for the user's browser. One tab at a time, whichever source asked."""

import math
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.browsing import BrowserTask, Ending, Visit
from actors.contracts.news import BrowserTaskWaiting
from actors.contracts.source import NoBrowser
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Leaving
from storage import browser_tasks
from storage.browser_tasks import Row
from storage.packing import pack, unpack
from supervision.latest import Tally, wait_for_change
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

LEASE_S = 100.0
MOST_CLAIMS = 2
# For a turn behind the other sources' visits, and then both leases.
PATIENCE_S = 600.0
# Short, since permission was last looked at when it was queued.
SAVE_BEGINS_WITHIN_S = 2 * LEASE_S
# A task or a result that nobody came back for, as after a restart.
KEPT_FOR_S = 30 * 60.0
# The extension asks at least this often while it is connected.
PRESENT_FOR_S = 120.0


@frozen
class Lease:
    token: str
    source: str
    task: BrowserTask
    seconds: float


@frozen
class _Change:
    work: Callable[[], Awaitable[Any]]
    reply: Reply[Any]


class BrowserQueue:
    def __init__(self, around: Surroundings) -> None:
        self.mailbox = Mailbox[_Change](32)
        self._around, self._now = around, around.world.now
        # When a browser last offered to visit each source.
        self._offered_s: dict[str, float] = {}
        # What a browser offered most recently.
        self.last_offer: list[str] = []
        # The packed tasks that `visit_once` is waiting for.
        self._awaited: set[str] = set()
        self._revision = Tally()
        # For each source, whether a visit may begin now, given whether the user asked for it.
        self._permits: dict[str, Callable[[bool], bool]] = {}

    def has_browser(self, source: str) -> bool:
        return abs(self._now() - self._offered_s.get(source, -math.inf)) < PRESENT_FOR_S

    def attend(self, sources: Collection[str] | None = None) -> None:
        """A browser is there for these sources, or for all."""
        self.last_offer = [source for source in self._permits if sources is None or source in sources]
        self._offered_s |= dict.fromkeys(self.last_offer, self._now())

    def register(self, source: str, permits: Callable[[bool], bool]) -> None:
        self._permits[source] = permits

    async def visit(self, source: str, task: BrowserTask, *, asked_by_user: bool) -> Visit:
        """A stop that the browser met while nobody was waiting is returned first, so that the source cools down."""
        assert not task.is_given_once

        def enqueue(db: Connection) -> int:
            stops = (row.id for row in browser_tasks.load(db) if row.source == source and _is_stop(row))
            return next(stops, 0) or browser_tasks.enqueue(
                db, source, pack(task), self._now(), asked_by_user=asked_by_user
            )

        number = await self._change(enqueue)
        self._around.news.publish(BrowserTaskWaiting(source))
        visit = None
        with trio.move_on_after(PATIENCE_S):
            row = await self._until(number, lambda row: row.result is not None)
            visit = _result_of(row)
        # Not when cancelled: whoever asks again after a restart finds the lease, or the result.
        await self._change(partial(browser_tasks.remove, number=number))
        if visit is None:
            raise NoBrowser
        return visit

    async def visit_once(self, source: str, task: BrowserTask, patience_s: float) -> Visit | None:
        assert task.save is None, "a save goes through the ledger"
        return await self._give_once(source, task, patience_s)

    async def save(self, source: str, task: BrowserTask, leaving: Leaving) -> Visit | None:
        await leaving()
        return await self._give_once(source, task, SAVE_BEGINS_WITHIN_S)

    async def _give_once(self, source: str, task: BrowserTask, patience_s: float) -> Visit | None:
        """For the user. None if no browser was ever given it. With a lease that is lost, it fails for good."""
        assert task.is_given_once
        packed = pack(task)

        def take(db: Connection) -> Visit | None:
            row = _numbered(number, db)
            browser_tasks.remove(db, number)
            return None if row and not row.claims else _result_of(row)

        self._awaited.add(packed)
        try:
            number = await self._change(
                lambda db: browser_tasks.enqueue(db, source, packed, self._now(), asked_by_user=True)
            )
            self._around.news.publish(BrowserTaskWaiting(source))
            with trio.move_on_after(patience_s):
                await self._until(number, lambda row: row.claims > 0 or row.result is not None)
            with trio.move_on_after(LEASE_S):
                await self._until(number, lambda row: not row.token)
            return await self._change(take)
        finally:
            self._awaited.discard(packed)

    async def claim(self, sources: Collection[str] | None = None) -> Lease | None:
        """Switches and cool-downs are looked at now, whatever they were when the task was queued."""
        self.attend(sources)
        if not await self._around.database.read(browser_tasks.load):
            return None
        return await self._change(partial(self._claim, sources))

    async def deliver(self, token: str, visit: Visit) -> bool:
        """False for an answer whose task has been finished, dropped or leased to another. It does no harm."""

        def finish(db: Connection) -> bool:
            leased = [row for row in browser_tasks.load(db) if token and row.token == token]
            for row in leased:
                browser_tasks.finish(db, row.id, pack(visit))
            return bool(leased)

        return await self._change(finish)

    async def release(self, token: str) -> None:
        """End a lease early. It still counts as one of the task's claims."""
        await self._change(partial(browser_tasks.release, token=token))

    async def run(self, started: Started) -> None:
        started()
        async for message in self.mailbox:
            await answer(message.reply, message.work())

    async def _change(self, change: Callable[[Connection], T]) -> T:
        def tidied(db: Connection) -> T:
            browser_tasks.drop_stale(db, self._now(), KEPT_FOR_S)
            return change(db)

        async def commit() -> T:
            result = await self._around.database.write(tidied, urgent=True)
            self._revision.advance()
            return result

        result: T = await self.mailbox.ask(partial(_Change, commit))
        return result

    async def _until(self, number: int, is_so: Callable[[Row], bool]) -> Row | None:
        """None if the task has been dropped."""
        while True:
            revision = self._revision.value
            row = await self._around.database.read(partial(_numbered, number))
            if row is None or is_so(row):
                return row
            await wait_for_change(self._revision, since=(revision,))

    def _claim(self, sources: Collection[str] | None, db: Connection) -> Lease | None:
        rows, now_s = browser_tasks.load(db), self._now()
        # A lease that ends further off than it can, was given before the clock was set back.
        if any(0 < row.leased_until_s - now_s <= LEASE_S for row in rows):
            return None
        stopped = {row.source for row in rows if _is_stop(row)}
        for row in (row for row in rows if row.result is None):
            is_permitted = row.source in self._permits and self._permits[row.source](bool(row.asked_by_user))
            task = unpack(row.task, BrowserTask)
            most_claims = 1 if task.is_given_once else MOST_CLAIMS
            if task.is_given_once and not row.claims and row.task not in self._awaited:
                # Nobody would hear what came of it.
                browser_tasks.remove(db, row.id)
            elif row.claims >= most_claims or not is_permitted or row.source in stopped:
                browser_tasks.finish(db, row.id, pack(Visit(Ending.FAILED)))
            elif sources is None or row.source in sources:
                token = self._around.world.new_id()
                browser_tasks.lease(db, row.id, token, now_s + LEASE_S)
                return Lease(token, row.source, task, LEASE_S)
        return None


def _numbered(number: int, db: Connection) -> Row | None:
    return next((row for row in browser_tasks.load(db) if row.id == number), None)


def _result_of(row: Row | None) -> Visit:
    return unpack(row.result, Visit) if row and row.result else Visit(Ending.FAILED)


def _is_stop(row: Row) -> bool:
    return row.result is not None and unpack(row.result, Visit).ending in (Ending.CHALLENGE, Ending.LEFT_SITE)
