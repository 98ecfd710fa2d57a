"""Runs each forgetting as a durable job. Every step can be done again, so a crash only means starting over."""

import logging
import math
from collections.abc import Callable
from functools import partial
from itertools import chain
from sqlite3 import Connection

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.holding import Holder
from actors.contracts.news import DialogueMoved, FeedChanged, Forgot, Progress, SavedChanged
from actors.contracts.surroundings import Surroundings
from actors.forgetting.hush import Hush
from actors.pool.keeper import PoolKeeper
from actors.soul.profiler import Profiler
from actors.taste.meaning import wording_of
from actors.taste.sense import wording_of_signal
from storage import archives, background, epoch, items, recall, saved, vectors
from storage.forgetting import conversation, erasing, files, jobs
from storage.forgetting import selection as selections
from storage.forgetting.finding import Doomed, find, left_alone
from storage.forgetting.jobs import Job
from storage.forgetting.selection import Selection
from storage.home import Home
from storage.records import Entry
from storage.wording import Refusal, Text
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

log = logging.getLogger(__name__)

RETRY_S = 5 * 60.0

_ERASING = Text("正在删除记录…", "Forgetting…")
_RELEARNING = Text("正在根据剩下的记录重新学习…", "Learning again from what is left…")
_WIPING = Text("正在清除文件里的痕迹…", "Wiping the traces from the files…")
_UNFINISHED = Text(
    "{why}删除还没有完成，之后会自动继续。", "{why} Forgetting has not finished, and will be taken up again."
)


@frozen
class Preview:
    events: int
    items: int
    claims: int
    cards: int
    # Entries of the saved lists.
    saved: int
    archives: int
    # Those that we made unasked, which all go.
    backups: int
    # The latest of the events.
    examples: tuple[Entry, ...]
    # The user's own rules and subscriptions that hold the text. They stay.
    kept: tuple[str, ...]


@frozen
class _Forget:
    selection: Selection
    reply: Reply[Preview]


@frozen
class _Resume:
    reply: Reply[None]


