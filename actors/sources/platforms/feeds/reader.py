"""Fetches and parses for the feeds source, with one request to a host at a time."""

from collections import defaultdict
from collections.abc import Mapping

import trio
from attrs import frozen

from actors.contracts.source import Access, Fetched
from actors.sources.fetching import Unreachable, origin
from actors.sources.platforms.feeds.document import BrokenFeed, Feed
from actors.sources.platforms.feeds.failures import (
    BROKEN,
    TOO_SLOW,
    FeedFailure,
    NoAnswer,
    about,
    check_answer,
)
from actors.sources.platforms.feeds.parsing import parse_feed
from storage.wording import Cause, Refusal

PARSE_TIMEOUT_S = 30.0
_HEADERS = {
    "User-Agent": "OpenBiliClaw (personal feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.8",
}


@frozen
class Address:
    url: str
    # True once a page or a redirect has led away from the origin that the user gave.
    public_only: bool = False

    def leading_to(self, url: str) -> "Address":
        return Address(url, self.public_only or origin(url) != origin(self.url))

    def after(self, answer: Fetched) -> "Address":
        """Where to ask next time."""
        return self.leading_to(answer.url) if answer.moved_for_good else self


class Reader:
    def __init__(self, access: Access) -> None:
        self.world = access.world
        self._access = access
        self._turns = defaultdict[str, trio.StrictFIFOLock](trio.StrictFIFOLock)

    async def get(self, address: Address, validators: Mapping[str, str] | None = None) -> Fetched:
        """The document, or a 304 if validators were sent. Raises FeedFailure."""
        headers = {**_HEADERS, **(validators or {})}
        try:
            async with self._turns[origin(address.url)[0]]:
                answer = await self._access.get(
                    address.url, headers, redirects=True, public_only=address.public_only
                )
        except Unreachable as unreachable:
            raise NoAnswer(unreachable.text) from unreachable
        except Refusal as refusal:
            if refusal.cause in (Cause.FORBIDDEN, Cause.TOO_LARGE):
                raise FeedFailure(refusal.text) from refusal
            raise
        if not (validators and answer.status == 304):
            check_answer(address.url, answer, self.world.now())
        return answer

    async def parse(self, address: Address, answer: Fetched) -> Feed | None:
        """None if it is no feed at all. Raises FeedFailure."""
        content_type = answer.headers.get("content-type", "")
        try:
            with trio.move_on_after(PARSE_TIMEOUT_S):
                return await self.world.blocking(
                    lambda: parse_feed(answer.body, content_type), abandon_on_cancel=True
                )
        except BrokenFeed as broken:
            raise FeedFailure(about(address.url, BROKEN)) from broken
        raise FeedFailure(about(address.url, TOO_SLOW))
