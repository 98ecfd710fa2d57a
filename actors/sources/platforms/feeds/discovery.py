"""From an address that may be a page to a feed that parses."""

from contextlib import suppress

import trio
from attrs import frozen

from actors.contracts.source import Fetched
from actors.sources.platforms.feeds import guessing
from actors.sources.platforms.feeds.document import Feed
from actors.sources.platforms.feeds.failures import (
    NONE_FOUND,
    NOT_A_FEED,
    TOO_SLOW,
    FeedFailure,
    NoAnswer,
    about,
)
from actors.sources.platforms.feeds.reader import Address, Reader

SEARCH_TIMEOUT_S = 60.0


@frozen
class Found:
    address: Address
    answer: Fetched
    feed: Feed


async def discover(reader: Reader, given: Address) -> Found:
    """Raises FeedFailure."""
    # Before the page, since these sites often turn a program away from their pages.
    if ruled := guessing.by_site_rule(given.url):
        with suppress(FeedFailure):
            return await _read(reader, given.leading_to(ruled))
    answer = await reader.get(given)
    if feed := await reader.parse(given, answer):
        return Found(given.after(answer), answer, feed)
    with trio.move_on_after(SEARCH_TIMEOUT_S):
        return await _search(reader, given, answer)
    raise FeedFailure(about(given.url, TOO_SLOW))


async def _search(reader: Reader, given: Address, page: Fetched) -> Found:
    failures = []
    for url in await reader.world.blocking(lambda: guessing.linked_from(page), abandon_on_cancel=True):
        try:
            return await _read(reader, given.leading_to(url))
        except FeedFailure as failure:
            failures.append(failure.text)
    for url in guessing.usual_places(page.url):
        try:
            return await _read(reader, given.leading_to(url))
        except FeedFailure as failure:
            if isinstance(failure, NoAnswer) or failure.wait_s:
                break
    # Why an announced feed failed is worth telling. Why a guess failed is not.
    raise FeedFailure(failures[0] if failures else about(given.url, NONE_FOUND))


async def _read(reader: Reader, address: Address) -> Found:
    answer = await reader.get(address)
    if feed := await reader.parse(address, answer):
        return Found(address.after(answer), answer, feed)
    raise FeedFailure(about(address.url, NOT_A_FEED))
