"""Polls those of a source's subscriptions that are due, and keeps what they hold."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import zip_longest
from sqlite3 import Connection

import trio
from attrs import evolve, frozen

from actors.contracts.source import Access, Browsed, Fetched
from actors.sources.fetching import origin
from actors.sources.polling.addresses import Address
from actors.sources.polling.failures import Gone, SiteFailure
from actors.sources.polling.schedule import PollState, wait_after_failure, wait_after_success
from storage import subscriptions
from storage.records import Basis, Candidate, Evidence, Item, Subscription
from storage.wording import Refusal

POLLS_PER_CALL = 16
MOST_CANDIDATES = 3000
# Cards and new subscriptions wait behind a call. Those that were not reached stay due.
POLLING_TIMEOUT_S = 30.0


@frozen
class Reading:
    """One poll that went well."""

    # Where to ask next time.
    address: Address
    answer: Fetched
    state: PollState
    title: str = ""
    # None are given if nothing has changed.
    items: Sequence[Item] = ()


@frozen
class Poller:
    access: Access
    source: str
    # Raises SiteFailure, which is recorded on the subscription.
    read: Callable[[Address, PollState], Awaitable[Reading]]
    polls_per_call: int = POLLS_PER_CALL
    timeout_s: float = POLLING_TIMEOUT_S

    async def browse(self, fresh_since_s: float) -> Browsed:
        polled = await self._poll_all((await self._due(fresh_since_s))[: self.polls_per_call])
        more = polled > 0 and bool(await self._due(fresh_since_s))
        return Browsed(await self.access.database.read(self._candidates), more)

    async def _due(self, fresh_since_s: float) -> list[Subscription]:
        """Most overdue first, but hosts in turn, so that one slow host cannot fill a whole call."""
        added = await self.access.database.read(lambda db: subscriptions.load(db, self.source))
        now_s = self.access.world.now()
        due = (one for one in added if PollState.load(one.state).is_due(now_s, fresh_since_s))
        by_host = defaultdict[str, list[Subscription]](list)
        for one in sorted(due, key=lambda one: PollState.load(one.state).next_poll_s):
            by_host[origin(one.address)[0]].append(one)
        return [one for turn in zip_longest(*by_host.values()) for one in turn if one]

    async def _poll_all(self, due: list[Subscription]) -> int:
        """How many were polled."""
        finished: list[Subscription] = []
        refusals: list[Refusal] = []

        async def poll_and_keep(subscription: Subscription) -> None:
            try:
                polled, items = await self._poll(subscription)
                await self.access.database.write(partial(_keep, polled, items, self.access.world.now()))
                finished.append(polled)
            except Refusal as refusal:
                # No fault of this one's, such as a spent allowance. Raised here, it would arrive in a group.
                refusals.append(refusal)

        with trio.move_on_after(self.timeout_s):
            async with trio.open_nursery() as nursery:
                for subscription in due:
                    nursery.start_soon(poll_and_keep, subscription)
        if refusals and not finished:
            raise refusals[0]
        return len(finished)

    async def _poll(self, subscription: Subscription) -> tuple[Subscription, Sequence[Item]]:
        world, state = self.access.world, PollState.load(subscription.state)
        try:
            read = await self.read(Address(subscription.address, state.public_only), state)
        except SiteFailure as failure:
            now_s, failures = world.now(), state.failures + 1
            next_s = now_s + wait_after_failure(failures, failure.wait_s, world.random)
            state = evolve(
                state, polled_s=now_s, next_poll_s=next_s, failures=failures, gone=isinstance(failure, Gone)
            )
            state = evolve(state, notes=failure.notes or state.notes)
            return evolve(subscription, state=state.stored(), problem=failure.text), ()
        now_s, title = world.now(), subscription.title or read.title
        next_s = now_s + wait_after_success(read.answer, read.state.ttl_s, world.random)
        state = evolve(
            read.state, public_only=read.address.public_only, polled_s=now_s, next_poll_s=next_s, failures=0
        )
        polled = evolve(
            subscription, address=read.address.url, title=title, state=state.stored(), problem=None
        )
        return polled, read.items

    def _candidates(self, db: Connection) -> list[Candidate]:
        leads = {
            one.id: Evidence(Basis.SUBSCRIBED, one.title or origin(one.address)[0])
            for one in subscriptions.load(db, self.source)
        }
        unseen = subscriptions.unseen_items(db, self.source, MOST_CANDIDATES)
        return [Candidate(item, self.source, leads[number], number) for number, item in unseen]


def _keep(polled: Subscription, items: Sequence[Item], now_s: float, db: Connection) -> None:
    """In one transaction, so that validators are never stored without the entries that they stand for."""
    subscriptions.update(db, polled)
    subscriptions.keep_items(db, polled.id, items, now_s)
