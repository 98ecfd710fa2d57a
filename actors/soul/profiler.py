"""The profile's only writer. It commits every change to the claims, and draws the profile again after each."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar, assert_never

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import ProfileUpdated
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.soul.edits import Pen
from actors.soul.mirror import mirror_of
from actors.soul.profile import Profile, draw_profile
from actors.taste.learner import FIT_TIMEOUT_S, Learner
from actors.taste.ranker import Taste
from storage import claims, epoch, events
from storage.claims import Revision
from storage.home import Home, write_private
from storage.wording import Refusal, system_language
from supervision.latest import Latest, wait_for_change
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

log = logging.getLogger(__name__)

T = TypeVar("T")


@frozen
class _Write:
    change: Callable[[Pen], Any]
    reply: Reply[Any]


@frozen
class _Draw:
    reply: Reply[Profile]


@frozen
class _Look:
    pass


class Profiler:
    def __init__(self, around: Surroundings, home: Home, journal: Journal, learner: Learner) -> None:
        self.mailbox = Mailbox[_Write | _Draw | _Look](32)
        self.profile = Latest(Profile())
        self._around, self._home, self._journal, self._learner = around, home, journal, learner
        self._drawn_from: Taste | None = None
        self._mirrored = ""
        # Set while the file is out of date, and so may hold something forgotten.
        self.mirror_problem: Refusal | None = None

    async def current(self) -> Profile:
        """The profile once everything recorded so far has been learned."""
        await self._learner.learn()
        return await self.mailbox.ask(_Draw, FIT_TIMEOUT_S)

    async def write(self, change: Callable[[Pen], T]) -> T:
        """Runs in one transaction. The profile shows the result by the time that this returns."""
        result: T = await self.mailbox.ask(partial(_Write, change), FIT_TIMEOUT_S)
        return result

    async def revise(self, revisions: Sequence[Revision], drawn_from: Profile) -> None:
        """Raises `epoch.Outdated` if something has been forgotten since that profile."""

        def commit(pen: Pen) -> None:
            epoch.check(pen.db, drawn_from.epoch)
            with pen.keeping_interests_in_step():
                for revision in revisions:
                    claims.revise(pen.db, revision, pen.now_s)

        if revisions:
            await self.write(commit)

    async def run(self, started: Started) -> None:
        await self._draw()
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch)
            async for message in self.mailbox:
                match message:
                    case _Write(change, reply):
                        await answer(reply, self._write(change))
                    case _Draw(reply):
                        await answer(reply, self._draw_if_behind())
                    case _Look():
                        await self._draw_if_behind()
                    case _:
                        assert_never(message)

    async def _watch(self) -> None:
        while True:
            taste = self._learner.taste.value
            self.mailbox.offer(_Look())
            await wait_for_change(self._learner.taste, since=(taste,))

    async def _write(self, change: Callable[[Pen], T]) -> T:
        world = self._around.world

        def commit(db: Connection) -> tuple[T, int]:
            return change(Pen(db, world.now(), world.new_id)), events.last_position(db)

        result, position = await self._around.database.write(commit, urgent=True)
        self._journal.advance(position)
        await self._draw()
        return result

    async def _draw_if_behind(self) -> Profile:
        if self._drawn_from is not self._learner.taste.value:
            await self._draw()
        return self.profile.value

    async def _draw(self) -> None:
        world, taste, before = self._around.world, self._learner.taste.value, self.profile.value
        standing = await self._around.database.read(claims.standing)
        profile = await world.blocking(
            partial(draw_profile, taste, standing, world.now()), abandon_on_cancel=True
        )
        await self._mirror(profile)
        if (profile.position, profile.epoch, profile.claims) != (
            before.position,
            before.epoch,
            before.claims,
        ):
            self._around.news.publish(ProfileUpdated())
        self._drawn_from = taste
        self.profile.publish(profile)

    async def _mirror(self, profile: Profile) -> None:
        text = mirror_of(profile, self._around.settings.value.language_or(system_language()))
        # A home that has never held an event gets no file.
        if (profile.position or profile.epoch) and (text != self._mirrored or self.mirror_problem):
            try:
                await self._around.world.blocking(partial(write_private, self._home.profile, text))
                self._mirrored, self.mirror_problem = text, None
            except Refusal as refusal:
                self.mirror_problem = refusal
                log.warning("%s", refusal)
