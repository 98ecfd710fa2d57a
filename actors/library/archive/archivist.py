"""Turns links into kept pages. Children fetch, read and ask the model; the actor alone stores what they bring."""

import logging
import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar
from urllib.parse import urlsplit

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged, Progress
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.library.archive import describing, tasks
from actors.library.archive.describing import Description
from actors.library.archive.extracted import of_plain_text
from actors.library.archive.fetcher import Fetcher
from actors.library.archive.outcomes import Copy, Missed, Outcome
from actors.library.archive.shelving import Shelves
from actors.llm.models import Models
from actors.sources.link import Link
from actors.taste.learner import Learner
from storage import archives, events
from storage.archives import Archive, Status
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.home import Home
from storage.wording import Refusal, Text
from supervision.latest import Tally, values_of, wait_for_change
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Child, Started

log = logging.getLogger(__name__)

T = TypeVar("T")

AT_ONCE = 2
PARKED_S = 60.0
# After the disk has refused something.
STORE_AGAIN_S = 30.0
LONGEST_WAIT_S = 420.0
MERGERS_REMEMBERED = 200

_ARCHIVING = Text("正在存档 {site} 的页面…", "Archiving a page from {site}…")
_NO_WORDS = Text("粘贴的正文是空的。", "The pasted text is empty.")


@frozen
class _Change:
    work: Callable[[], Awaitable[Any]]
    reply: Reply[Any]


