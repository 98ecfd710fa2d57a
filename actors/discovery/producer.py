"""One source's producer. With no demand it waits and costs nothing; with demand it runs rounds."""

import math
from contextlib import suppress
from functools import partial

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.source import ListsUploads, Subscribes
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.discovery.rounds import Collaborators, Harvest, Rounds
from actors.sources.link import Link
from storage.wording import Refusal
from supervision.latest import Latest, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

# Supply starts when this much of a source's part is missing, so that one reshuffle causes no requests.
REFILL_AT = 0.1
# When the taste has moved, this much of a full pool is contested by new finds.
TURNOVER = 1 / 3
REST_S = 30 * 60.0
FIRST_RETRY_S = 30.0
ROUNDS_PER_RUN = 20
# No further round is begun after this long. Each request has a time limit of its own.
LONGEST_RUN_S = 600.0
TRACK_EVERY_S = 60 * 60.0
# How many new uploads may contest places in a full pool at one look.
TRACKED_PLACES = 5


@frozen
class _Supply:
    only_due: bool
    reply: Reply[Harvest]


class Producer:
    def __init__(self, around: Surroundings, link: Link, others: Collaborators) -> None:
        self.mailbox = Mailbox[_Supply](8)
        self.last_harvest = Harvest()
        self._around, self._link, self._others = around, link, others
        self._source, self._keeper = link.source, others.keeper
        self.rounds = Rounds(around, link, others)
        self._prompted = Latest(False)
        self._fresh_since_s = 0.0

    async def supply(self) -> Harvest:
        """Run rounds now, until the demand is met or the source has no more."""
        return await self.mailbox.ask(partial(_Supply, False), math.inf)

    def want_fresh(self, since_s: float) -> None:
        """Have the next rounds read every feed that was last read before then, however full the pool is."""
        if self._source.offers(Subscribes) and not self._source.subscribes_to_files:
            self._fresh_since_s = since_s

    def prompt(self) -> None:
        """End any rest: the user has added a subscription, turned the source on or asked for more."""
        self._prompted.publish(True)

    async def run(self, started: Started) -> None:
        await self.rounds.load()
        self._keeper.set_resting(self._source.name, resting=False)
        started()
        try:
            async with trio.open_nursery() as nursery:
                if self._around.scheduled:
                    nursery.start_soon(self._schedule)
                    nursery.start_soon(self._keep_tracking)
                async for message in self.mailbox:
                    await answer(message.reply, self._track() if message.only_due else self._supply())
        finally:
            self._keeper.set_resting(self._source.name, resting=True)

    async def _schedule(self) -> None:
        profile, meanings = self._others.profiler.profile, self._others.appraiser.revision
        wakers = (self._prompted, profile, meanings, self._around.settings, self._keeper.stock)
        retry_s = FIRST_RETRY_S
        while True:
            await wait_until(lambda: self._on and (self._stirred or self._running_low), *wakers)
            try:
                problem = (await self.supply()).problem
            except Refusal as refusal:
                problem = refusal.text
            if problem:
                cooling_s = self._link.standing.value.cooling_s(self._around.world.now())
                with trio.move_on_after(min(max(retry_s, cooling_s), REST_S)):
                    await wait_until(lambda: self._prompted.value, self._prompted)
                retry_s = min(retry_s * 2, REST_S)
                continue
            retry_s = FIRST_RETRY_S
            if self._source.name in self._keeper.resting.value:
                with trio.move_on_after(REST_S):
                    await wait_until(lambda: self._stirred or not self._on, *wakers)

    async def _keep_tracking(self) -> None:
        """Creators are looked in on even while the pool is full, but only if the user has been about lately."""
        if not self._source.offers(ListsUploads):
            return
        presence = self._around.presence
        while True:
            await trio.sleep(TRACK_EVERY_S)
            await wait_until(lambda: self._on, self._around.settings)
            await wait_until(
                lambda: abs(self._around.world.now() - presence.active_s.value) < DAY_S, presence.active_s
            )
            with suppress(Refusal):
                await self.mailbox.ask(partial(_Supply, True), math.inf)

    async def _track(self) -> Harvest:
        if not (self._on and await self.rounds.has_due_queries()):
            return Harvest()
        with self._around.work.track() as report:
            return await self.rounds.run(TRACKED_PLACES, 0.0, report, only_due=True)

    @property
    def _on(self) -> bool:
        return self._source.name in self._around.shares

    @property
    def _demand(self) -> int:
        return self._keeper.stock.value.demand.get(self._source.name, 0)

    @property
    def _part(self) -> int:
        return self._demand + self._keeper.stock.value.held.get(self._source.name, 0)

    @property
    def _running_low(self) -> bool:
        return self._demand > 0 and self._demand >= REFILL_AT * self._part

    @property
    def _stirred(self) -> bool:
        return self._prompted.value or self._sees_anew

    @property
    def _sees_anew(self) -> bool:
        return self.rounds.taste_moved or self.rounds.meanings_arrived

    async def _supply(self) -> Harvest:
        self._prompted.publish(False)
        fresh_since_s, self._fresh_since_s = self._fresh_since_s, 0.0
        contesting = bool(fresh_since_s) or self._sees_anew or await self.rounds.has_new_subscription()
        total, barren, ends_s = Harvest(), 0, trio.current_time() + LONGEST_RUN_S
        # The keeper may not have seen the switch that turned this source on yet.
        await wait_until(
            lambda: self._source.name in self._keeper.stock.value.demand or not self._on,
            self._keeper.stock,
            self._around.settings,
        )
        with self._around.work.track() as report:
            for _ in range(ROUNDS_PER_RUN):
                if not (self._on and (self._demand or contesting)) or trio.current_time() > ends_s:
                    break
                missing = self._demand * self._keeper.stock.value.candidates_per_place
                wanted = max(missing, math.ceil(TURNOVER * self._part) if contesting else 0)
                harvest = await self.rounds.run(wanted, fresh_since_s, report)
                total = Harvest(
                    total.found + harvest.found, total.admitted + harvest.admitted, harvest.problem
                )
                self.last_harvest = total
                barren = 0 if harvest.admitted else barren + 1
                spent = bool(harvest.problem) or not harvest.more or barren == 2
                self._keeper.set_resting(
                    self._source.name, resting=spent and harvest.admitted < max(wanted, 1)
                )
                # Unread subscriptions and new interests each get their chance, however full the pool is.
                contesting = harvest.more and (self._source.offers(Subscribes) or self.rounds.has_more_due)
                if spent:
                    break
        return total
