"""Looks after the profile by rule: trends and probes as it changes, and a round of consolidation twice a day."""

import random
from contextlib import suppress
from functools import partial

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import ProbeRaised
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.journal.signals import Signal
from actors.soul.confusions import tend_confusions
from actors.soul.consolidation import consolidate, unsupported
from actors.soul.guessing import guesses
from actors.soul.probes import raise_probes, tend_probes
from actors.soul.profile import Profile
from actors.soul.profiler import Profiler
from actors.soul.trends import trend_revisions
from actors.taste.learner import FIT_TIMEOUT_S
from storage import notes
from storage.claims import Revision
from storage.wording import Refusal
from supervision.latest import wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

MERGE_S = 5.0
ROUND_EVERY_S = 12 * HOUR_S
# Fewer say too little to guess from.
ENOUGH_SIGNALS = 5


@frozen
class _Note:
    position: int = 0
    at_s: float = 0.0


@frozen
class _Tend:
    reply: Reply[None]


class Tender:
    def __init__(self, around: Surroundings, profiler: Profiler) -> None:
        self.mailbox = Mailbox[_Tend](4)
        self._around, self._profiler = around, profiler

    async def catch_up(self) -> None:
        await self.mailbox.ask(_Tend, FIT_TIMEOUT_S)

    async def run(self, started: Started) -> None:
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await answer(message.reply, self._tend())

    async def _schedule(self) -> None:
        """The taste is fitted again twice a day even when nothing happens, so that is the clock here too."""
        profile = self._profiler.profile
        while True:
            await trio.sleep(MERGE_S)
            tended = profile.value.signals
            # After a full disk or a forgetting, the next change brings another try.
            with suppress(Refusal):
                await self.catch_up()
            await wait_until(partial(self._has_moved_from, tended), profile)

    def _has_moved_from(self, signals: tuple[Signal, ...]) -> bool:
        return self._profiler.profile.value.signals is not signals

    async def _tend(self) -> None:
        database, world = self._around.database, self._around.world
        profile, now_s = self._profiler.profile.value, world.now()
        await self._profiler.revise(
            await world.blocking(partial(_routine, profile, now_s), abandon_on_cancel=True), profile
        )
        profile = self._profiler.profile.value
        last = await database.read(lambda db: notes.load(db, "tender", _Note))
        has_changed = profile.position > last.position and len(profile.signals) >= ENOUGH_SIGNALS
        if has_changed and not 0 <= now_s - last.at_s < ROUND_EVERY_S:
            rounding = partial(_round, profile, now_s, random.Random(world.random.random()))
            tidying, probing = await world.blocking(rounding, abandon_on_cancel=True)
            await self._profiler.revise([*tidying, *filter(None, [probing])], profile)
            await database.write(lambda db: notes.save(db, "tender", _Note(profile.position, now_s)))
            if probing:
                self._around.news.publish(ProbeRaised(probing.opens[0]))


def _routine(profile: Profile, now_s: float) -> list[Revision]:
    return [
        *trend_revisions(profile, now_s),
        *tend_probes(profile, now_s),
        *tend_confusions(profile, now_s),
        *unsupported(profile),
    ]


def _round(profile: Profile, now_s: float, chance: random.Random) -> tuple[list[Revision], Revision | None]:
    return list(consolidate(profile, now_s)), raise_probes(profile, guesses(profile, chance), now_s)
