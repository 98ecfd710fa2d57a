"""Reads a logged-in account's own lists into the journal, a page at a time, and resumes where it stopped."""

from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import trio
from attrs import Factory, evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.news import Progress
from actors.contracts.source import HasAccount, LoggedOut, NoBrowser
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S, HOUR_S
from actors.journal.recorder import Journal
from actors.sources.account_places import Places, Reading, Synced
from actors.sources.health import lives_in_browser
from actors.sources.link import Link
from storage import notes
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

EVERY_S = 6 * HOUR_S
FIRST_RETRY_S = 10 * 60.0
# For what ends unannounced: a cool-down, the browser's absence, the computer's sleep.
LOOK_EVERY_S = 5 * 60.0
PAGES_PER_LIST = 10
# The rest of the day's requests are for finding things.
SHARE_OF_ALLOWANCE = 0.5
SYNC_TIMEOUT_S = 1800.0
MOST_WAITING = 4

_PAUSED = Text(
    "学习已暂停，所以没有读取账号记录。恢复学习后会继续。",
    "Learning is paused, so your account was not read. It will be once you resume.",
)
_NOT_LOGGED_IN = Text("还没有登录{source}。", "You are not logged in to {source}.")
_SHARE_SPENT = Text(
    "今天用于读取{source}账号的请求已用完，明天继续。",
    "Reading your {source} account has used its share of today's requests, and will carry on tomorrow.",
)
_RESTING = Text("{source}暂停了，恢复后会继续。", "{source} had to rest, and this carries on when it does.")
_TOO_SLOW = Text("{source}迟迟没有回应。", "{source} took too long to answer.")
_READING = Text(
    "正在读取你在{source}的记录（{count} 条）…", "Reading your {source} account ({count} so far)…"
)


@frozen
class _Note:
    login_number: int = 0
    places: Places = Factory(Places)
    last: Synced | None = None
    due_s: float = 0.0
    retry_s: float = FIRST_RETRY_S
    day: int = 0
    requests: int = 0


@frozen
class _Sync:
    reply: Reply[Synced]


