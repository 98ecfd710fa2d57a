"""Follows the journal, fits the ranker again, and publishes it."""

from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection
from typing import assert_never

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.journal.recorder import Journal
from actors.journal.signals import WINDOW
from actors.taste.background import Background
from actors.taste.ranker import Taste, fit
from actors.taste.stances import Stance, stances_in
from storage import background, claims, epoch, events
from storage.records import Entry, EventKind, Item
from supervision.latest import Latest, values_of, wait_for_change, wait_for_lull
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

# Serving applies new reactions itself, so fitting can wait for a burst of events to end.
LULL_S = 1.0
LONGEST_BURST_S = 30.0
FEEDBACK_WAITS_S = 5.0
# Weights fade with time, so a quiet journal is fitted again this often.
FIT_AT_LEAST_EVERY_S = 12 * HOUR_S
FIT_TIMEOUT_S = 120.0
# Most rounds add a few items to the background. It is prepared again once they are this share of it, or this many.
STALE_SHARE = 0.1
MOST_UNPREPARED = 100


@frozen
class _Learn:
    sample: Sequence[Item]
    reply: Reply[Taste]


@frozen
class _Look:
    pass


class Learner:
    def __init__(self, around: Surroundings, journal: Journal) -> None:
        self.mailbox = Mailbox[_Learn | _Look](16)
        self.taste = Latest(fit([], Background.of([]), 0, 0.0))
        self._around = around
        self._journal = journal
        self._merging = trio.CancelScope()

    def hurry(self) -> None:
        """Feedback has come, which does not wait for a long burst of other events to end."""
        self._merging.deadline = min(self._merging.deadline, trio.current_time() + FEEDBACK_WAITS_S)

    async def learn(self, sample: Sequence[Item] = ()) -> Taste:
        """A taste that covers the whole journal, and has this sample of a source's offer as background."""
        return await self.mailbox.ask(partial(_Learn, sample), FIT_TIMEOUT_S)

    async def run(self, started: Started) -> None:
        fitter = _Fitter(self._around, self._journal, self.taste)
        await fitter.learn(())
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch_journal)
            while True:
                # Never bound to a name here: a sample that stayed would pin the memory of its whole catalogue.
                await fitter.handle(await anext(self.mailbox))

    async def _watch_journal(self) -> None:
        watched = (self._journal.position, self._journal.revision)
        while True:
            looked_at = values_of(*watched)
            self.mailbox.offer(_Look())
            with trio.move_on_after(FIT_AT_LEAST_EVERY_S):
                await wait_for_change(*watched, since=looked_at)
            with trio.move_on_at(trio.current_time() + LONGEST_BURST_S) as self._merging:
                await wait_for_lull(*watched, lasting_s=LULL_S)


class _Fitter:
    """What one run of the learner remembers between fits."""

    def __init__(self, around: Surroundings, journal: Journal, taste: Latest[Taste]) -> None:
        self._around = around
        self._journal = journal
        self._taste = taste
        self._background: Background | None = None
        self._background_epoch = -1
        self._unprepared = 0
        self._revision = -1
        self._fitted_s = 0.0

    async def handle(self, message: _Learn | _Look) -> None:
        match message:
            case _Learn(sample, reply):
                await answer(reply, self.learn(sample))
            case _Look():
                await self.learn(())
            case _:
                assert_never(message)

    async def learn(self, sample: Sequence[Item]) -> Taste:
        database, world = self._around.database, self._around.world
        self._unprepared += await database.write(lambda db: background.add(db, sample)) if sample else 0
        now_in = await database.read(epoch.current)
        prepared = len(self._background.keys) if self._background else 0
        if (
            self._unprepared > min(STALE_SHARE * prepared, MOST_UNPREPARED)
            or now_in != self._background_epoch
        ):
            self._background, self._background_epoch, self._unprepared = None, now_in, 0
        if self._background is None:
            offered = await database.read(background.load)
            self._background = await world.blocking(partial(Background.of, offered), abandon_on_cancel=True)
        elif not await self._outdated():
            return self._taste.value
        revision, now_s = self._journal.revision.value, world.now()
        entries, position, stances, read_in = await database.read(_window)
        fitting = partial(fit, entries, self._background, position, now_s, stances)
        self._taste.publish(evolve(await world.blocking(fitting, abandon_on_cancel=True), epoch=read_in))
        self._revision, self._fitted_s = revision, now_s
        return self._taste.value

    async def _outdated(self) -> bool:
        aged = self._around.world.now() - self._fitted_s >= FIT_AT_LEAST_EVERY_S
        if aged or self._revision != self._journal.revision.value:
            return True
        covered = self._taste.value.position
        return bool(
            await self._around.database.read(
                lambda db: events.after(db, covered, (*WINDOW, EventKind.EDIT), 1)
            )
        )


def _window(db: Connection) -> tuple[list[Entry], int, Sequence[Stance], int]:
    stances = stances_in(claims.standing(db, claims.Kind.EDIT))
    return events.latest(db, WINDOW), events.last_position(db), stances, epoch.current(db)