class Archivist:
    def __init__(
        self,
        around: Surroundings,
        home: Home,
        links: Mapping[str, Link],
        models: Models,
        journal: Journal,
        learner: Learner,
    ) -> None:
        self.mailbox = Mailbox[_Change](32)
        self.shelves = Shelves(around, home)
        self._around, self._database, self._world = around, around.database, around.world
        self._models, self._journal, self._learner = models, journal, learner
        self._fetcher = Fetcher(around, links)
        # Rises whenever a task has moved, or a child has ended.
        self._moves = Tally()
        # The child that is at work on each task, and the pasted texts that a model has yet to see.
        self._working: dict[int, trio.CancelScope] = {}
        self._pasted: dict[int, tuple[Archive, Copy]] = {}
        # With no daemon, only these are worked on.
        self._asked_for: set[int] = set()
        # For whoever waits on a task that turned out to be another's link.
        self._merged: dict[int, int] = {}

    def children(self) -> list[Child]:
        return [Child("archivist", self.run, self.mailbox, PARKED_S)]

    async def add(self, pasted: str, *, typed_by_user: bool) -> tuple[Archive, bool]:
        """The committed task, and whether it is new. Only what the user typed may be on their own network."""
        asked = tasks.asked_in(self._around.platforms, pasted, public_only=not typed_by_user)

        async def admit() -> tuple[Archive, bool]:
            event_id = f"archive:{self._world.new_id()}"
            archive, is_new = await self._commit(
                lambda db: tasks.admit(db, asked, event_id, self._world.now())
            )
            return self._take_up(archive), is_new

        return await self._ask(admit)

    async def retry(self, number: int) -> Archive:
        async def renew() -> Archive:
            return self._take_up(await self._commit(lambda db: tasks.renew(db, tasks.named(db, number))))

        return await self._ask(renew)

    async def supply(self, number: int, text: str, title: str = "") -> Archive:
        """The user's own copy of the text. It takes the place of any that was fetched."""
        page = await self._world.blocking(partial(of_plain_text, text), abandon_on_cancel=True)
        if not page.text:
            raise Refusal(_NO_WORDS)

        async def put() -> Archive:
            archive = await self.get(number)
            identity = await self._database.read(partial(tasks.identity_of, archive=archive))
            task, named = archive.task, title.strip() or archive.title or page.title
            whole = evolve(
                page, title=named, author=task.author, date=task.date, kind=task.page_kind or "article"
            )
            copy = Copy(identity, whole, "manual")
            kept = await self._put(archive, copy)
            self._stop(number)
            self._pasted[number] = (kept, copy)
            return kept

        return await self._ask(put)

    async def remove(self, number: int) -> None:
        async def withdraw() -> None:
            event_id, now_s = f"archive:{self._world.new_id()}", self._world.now()
            await self._commit(lambda db: tasks.withdraw(db, tasks.named(db, number), event_id, now_s))
            self._stop(number)
            await self.shelves.sweep()

        await self._ask(withdraw)

    async def get(self, number: int) -> Archive:
        return await self._database.read(partial(tasks.named, number=self._merged.get(number, number)))

    async def settled(self, number: int, patience_s: float = LONGEST_WAIT_S) -> Archive:
        """The task once it has ended, or will not be tried again soon, or as it is when patience runs out."""
        with trio.move_on_after(patience_s):
            while True:
                seen = values_of(self._moves)
                archive = await self.get(number)
                is_soon = archive.task.due_s - self._world.now() <= tasks.SHORT_PAUSE_S
                is_busy = archive.id in self._working or archive.id in self._pasted
                if seen == values_of(self._moves) and not (
                    is_busy or (archive.status in archives.UNFINISHED and is_soon)
                ):
                    return archive
                await wait_for_change(self._moves, since=seen)
        return await self.get(number)

    async def forget(self, selection: Selection, said: Words) -> None:
        self._pasted.clear()
        await self.shelves.sweep()
        if selection.is_phrase_alone:
            await self.shelves.scrub(Words(selection.phrase))
        self._announce()

    async def run(self, started: Started) -> None:
        self._working.clear()
        with suppress(Refusal):
            await self.shelves.sweep()
        started()
        async with trio.open_nursery() as nursery:
            while True:
                message = None
                with trio.move_on_after(await self._start_what_is_due(nursery)):
                    message = await anext(self.mailbox)
                if message:
                    await answer(message.reply, message.work())

    async def _start_what_is_due(self, nursery: trio.Nursery) -> float:
        """Returns how long there is until the next. One left `fetching` with no child was interrupted."""
        for number in [*self._pasted][: max(AT_ONCE - len(self._working), 0)]:
            self._start(nursery, number, partial(self._improve, *self._pasted.pop(number)))
        next_s = math.inf
        try:
            for archive in await self._database.read(archives.unfinished):
                if archive.id in self._working or not (
                    self._around.scheduled or archive.id in self._asked_for
                ):
                    continue
                if (wait_s := archive.task.due_s - self._world.now()) > 0:
                    # Never no time at all, in case the wall clock lags behind trio's.
                    next_s = min(next_s, max(wait_s, 0.01))
                elif len(self._working) < AT_ONCE:
                    begun = await self._commit(partial(tasks.begin, archive=archive))
                    if begun.status is Status.FETCHING:
                        self._start(nursery, begun.id, partial(self._fetch, begun))
        except Refusal as refusal:
            log.warning("%s", refusal)
            return STORE_AGAIN_S
        return next_s

    def _start(self, nursery: trio.Nursery, number: int, work: Callable[[], Awaitable[None]]) -> None:
        scope = self._working[number] = trio.CancelScope()

        async def child() -> None:
            with scope:
                try:
                    await work()
                except (Refusal, ActorGone) as unstored:
                    log.warning("An archive's result could not be stored: %s", unstored)
                    await trio.sleep(STORE_AGAIN_S)
            if self._working.get(number) is scope:
                del self._working[number]
            self._announce()
            # If there is no room, the actor is about to look anyway.
            self.mailbox.offer(_Change(trio.lowlevel.checkpoint, Reply()))

        nursery.start_soon(child)

    def _stop(self, number: int) -> None:
        self._pasted.pop(number, None)
        if scope := self._working.pop(number, None):
            scope.cancel()

    async def _fetch(self, archive: Archive) -> None:
        with self._around.work.track() as report:
            report(Progress("archive", _ARCHIVING.fill(site=urlsplit(archive.url).hostname)))
            outcome = await self._fetcher.try_once(archive)
            kept = await self._ask(partial(self._conclude, archive.id, outcome))
            if kept and isinstance(outcome, Copy):
                await self._improve(kept, outcome)

    async def _conclude(self, number: int, outcome: Outcome) -> Archive | None:
        """The archive, if this made one."""
        archive, now_s = await self.get(number), self._world.now()
        if archive.status is not Status.FETCHING:
            return None
        if isinstance(outcome, Copy):
            archive = await self._commit(
                partial(tasks.relocate, archive=archive, identity=outcome.identity, now_s=now_s)
            )
            if archive.id != number:
                self._merged = dict([*self._merged.items(), (number, archive.id)][-MERGERS_REMEMBERED:])
                if archive.status is Status.ARCHIVED:
                    return None
                self._stop(archive.id)
            try:
                return await self._put(archive, outcome)
            except Refusal as refusal:
                archive, outcome = await self.get(number), Missed(refusal.text, may_pass=True)
        stays = self._around.scheduled
        await self._commit(
            partial(tasks.set_back, archive=archive, outcome=outcome, now_s=now_s, stays=stays)
        )
        return None

    async def _improve(self, kept: Archive, copy: Copy) -> None:
        """Tried once. After a crash the rule's words stand, so nothing is paid for twice."""

        async def put(description: Description) -> None:
            if await self._database.read(partial(archives.get, number=kept.id)) == kept:
                await self._put(kept, evolve(copy, html=b"", screenshot=b""), description)

        if description := await describing.by_model(self._models, copy.page, self.shelves.language):
            await self._ask(partial(put, description))

    async def _put(self, archive: Archive, copy: Copy, description: Description | None = None) -> Archive:
        by_rule = partial(describing.by_rule, copy.page, self.shelves.language)
        kept = await self.shelves.put(archive, copy, description or await self._world.blocking(by_rule))
        self._journal.note_details()
        self._learner.hurry()
        self._announce()
        return kept

    def _take_up(self, archive: Archive) -> Archive:
        if not self._around.scheduled:
            self._asked_for.add(archive.id)
        return archive

    async def _ask(self, work: Callable[[], Awaitable[T]]) -> T:
        result: T = await self.mailbox.ask(partial(_Change, work), math.inf)
        return result

    async def _commit(self, change: Callable[[Connection], T]) -> T:
        result, position = await self._database.write(
            lambda db: (change(db), events.last_position(db)), urgent=True
        )
        self._journal.advance(position)
        self._announce()
        return result

    def _announce(self) -> None:
        self._moves.advance()
        self._around.news.publish(LibraryChanged("archive"))
