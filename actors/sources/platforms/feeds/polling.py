"""One poll of one feed."""

import hashlib
from collections.abc import Sequence

from attrs import evolve, frozen

from actors.contracts.source import Fetched, Identifier
from actors.sources.platforms.feeds.discovery import discover
from actors.sources.platforms.feeds.document import Feed
from actors.sources.platforms.feeds.failures import NOT_A_FEED, FeedFailure, Gone, about
from actors.sources.platforms.feeds.items import items_of
from actors.sources.platforms.feeds.reader import Address, Reader
from actors.sources.platforms.feeds.schedule import PollState, wait_after_failure, wait_after_success
from storage.records import Item, Subscription

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@frozen
class Polled:
    subscription: Subscription
    # None are given if the feed failed or has not changed.
    items: Sequence[Item] = ()


async def poll(reader: Reader, platforms: Identifier, subscription: Subscription) -> Polled:
    """The feed's own failure is recorded on the subscription, and not raised."""
    world, state = reader.world, PollState.load(subscription.state)
    try:
        address, answer, feed = await _read(reader, Address(subscription.address, state.public_only), state)
    except FeedFailure as failure:
        now_s, failures = world.now(), state.failures + 1
        next_s = now_s + wait_after_failure(failures, failure.wait_s, world.random)
        state = evolve(
            state, polled_s=now_s, next_poll_s=next_s, failures=failures, gone=isinstance(failure, Gone)
        )
        return Polled(evolve(subscription, state=state.stored(), problem=failure.text))

    now_s, title = world.now(), subscription.title
    items: Sequence[Item] = ()
    if answer.status != 304:
        state = evolve(state, validators=_validators(answer), digest=_digest(answer))
    if feed:
        state, title = evolve(state, ttl_s=feed.ttl_s), title or feed.title
        items = await world.blocking(
            lambda: items_of(feed, address.url, answer.url, platforms, now_s), abandon_on_cancel=True
        )
    next_s = now_s + wait_after_success(answer, state.ttl_s, world.random)
    state = evolve(state, public_only=address.public_only, polled_s=now_s, next_poll_s=next_s, failures=0)
    return Polled(
        evolve(subscription, address=address.url, title=title, state=state.stored(), problem=None), items
    )


async def _read(reader: Reader, address: Address, state: PollState) -> tuple[Address, Fetched, Feed | None]:
    """The feed is None if it has not changed."""
    # Only an address that never gave a feed is searched: later, a page is an error page or a hotel's login.
    if not state.digest:
        found = await discover(reader, address)
        return found.address, found.answer, found.feed
    answer = await reader.get(address, state.validators)
    if answer.status == 304 or _digest(answer) == state.digest:
        return address.after(answer), answer, None
    if feed := await reader.parse(address, answer):
        return address.after(answer), answer, feed
    raise FeedFailure(about(address.url, NOT_A_FEED))


def _digest(answer: Fetched) -> str:
    return hashlib.sha256(answer.body).hexdigest()


def _validators(answer: Fetched) -> dict[str, str]:
    given = {sent_as: answer.headers.get(name, "") for name, sent_as in _VALIDATORS.items()}
    # One that cannot be sent back would fail every later poll.
    return {name: value for name, value in given.items() if value and value.isascii() and value.isprintable()}