class Forgetter:
    def __init__(self, around: Surroundings, home: Home, profiler: Profiler, keeper: PoolKeeper) -> None:
        self.mailbox = Mailbox[_Forget | _Resume](8)
        # For every actor that stores or sends what it derives from the history.
        self.deriving = Hush()
        # The keeper needs the embedder while a job runs, so that one is stopped only for its own step.
        self.embedding = Hush()
        self.holders: list[Holder] = []
        self._around, self._home, self._profiler, self._keeper = around, home, profiler, keeper
        self._database = around.database
        self._owes_work = False

    async def sources(self) -> dict[str, int]:
        return await self._database.read(selections.sources)

    async def preview(self, selection: Selection) -> Preview:
        def look(db: Connection) -> Preview:
            selections.check(db, selection)
            doomed = find(db, jobs.draft(db, selection, self._around.world.now()))
            return _preview(db, selection, doomed, files.count_backups(self._home))

        return await self._database.read(look)

    async def forget(self, selection: Selection) -> Preview:
        """Returns what went, once it has gone from every file and snapshot."""
        return await self.mailbox.ask(partial(_Forget, selection), math.inf)

    def prompt(self) -> None:
        """Someone else may have begun a job, in a transaction of their own."""
        # One that is failing has its own time for another try.
        if not self._owes_work:
            self.mailbox.offer(_Resume(Reply()))

    async def catch_up(self) -> None:
        await self.mailbox.ask(_Resume, math.inf)

    async def run(self, started: Started) -> None:
        # Before starting, so that a single command cannot end, or a model be called, with a job half done.
        await self._resume()
        started()
        while True:
            message = None
            with trio.move_on_after(RETRY_S if self._owes_work else math.inf):
                message = await anext(self.mailbox)
            if isinstance(message, _Forget):
                await answer(message.reply, self._forget(message.selection))
            else:
                await answer(message.reply if message else Reply(), self._resume())

    async def _resume(self) -> None:
        try:
            await self._finish_jobs()
        except Refusal as refusal:
            log.warning("%s", refusal)

    async def _forget(self, selection: Selection) -> Preview:
        with self._around.work.track() as report:
            report(Progress("forgetting", _ERASING, 0.0))
            preview = await self.preview(selection)
        now = self._around.world.now
        await self._database.write(lambda db: jobs.begin(db, selection, now()), urgent=True)
        await self._finish_jobs()
        return preview

    async def _finish_jobs(self) -> None:
        self._owes_work = True
        try:
            for job in await self._database.read(jobs.unfinished):
                with self._around.work.track() as report:
                    await self._finish(job, report)
        except Refusal as refusal:
            raise Refusal(_UNFINISHED.fill(why=refusal.text), refusal.cause) from refusal
        self._owes_work = False

    async def _finish(self, job: Job, report: Callable[[Progress], None]) -> None:
        database = self._database
        if selection := job.selection:
            async with self.deriving.held():
                job, doomed = await self._erase(job, report, 0.0, 0.6)
                # Serving and editing went on meanwhile, from the old snapshots. This pass takes what they wrote.
                job, doomed = await self._erase(job, report, 0.7, 0.8)
                report(Progress("forgetting", _WIPING, 0.9))
                finding = partial(conversation.steps, job=job, said=doomed.words, now=self._around.world.now)
                for step in await database.read(finding):
                    await database.write(step)
                await database.write(erasing.queries_and_traces)
                for holder in self.holders:
                    await holder.forget(selection, doomed.words)
                await database.write(recall.clear)
                await self._erase_vectors()
                await self._around.world.blocking(partial(files.wipe, self._home, doomed.words))
                await database.write(partial(jobs.save, job=Job(id=job.id)))
        report(Progress("forgetting", _WIPING, 0.95))
        await database.wipe_free_space()
        await database.write(partial(jobs.end, job=job))

    async def _erase(
        self, job: Job, report: Callable[[Progress], None], start: float, end: float
    ) -> tuple[Job, Doomed]:
        database = self._database
        doomed = await database.read(partial(find, job=job))
        job = evolve(job, quotes=tuple(doomed.words.quotes))
        await database.write(partial(jobs.save, job=job))
        steps = erasing.steps(doomed, job.asked_s)
        for done, step in enumerate(steps):
            report(Progress("forgetting", _ERASING, start + (end - start) * done / len(steps)))
            await database.write(step)
        self._around.news.publish(SavedChanged())
        self._around.news.publish(DialogueMoved())
        self._around.news.publish(FeedChanged())
        self._around.news.publish(Forgot())
        report(Progress("forgetting", _RELEARNING, end))
        await database.write(epoch.advance)
        await self._profiler.current()
        if self._profiler.mirror_problem:
            raise self._profiler.mirror_problem
        await self._keeper.restock()
        return job, doomed

    async def _erase_vectors(self) -> None:
        """A vector is filed under a digest of its text, so those stay whose text is known to be still here."""
        signals = self._profiler.profile.value.signals

        def others(db: Connection) -> list[int]:
            texts = (wording_of(item) for known in (items.every(db), background.load(db)) for item in known)
            return vectors.other_than(db, chain(texts, map(wording_of_signal, signals)))

        async with self.embedding.held():
            numbers = await self._database.read(others)
            for start in range(0, len(numbers), erasing.ROWS_PER_STEP):
                some = numbers[start : start + erasing.ROWS_PER_STEP]
                await self._database.write(partial(vectors.delete, numbers=some))


def _preview(db: Connection, selection: Selection, doomed: Doomed, backups: int) -> Preview:
    examples, kept = tuple(doomed.examples), tuple(left_alone(db, selection))
    unsaved = len(saved.positions(db).intersection(doomed.events))
    unarchived = len(archives.positions(db).intersection(doomed.events))
    counts = (len(doomed.events), len(doomed.items), len(doomed.claims), len(doomed.cards))
    return Preview(*counts, unsaved, unarchived, backups, examples, kept)
