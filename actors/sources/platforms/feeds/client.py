"""The operations of the feeds source: subscribing, and polling what is due."""

from functools import partial

from attrs import evolve

from actors.contracts.source import Access, Browsed
from actors.sources.fetching import origin
from actors.sources.platforms.feeds.discovery import Found, NoFeed, discover, found_in
from actors.sources.platforms.feeds.items import items_of
from actors.sources.polling.addresses import Address, first_reached
from actors.sources.polling.failures import WrongKind
from actors.sources.polling.poller import Poller, Reading
from actors.sources.polling.reader import Reader
from actors.sources.polling.schedule import PollState
from storage.records import Subscription

NAME = "feeds"

_FEED_TYPES = "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.8"


class FeedsClient:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._reader = Reader(access, _FEED_TYPES)

    async def subscribe(self, address: str, platform: str) -> Subscription:
        try:
            found = await first_reached(address, partial(discover, self._reader))
        except NoFeed as none:
            raise WrongKind(none.text) from none
        url, state = found.address.url, PollState(public_only=found.address.public_only)
        return Subscription(NAME, url, found.feed.title or origin(url)[0], state=state.stored())

    async def browse(self, fresh_since_s: float = 0.0) -> Browsed:
        return await Poller(self._access, NAME, self._read).browse(fresh_since_s)

    async def _read(self, address: Address, state: PollState) -> Reading:
        # Only an address that never gave a feed is searched: later, a page is an error page or a hotel's login.
        if not state.digest:
            return await self._reading(await discover(self._reader, address), state)
        answer = await self._reader.get(address, state.validators)
        if state.has_seen(answer):
            return Reading(address.after(answer), answer, state.having_read(answer))
        return await self._reading(await found_in(self._reader, address, answer), state)

    async def _reading(self, found: Found, state: PollState) -> Reading:
        access, feed, answer = self._access, found.feed, found.answer
        listing = partial(items_of, feed, found.address.url, answer.url, access.platforms, access.world.now())
        items = await access.world.blocking(listing, abandon_on_cancel=True)
        state = evolve(state.having_read(answer), ttl_s=feed.ttl_s)
        return Reading(found.address, answer, state, feed.title, items)
