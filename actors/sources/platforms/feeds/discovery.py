"""From an address that may be a page to a feed that parses."""

from contextlib import suppress

import trio
from attrs import frozen

from actors.contracts.source import Fetched
from actors.sources.platforms.feeds import guessing
from actors.sources.platforms.feeds.document import BrokenFeed, Feed
from actors.sources.platforms.feeds.parsing import parse_feed
from actors.sources.polling.addresses import Address
from actors.sources.polling.failures import NoAnswer, SiteFailure, about
from actors.sources.polling.reader import Reader
from storage.wording import Text

SEARCH_TIMEOUT_S = 60.0
PARSE_TIMEOUT_S = 30.0

_NOT_A_FEED = Text("{site} 返回的不是订阅源。", "{site} sent something that is not a feed.")
_BROKEN = Text("{site} 的订阅源已损坏或不完整，无法读取。", "The feed at {site} is damaged or cut short.")
_NONE_FOUND = Text(
    "{site} 不是订阅源，在该网站上也没有找到订阅源。",
    "{site} is not a feed, and no feed was found on that site.",
)
_TOO_SLOW = Text("读取 {site} 的订阅源用时过长。", "Reading a feed from {site} took too long.")


class NoFeed(SiteFailure):
    """The page was read, but led to no feed."""


@frozen
class Found:
    address: Address
    answer: Fetched
    feed: Feed


async def discover(reader: Reader, given: Address) -> Found:
    """Raises SiteFailure."""
    # Before the page, since these sites often turn a program away from their pages.
    if ruled := guessing.by_site_rule(given.url):
        with suppress(SiteFailure):
            return await _read(reader, given.leading_to(ruled))
    answer = await reader.get(given)
    if feed := await _feed_in(reader, given, answer):
        return Found(given.after(answer), answer, feed)
    with trio.move_on_after(SEARCH_TIMEOUT_S):
        return await _search(reader, given, answer)
    raise NoFeed(about(given.url, _TOO_SLOW))


async def _feed_in(reader: Reader, address: Address, answer: Fetched) -> Feed | None:
    """None if it is no feed at all. Raises SiteFailure."""
    content_type = answer.headers.get("content-type", "")
    try:
        with trio.move_on_after(PARSE_TIMEOUT_S):
            return await reader.world.blocking(
                lambda: parse_feed(answer.body, content_type), abandon_on_cancel=True
            )
    except BrokenFeed as broken:
        raise SiteFailure(about(address.url, _BROKEN)) from broken
    raise SiteFailure(about(address.url, _TOO_SLOW))


async def _search(reader: Reader, given: Address, page: Fetched) -> Found:
    failures = []
    for url in await reader.world.blocking(lambda: guessing.linked_from(page), abandon_on_cancel=True):
        try:
            return await _read(reader, given.leading_to(url))
        except SiteFailure as failure:
            failures.append(failure.text)
    for url in guessing.usual_places(page.url):
        try:
            return await _read(reader, given.leading_to(url))
        except SiteFailure as failure:
            if isinstance(failure, NoAnswer) or failure.wait_s:
                break
    # Why an announced feed failed is worth telling. Why a guess failed is not.
    raise NoFeed(failures[0] if failures else about(given.url, _NONE_FOUND))


async def _read(reader: Reader, address: Address) -> Found:
    return await found_in(reader, address, await reader.get(address))


async def found_in(reader: Reader, address: Address, answer: Fetched) -> Found:
    """Raises SiteFailure, also if it is no feed at all."""
    if feed := await _feed_in(reader, address, answer):
        return Found(address.after(answer), answer, feed)
    raise SiteFailure(about(address.url, _NOT_A_FEED))