class AccountSync:
    def __init__(self, around: Surroundings, link: Link, journal: Journal) -> None:
        self.mailbox = Mailbox[_Sync](MOST_WAITING)
        self._around, self._link, self._journal = around, link, journal
        self._label, self._now = link.source.label, around.world.now
        self._note_name = f"account:{link.source.name}"
        self._note = _Note()

    async def sync(self) -> Synced:
        """Refused if it cannot begin. Once it has, whatever goes wrong is in the result."""
        return await self.mailbox.ask(_Sync, SYNC_TIMEOUT_S)

    @property
    def last(self) -> Synced | None:
        return None if self._login_changed else self._note.last

    @property
    def problem(self) -> Text | None:
        """Why a connected account has not been read in full."""
        if self._link.login is None:
            return None
        return self.last.problem if self.last else self._obstacle

    async def run(self, started: Started) -> None:
        self._note = await self._around.database.read(lambda db: notes.load(db, self._note_name, _Note))
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await answer(message.reply, self._sync_for_all())

    async def _schedule(self) -> None:
        wakers = (self._link.standing, self._around.settings)
        while True:
            await wait_until(lambda: self._link.login, *wakers)
            with trio.move_on_after(LOOK_EVERY_S):
                await wait_until(lambda: self._due, *wakers)
            if self._due:
                with suppress(Refusal, trio.TooSlowError):
                    await self.sync()
                await trio.sleep(FIRST_RETRY_S if self._due else 0)

    @property
    def _due(self) -> bool:
        is_early = 0 < self._note.due_s - self._now() <= EVERY_S
        return (self._login_changed or not is_early) and self._obstacle is None

    @property
    def _login_changed(self) -> bool:
        return self._note.login_number != self._link.standing.value.login_number

    @property
    def _requests_today(self) -> int:
        return self._note.requests if self._note.day == self._now() // DAY_S else 0

    @property
    def _obstacle(self) -> Text | None:
        link = self._link
        if link.login is None:
            return _NOT_LOGGED_IN.fill(source=self._label)
        if not self._around.settings.value.learning:
            return _PAUSED
        if lives_in_browser(link.source) and not link.has_browser:
            return NoBrowser().text
        if self._requests_today >= SHARE_OF_ALLOWANCE * link.source.pacing.daily_requests:
            return _SHARE_SPENT.fill(source=self._label)
        return link.why_idle

    async def _sync_for_all(self) -> Synced:
        """Whoever asked meanwhile gets this result too. Another sync would only report that nothing is new."""
        synced = await self._sync()
        if not self._login_changed:
            for message in self.mailbox.take_queued(MOST_WAITING):
                message.reply(synced)
        return synced

    async def _sync(self) -> Synced:
        if obstacle := self._obstacle:
            raise Refusal(obstacle, Cause.CONFLICT)
        if self._login_changed:
            number = self._link.standing.value.login_number
            self._note = _Note(number, day=self._note.day, requests=self._note.requests)
        synced = Synced(self._now())
        with self._around.work.track() as report:
            report(Progress("account", _READING.fill(source=self._label, count=0)))
            try:
                names = await self._use(lambda client: client.account_lists())
            except Refusal as refusal:
                synced = self._failed(synced, refusal)
            else:
                places = self._note.places.begun(names, self._journal.position.value)
                synced = await self._read_lists(evolve(synced, lists=len(names)), places, report)
        if synced.problem and not synced.has_failed and self._link.why_idle:
            # The link's own sentence counts minutes, and so cannot be kept.
            synced = evolve(synced, problem=_RESTING.fill(source=self._label))
        if self._obstacle:
            # It carries on as soon as it may.
            wait_s, retry_s = 0.0, self._note.retry_s
        elif synced.has_failed:
            wait_s, retry_s = self._note.retry_s, min(2 * self._note.retry_s, EVERY_S)
        else:
            wait_s, retry_s = EVERY_S, FIRST_RETRY_S
        await self._save(last=synced, due_s=self._now() + wait_s, retry_s=retry_s)
        return synced

    async def _read_lists(self, synced: Synced, places: Places, report: Callable[[Progress], None]) -> Synced:
        pages, failed = Counter[str](), set[Reading]()
        can_go_on = True
        while True:
            synced = synced.with_places(places)
            await self._save(places=places, last=synced, due_s=0.0)
            left = [r for r in places.pending if pages[r.name] < PAGES_PER_LIST and r not in failed]
            if not (left and can_go_on) or self._login_changed:
                return synced
            if obstacle := self._obstacle:
                return evolve(synced, problem=synced.problem or obstacle)
            pages[left[0].name] += 1
            try:
                places, imported = await self._read_page(places, left[0])
            except Refusal as refusal:
                synced, can_go_on = (
                    self._failed(synced, refusal),
                    not isinstance(refusal, LoggedOut | NoBrowser),
                )
                if can_go_on and not self._obstacle:
                    places = places.after_failure(left[0])
                    failed.update(r for r in places.pending if r.place == left[0].place)
            else:
                synced = evolve(synced, imported=synced.imported + imported)
                report(Progress("account", _READING.fill(source=self._label, count=synced.imported)))

    async def _read_page(self, places: Places, reading: Reading) -> tuple[Places, int]:
        page = await self._use(lambda client: client.read_account_list(reading.name, reading.cursor))
        # To read on during a pause would pass over what happened before it.
        if not self._around.settings.value.learning:
            raise Refusal(_PAUSED)
        receipts = await self._journal.record(page.events)
        return places.after(reading, page, receipts), sum(receipt.is_new for receipt in receipts)

    def _failed(self, synced: Synced, refusal: Refusal) -> Synced:
        return evolve(synced, problem=refusal.text, has_failed=synced.has_failed or not self._obstacle)

    async def _use(self, work: Callable[[HasAccount], Awaitable[T]]) -> T:
        async def counted(client: HasAccount) -> T:
            before = self._link.standing.value.requests_today(self._now())
            try:
                return await work(client)
            finally:
                made = max(0, self._link.standing.value.requests_today(self._now()) - before)
                self._note = evolve(
                    self._note, day=int(self._now() // DAY_S), requests=self._requests_today + made
                )

        try:
            return await self._link.use(HasAccount, counted)
        except trio.TooSlowError:
            raise Refusal(_TOO_SLOW.fill(source=self._label)) from None

    async def _save(self, **changes: Any) -> None:
        self._note = evolve(self._note, **changes)
        await self._around.database.write(lambda db: notes.save(db, self._note_name, self._note))
