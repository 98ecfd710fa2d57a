"""The operations of the feeds source: subscribing, and polling what is due."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from sqlite3 import Connection

import trio

from actors.contracts.source import Access, Browsed
from actors.sources.fetching import origin
from actors.sources.platforms.feeds.discovery import Found, discover
from actors.sources.platforms.feeds.failures import NoAnswer
from actors.sources.platforms.feeds.guessing import spelled_out
from actors.sources.platforms.feeds.polling import Polled, poll
from actors.sources.platforms.feeds.reader import Address, Reader
from actors.sources.platforms.feeds.schedule import PollState
from storage import subscriptions
from storage.records import Basis, Candidate, Evidence, Subscription
from storage.wording import Refusal, Text

NAME = "feeds"
POLLS_PER_CALL = 16
MOST_CANDIDATES = 3000
# Cards and new subscriptions wait behind a call. Feeds that were not reached stay due.
POLLING_TIMEOUT_S = 30.0

_NOT_AN_ADDRESS = Text(
    "这不是网址。请填写网站或订阅源的地址，例如 https://example.com/feed.xml。",
    "That is not a web address. Give a site's or a feed's, such as https://example.com/feed.xml.",
)


class FeedsClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def subscribe(self, address: str, platform: str) -> Subscription:
        found = await self._find(address)
        url, state = found.address.url, PollState(public_only=found.address.public_only)
        return Subscription(NAME, url, found.feed.title or origin(url)[0], state=state.stored())

    async def browse(self, fresh_since_s: float = 0.0) -> Browsed:
        polled = await self._poll_all((await self._due(fresh_since_s))[:POLLS_PER_CALL])
        more = polled > 0 and bool(await self._due(fresh_since_s))
        return Browsed(await self._access.database.read(_candidates), more)

    async def _find(self, typed: str) -> Found:
        urls, reader = spelled_out(typed), Reader(self._access)
        if not urls:
            raise Refusal(_NOT_AN_ADDRESS)
        try:
            return await discover(reader, Address(urls[0]))
        except NoAnswer:
            for url in urls[1:]:
                with suppress(NoAnswer):
                    return await discover(reader, Address(url))
            raise

    async def _due(self, fresh_since_s: float) -> list[Subscription]:
        """Most overdue first, but hosts in turn, so that one slow host cannot fill a whole call."""
        feeds = await self._access.database.read(lambda db: subscriptions.load(db, NAME))
        now_s = self._access.world.now()
        due = (feed for feed in feeds if PollState.load(feed.state).is_due(now_s, fresh_since_s))
        by_host = defaultdict[str, list[Subscription]](list)
        for feed in sorted(due, key=lambda feed: PollState.load(feed.state).next_poll_s):
            by_host[origin(feed.address)[0]].append(feed)
        return [feed for turn in zip_longest(*by_host.values()) for feed in turn if feed]

    async def _poll_all(self, feeds: list[Subscription]) -> int:
        """How many were polled."""
        access, reader = self._access, Reader(self._access)
        finished: list[Polled] = []
        refusals: list[Refusal] = []

        async def poll_and_keep(feed: Subscription) -> None:
            try:
                polled = await poll(reader, access.platforms, feed)
                await access.database.write(partial(_keep, polled, access.world.now()))
                finished.append(polled)
            except Refusal as refusal:
                # No fault of this feed's, such as a spent allowance. Raised here, it would arrive in a group.
                refusals.append(refusal)

        with trio.move_on_after(POLLING_TIMEOUT_S):
            async with trio.open_nursery() as nursery:
                for feed in feeds:
                    nursery.start_soon(poll_and_keep, feed)
        if refusals and not finished:
            raise refusals[0]
        return len(finished)


def _keep(polled: Polled, now_s: float, db: Connection) -> None:
    """In one transaction, so that validators are never stored without the entries that they stand for."""
    subscriptions.update(db, polled.subscription)
    subscriptions.keep_items(db, polled.subscription.id, polled.items, now_s)


def _candidates(db: Connection) -> list[Candidate]:
    leads = {
        feed.id: Evidence(Basis.SUBSCRIBED, feed.title or origin(feed.address)[0])
        for feed in subscriptions.load(db, NAME)
    }
    unseen = subscriptions.unseen_items(db, NAME, MOST_CANDIDATES)
    return [Candidate(item, NAME, leads[number], number) for number, item in unseen]
