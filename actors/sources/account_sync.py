"""Reads a logged-in account's own lists into the journal, a page at a time, and resumes where it stopped."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import trio
from attrs import evolve, field, frozen

from actors.contracts.answering import answer
from actors.contracts.news import Progress
from actors.contracts.source import HasAccount
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.journal.recorder import Journal
from actors.sources.link import Link
from storage import notes
from storage.wording import Refusal, Text
from supervision.latest import wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

EVERY_S = 6 * HOUR_S
RETRY_S = 10 * 60.0
PAGES_PER_LIST = 10
SYNC_TIMEOUT_S = 1800.0

_PAUSED = Text(
    "学习已暂停，所以没有读取账号记录。恢复学习后会继续。",
    "Learning is paused, so your account was not read. It will be once you resume.",
)


@frozen
class Synced:
    imported: int
    # Set when the sync is partial. What was read is kept, and the rest follows later.
    problem: Text | None


@frozen
class _Reading:
    name: str
    cursor: str = ""
    pages: int = 0
    newest_s: float = 0.0


@frozen
class _Note:
    account_name: str = ""
    finished_s: float = 0.0
    pending: tuple[_Reading, ...] = ()
    # For each list, the newest event of its last complete reading.
    read_until_s: Mapping[str, float] = field(factory=dict)


@frozen
class _Sync:
    reply: Reply[Synced]


class AccountSync:
    def __init__(self, around: Surroundings, link: Link, journal: Journal) -> None:
        self.mailbox = Mailbox[_Sync](4)
        self.problem: Text | None = None
        self._around, self._link, self._journal = around, link, journal
        self._note_name = f"account:{link.source.name}"
        self._note = _Note()

    async def sync(self) -> Synced:
        return await self.mailbox.ask(_Sync, SYNC_TIMEOUT_S)

    async def run(self, started: Started) -> None:
        self._note = await self._around.database.read(lambda db: notes.load(db, self._note_name, _Note))
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await answer(message.reply, self._sync())

    async def _schedule(self) -> None:
        while True:
            # The timeout notices that a sync has fallen due, also after the computer slept.
            with trio.move_on_after(HOUR_S):
                await wait_until(lambda: self._due, self._link.standing, self._around.settings)
            if self._due:
                with suppress(Refusal):
                    await self.sync()
                await trio.sleep(RETRY_S if self._due else 0)

    @property
    def _due(self) -> bool:
        if not (self._link.login and self._link.source.name in self._around.shares):
            return False
        if not self._around.settings.value.learning:
            return False
        fresh = 0 <= self._around.world.now() - self._note.finished_s < EVERY_S
        return bool(self._note.pending) or not fresh or self._account_changed

    @property
    def _account_changed(self) -> bool:
        return self._note.account_name != self._link.standing.value.account_name

    async def _sync(self) -> Synced:
        imported, self.problem = 0, None
        with self._around.work.track() as report:
            try:
                self._check_learning()
                if self._account_changed or not self._note.pending:
                    await self._begin()
                while self._note.pending:
                    self._report(report, imported)
                    imported += await self._read_page()
            except Refusal as refusal:
                self.problem = refusal.text
        return Synced(imported, self.problem)

    def _check_learning(self) -> None:
        """To read on during a pause would pass over what happened before it."""
        if not self._around.settings.value.learning:
            raise Refusal(_PAUSED)

    def _report(self, report: Callable[[Progress], None], imported: int) -> None:
        message = Text(
            "正在读取你在{source}的记录（{count} 条）…", "Reading your {source} account ({count} so far)…"
        )
        report(Progress("account", message.fill(source=self._link.source.label, count=imported)))

    async def _begin(self) -> None:
        names = await self._link.use(HasAccount, lambda client: client.account_lists())
        note = _Note(self._link.standing.value.account_name) if self._account_changed else self._note
        await self._save(evolve(note, pending=tuple(map(_Reading, names))))

    async def _read_page(self) -> int:
        note = self._note
        reading, *others = note.pending
        page = await self._link.use(HasAccount, lambda c: c.read_account_list(reading.name, reading.cursor))
        self._check_learning()
        receipts = await self._journal.record(page.events)
        times = [event.at_s for event in page.events if event.at_s is not None]
        newest_s, known_s = max([reading.newest_s, *times]), note.read_until_s.get(reading.name, 0.0)
        caught_up = any(at_s <= known_s for at_s in times)
        if page.next_cursor is None or caught_up or reading.pages + 1 >= PAGES_PER_LIST:
            note = evolve(note, read_until_s={**note.read_until_s, reading.name: max(newest_s, known_s)})
        else:
            # To the back of the line, so that every list's newest page is read early.
            others.append(_Reading(reading.name, page.next_cursor, reading.pages + 1, newest_s))
        await self._save(evolve(note, pending=tuple(others), finished_s=self._around.world.now()))
        return sum(receipt.is_new for receipt in receipts)

    async def _save(self, note: _Note) -> None:
        await self._around.database.write(lambda db: notes.save(db, self._note_name, note))
        self._note = note
