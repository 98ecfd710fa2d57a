"""The courier: it decides when something is due, has the keeper hand it out, and tells whoever is watching."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import TypeAlias, assert_never

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import (
    CollectionsChanged,
    DelightAnswered,
    DelightFound,
    DelightsChanged,
    FeedChanged,
    FindsSeen,
    PicksReady,
)
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.llm.models import Models
from actors.pool.delivery import choosing, new_finds
from actors.pool.delivery.choosing import Choice, Hides
from actors.pool.delivery.introducing import Introducer
from actors.pool.delivery.showcase import COLLECTIONS_FOR_S, DELIGHTS_FOR_S, Showcase, awaits_answer
from actors.pool.delivery.threads import Thread, thread_of
from actors.pool.delivery.timing import Agenda, are_current, until_next_mark_s
from actors.pool.expression import Writer
from actors.pool.keeper import PoolKeeper
from actors.pool.shelf import Shelf
from actors.soul.profile import Profile
from storage import deliveries, epoch, notes, recommendations
from storage.deliveries import Kind
from storage.local_time import local_day
from storage.records import Item, Verdict
from storage.wording import Refusal
from supervision.latest import Latest, Tally, values_of, wait_for_change
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Started

NOTE = "courier"
# Timers stop while a computer sleeps, so the wall clock is looked at this often.
LOOK_EVERY_S = 300.0
ANSWERS_EVERY_S = 0.25
MOST_UNANSWERED = 3
# What comes unasked leaves the feed at least a page.
LEFT_FOR_THE_FEED = 10
FEWEST_PICKS = 3


@frozen
class _Note:
    visited_s: float = 0.0


@frozen
class _Round:
    reply: Reply[Agenda]


@frozen
class _PickNow:
    reply: Reply[None]


@frozen
class _CollectNow:
    reply: Reply[None]


@frozen
class _MarkSent:
    number: int
    reply: Reply[None]


@frozen
class _NoteLook:
    reply: Reply[None]


_Message: TypeAlias = _Round | _PickNow | _CollectNow | _MarkSent | _NoteLook


class Courier:
    def __init__(
        self,
        around: Surroundings,
        models: Models,
        profile: Latest[Profile],
        keeper: PoolKeeper,
        writer: Writer,
    ) -> None:
        self.mailbox = Mailbox[_Message](16)
        self.showcase = Showcase(keeper)
        self._around, self._database, self._profile, self._keeper = around, around.database, profile, keeper
        self._introducer = Introducer(around, models, writer, self.showcase)
        # A start at login counts as activity, but is no visit.
        self._started_s = around.presence.active_s.value
        self._called_s = Latest(0.0)
        self._made = Tally()

    async def pick_now(self) -> None:
        """Make today's picks, unless there are some to show."""
        await self.mailbox.ask(_PickNow)

    async def collect_now(self) -> None:
        await self.mailbox.ask(_CollectNow)

    async def mark_sent(self, number: int) -> None:
        await self.mailbox.ask(partial(_MarkSent, number))

    async def new_finds(self) -> int:
        return await self._database.read(partial(new_finds.count, self._keeper))

    async def note_look(self) -> None:
        await self.mailbox.ask(_NoteLook)

    def note_call(self) -> None:
        """Someone wants picks, though they may not be at the computer: a feed reader, say. It lets no model work."""
        self._called_s.publish(self._around.world.now())

    async def run(self, started: Started) -> None:
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
                nursery.start_soon(self._report_answers)
                nursery.start_soon(self._introducer.keep_up, self._made)
            async for message in self.mailbox:
                match message:
                    case _Round(reply):
                        await answer(reply, self._round())
                    case _PickNow(reply):
                        await answer(reply, self._pick_now())
                    case _CollectNow(reply):
                        await answer(reply, self._collect())
                    case _MarkSent(number, reply):
                        marking = partial(deliveries.mark_sent, number=number)
                        await answer(reply, self._database.write(marking, urgent=True))
                    case _NoteLook(reply):
                        await answer(reply, self._note_look())
                    case _:
                        assert_never(message)

    async def _note_look(self) -> None:
        if await self.new_finds():
            await self._database.write(partial(new_finds.note_look, self._around.world.now()), urgent=True)
            self._around.news.publish(FindsSeen())

    async def _schedule(self) -> None:
        around = self._around
        wakers = (around.settings, around.presence.active_s, self._called_s, self._keeper.is_empty)
        while True:
            looked_at, is_away = values_of(*wakers), False
            # A full disk or a keeper that is restarting is left for the next look.
            with suppress(Refusal, ActorGone, trio.TooSlowError):
                is_away = (await self.mailbox.ask(_Round, math.inf)).is_away
            mark_s = until_next_mark_s(around.settings.value.delivery, around.world.now())
            with trio.move_on_after(math.inf if is_away else min(mark_s, LOOK_EVERY_S)):
                await wait_for_change(*wakers, since=looked_at)
            await trio.sleep(1)

    async def _round(self) -> Agenda:
        agenda = await self._agenda()
        if agenda.wants_picks and self._spare >= FEWEST_PICKS:
            await self._pick(min(choosing.PICKS, self._spare))
            if agenda.wants_collection and self._spare >= choosing.COLLECTED:
                await self._collect()
            agenda = await self._agenda()
        if agenda.wants_announcement:
            await self._announce_picks()
        if agenda.wants_delight:
            await self._delight()
        return agenda

    @property
    def _spare(self) -> int:
        return self._keeper.stock.value.pooled - LEFT_FOR_THE_FEED

    async def _agenda(self) -> Agenda:
        around = self._around
        note, ledger = await self._database.read(
            lambda db: (notes.load(db, NOTE, _Note), deliveries.ledger(db))
        )
        active_s = around.presence.active_s.value
        visited_s = max(self._called_s.value, 0.0 if active_s == self._started_s else active_s)
        if visited_s and abs(visited_s - note.visited_s) >= HOUR_S:
            await self._database.write(partial(notes.save, owner=NOTE, note=_Note(visited_s)))
        return Agenda(around.settings.value.delivery, ledger, visited_s or note.visited_s, around.world.now())

    async def _pick_now(self) -> None:
        self.note_call()
        today = local_day(self._around.world.now())
        if all(one.day != today for one in await self._database.read(self.showcase.picks)):
            await self._pick(choosing.PICKS)
        if (await self._agenda()).wants_announcement:
            await self._announce_picks()

    async def _pick(self, count: int) -> None:
        await self._deliver(Kind.PICKS, partial(choosing.choose_picks, count, self._keeper.shown))

    async def _announce_picks(self) -> None:
        now_s = self._around.world.now()
        made = await self._database.read(partial(deliveries.load, kind=Kind.PICKS, since_s=0.0))
        chosen = self._around.settings.value.delivery
        for one in (one for one in made if not one.is_sent and are_current(chosen, one.made_s, now_s)):
            await self._database.write(partial(deliveries.mark_sent, number=one.id))
            if count := sum(map(self.showcase.is_shown, one.cards)):
                self._around.news.publish(PicksReady(one.day, count))

    async def _collect(self) -> None:
        lately = await self._threads_of(Kind.COLLECTION, COLLECTIONS_FOR_S)
        if await self._deliver(Kind.COLLECTION, partial(choosing.choose_collection, lately)):
            self._around.news.publish(CollectionsChanged())

    async def _delight(self) -> None:
        if sum(map(awaits_answer, await self._database.read(self.showcase.delights))) >= MOST_UNANSWERED:
            return
        lately = await self._threads_of(Kind.DELIGHT, DELIGHTS_FOR_S)
        if await self._deliver(Kind.DELIGHT, partial(choosing.choose_delight, lately)):
            for newest in (await self._database.read(self.showcase.delights))[:1]:
                self._around.news.publish(DelightFound(newest))

    async def _threads_of(self, kind: Kind, for_s: float) -> set[Thread | None]:
        since_s = self._around.world.now() - for_s
        made = await self._database.read(partial(deliveries.load, kind=kind, since_s=since_s))
        return {thread_of(card.evidence) for one in made for card in one.cards[:1]}

    async def _deliver(self, kind: Kind, choose: Callable[[Shelf, Hides], Choice]) -> bool:
        """Whether anything went out. What was chosen may have been seen or served meanwhile."""
        keeper, world, now_s = self._keeper, self._around.world, self._around.world.now()
        shelf = (await keeper.current_shelf()).from_sources(self._around.shares)
        # A delight must stand out on its own merit.
        shelf = shelf if kind is Kind.DELIGHT else shelf.at(now_s)
        choice = await world.blocking(
            partial(choose, shelf, lambda one: keeper.rulebook.hides(one.item, one.source)),
            abandon_on_cancel=True,
        )
        if not choice.picks:
            return False

        def commit(db: Connection) -> list[Item]:
            epoch.check(db, shelf.taste.epoch)
            if cards := recommendations.serve_aside(db, choice.picks, now_s):
                deliveries.add(db, kind, cards, now_s, choice.score)
            return [card.item for card in cards]

        if not await keeper.hand_out(commit):
            return False
        self._made.advance()
        self._around.news.publish(FeedChanged())
        return True

    async def _report_answers(self) -> None:
        """A delight is a card like any other, so it can be answered, restored or hidden in many places."""
        wakers = (self._made, self._keeper.journal.position, self._keeper.rulebook.rules, self._profile)
        before = None
        while True:
            looked_at = values_of(*wakers)
            with suppress(Refusal):
                before = await self._report_changes(before)
            await trio.sleep(ANSWERS_EVERY_S)
            watched = wakers if before else wakers[:1]
            await wait_for_change(*watched, since=looked_at[: len(watched)])

    async def _report_changes(
        self, before: dict[int, tuple[Verdict | None, bool]] | None
    ) -> dict[int, tuple[Verdict | None, bool]]:
        since_s, news = self._around.world.now() - DELIGHTS_FOR_S, self._around.news
        made = await self._database.read(partial(deliveries.load, kind=Kind.DELIGHT, since_s=since_s))
        cards = [card for one in made for card in one.cards]
        states = {card.id: (card.verdict, self.showcase.is_shown(card)) for card in cards}
        if before is not None and states != before:
            for card in cards:
                was, _ = before.get(card.id, (None, True))
                if card.verdict is not was and card.verdict in (Verdict.LIKE, Verdict.DISLIKE):
                    news.publish(DelightAnswered(card.item.identity, f"{card.verdict}d"))
            pending = sum(verdict is None and is_shown for verdict, is_shown in states.values())
            news.publish(DelightsChanged(len(states.keys() - before.keys()), pending))
        return states
