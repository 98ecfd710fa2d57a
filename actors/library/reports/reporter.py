"""Writes reports, when asked and on schedule. It runs under the forgetter's hush, so none is written during one."""

import logging
import math
from contextlib import suppress
from datetime import date
from functools import partial
from typing import assert_never

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged, Progress, ReportReady
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.library.reports import schedule, stamps
from actors.library.reports.compiling import EVERY_KIND, Compiler
from actors.library.reports.folder import Folder
from actors.library.reports.local_paths import LocalPaths
from actors.library.reports.periods import Period
from actors.library.reports.rendering import as_markdown
from actors.library.reports.report import Report
from storage import doings, notes
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.home import Home
from storage.wording import Refusal, Text, system_language
from supervision.latest import wait_for_change, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Child, Started

log = logging.getLogger(__name__)

NOTE = "reporter"
PARKED_S = 15 * 60.0
# After a start, accounts get this long to bring in what was done elsewhere.
SETTLING_S = 5 * 60.0
# Timers stop while a computer sleeps, so the wall clock is looked at this often while a report is owed.
LOOK_EVERY_S = 15 * 60.0

_REWRITING = Text("正在重写日报和周报…", "Writing the reports again…")


@frozen
class Written:
    report: Report
    # Why it has no file, though it is not quiet.
    problem: Text | None = None


@frozen
class _Note:
    reached: date | None = None


@frozen
class _Write:
    period: Period
    reply: Reply[Written]


@frozen
class _Round:
    due: date
    # Whether a later round has anything to write.
    reply: Reply[bool]


class Reporter:
    def __init__(self, around: Surroundings, home: Home, journal: Journal) -> None:
        self.mailbox = Mailbox[_Write | _Round](16)
        self._around, self._database, self._journal = around, around.database, journal
        self._home, self._folder = home, Folder(home.reports)

    def children(self) -> list[Child]:
        return [Child("reporter", self.run, self.mailbox, PARKED_S)]

    async def written(self) -> list[Period]:
        """Newest first."""
        return await self._around.world.blocking(self._folder.periods)

    async def write(self, period: Period) -> Written:
        return await self.mailbox.ask(partial(_Write, period))

    async def forget(self, selection: Selection, said: Words) -> None:
        """Looking for the words is not enough, since a count or a share can rest on what has gone."""
        await self._around.world.blocking(self._folder.drop_drafts)
        periods = await self.written()
        with self._around.work.track() as report:
            for done, period in enumerate(periods):
                report(Progress("reports", _REWRITING, done / len(periods)))
                text = await self._around.world.blocking(partial(self._folder.text, period))
                if said.match([text]) or not await self._is_stamped(period, text):
                    await self._keep(await self._compile(period))

    async def run(self, started: Started) -> None:
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                match message:
                    case _Write(period, reply):
                        await answer(reply, self._write(period))
                    case _Round(due, reply):
                        await answer(reply, self._round(due))
                    case _:
                        assert_never(message)

    @property
    def _reports_at(self) -> str:
        return self._around.settings.value.library.reports_at

    async def _schedule(self) -> None:
        await trio.sleep(SETTLING_S)
        is_failing = False
        while True:
            await wait_until(lambda: self._reports_at, self._around.settings)
            due = schedule.due_day(self._reports_at, self._around.world.now())
            position = self._journal.position.value
            try:
                is_owing, is_failing = await self.mailbox.ask(partial(_Round, due), math.inf), False
            except Refusal as refusal:
                if not is_failing:
                    log.warning("%s", refusal)
                is_failing = True
                await trio.sleep(LOOK_EVERY_S)
                continue
            if not is_owing:
                await wait_for_change(self._journal.position, since=(position,))
                await trio.sleep(SETTLING_S)
            await self._wait_out(due)

    async def _wait_out(self, due: date) -> None:
        settings, now = self._around.settings, self._around.world.now
        while self._reports_at and schedule.due_day(self._reports_at, now()) == due:
            with trio.move_on_after(
                max(1.0, min(schedule.next_due_s(self._reports_at, due) - now(), LOOK_EVERY_S))
            ):
                await wait_for_change(settings, since=(settings.value,))

    async def _round(self, due: date) -> bool:
        note = await self._database.read(partial(notes.load, owner=NOTE, shape=_Note))
        since, newest = schedule.reached(note.reached, due), {}
        for period in schedule.periods_to_write(since, due):
            report = await self._compile(period)
            await self._keep(report)
            if period.last >= since and not report.is_quiet:
                newest[period.kind] = period
        if due > since:
            await self._database.write(partial(notes.save, owner=NOTE, note=_Note(due)))
        for period in newest.values():
            self._around.news.publish(ReportReady(period.key))
        this_week = doings.Span(Period.week_of(due).since_s, math.inf)
        return await self._database.read(lambda db: doings.has_any(db, EVERY_KIND, this_week))

    async def _write(self, period: Period) -> Written:
        report = await self._compile(period)
        try:
            await self._keep(report)
        except Refusal as refusal:
            return Written(report, refusal.text)
        return Written(report)

    async def _compile(self, period: Period) -> Report:
        compiler = Compiler(self._around.platforms, LocalPaths(self._home.root))
        return await self._database.read(
            partial(compiler.report, period=period, now_s=self._around.world.now())
        )

    async def _keep(self, report: Report) -> None:
        language = self._around.settings.value.language_or(system_language())
        period, markdown = report.period, None if report.is_quiet else as_markdown(report, language)
        if has_changed := await self._around.world.blocking(partial(self._folder.keep, period, markdown)):
            self._around.news.publish(LibraryChanged("reports"))
        # Without its stamp, a file is only written once more than it needs to be.
        with suppress(Refusal):
            if has_changed or (markdown and not await self._is_stamped(period, markdown)):
                written = await self.written()
                await self._database.write(
                    lambda db: stamps.save(db, period, report.basis, markdown or "", written)
                )

    async def _is_stamped(self, period: Period, text: str) -> bool:
        return await self._database.read(partial(stamps.matches, period=period, text=text))
