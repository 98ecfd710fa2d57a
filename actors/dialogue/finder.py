"""Finds cards while the user waits. Nothing is served until the turn completes, so a failed one uses none up."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import chain, zip_longest

import trio
from attrs import frozen

from actors.contracts.skill import SEARCH
from actors.contracts.source import Relates, Searches, Subscribes
from actors.contracts.surroundings import Surroundings
from actors.pool.keeper import PoolKeeper
from actors.pool.picking import Pick, pick
from actors.sources.link import Link
from actors.taste.words import mentions, shortened
from storage import pool
from storage.records import Basis, Candidate, Evidence, How, Item, Route
from storage.reposts import Originals
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone
from supervision.right_of_way import giving_way

MOST_CARDS = 6
SEARCH_TIMEOUT_S = 25.0
# How far down the pool to look for cards of the right length.
POOL_DEPTH = 60

_NO_SOURCE = Text(
    "还没有打开任何来源，请先到“来源”页打开一个。", "No source is on. Turn one on in Sources first."
)
_OFF = Text("{source}还没有打开，请先到“来源”页打开。", "{source} is not on. Turn it on in Sources first.")
_UNABLE = Text("{source}不支持这个操作。", "{source} cannot do that.")
_NO_ANSWER = Text("{source}没有及时回答。", "{source} did not answer in time.")


@frozen
class Found:
    picks: list[Pick]
    # Of the sources that could not be asked.
    problems: list[Text]


class Finder:
    def __init__(self, around: Surroundings, keeper: PoolKeeper, links: Mapping[str, Link]) -> None:
        self._around, self._keeper, self._links = around, keeper, links

    def recommend(self, count: int, max_minutes: int = 0) -> list[Pick]:
        shelf = self._keeper.shelf.value.from_sources(self._around.shares)
        picks = pick(shelf, POOL_DEPTH, self._keeper.reader)
        return [one for one in picks if self._suits(one[0], max_minutes)][: min(count, MOST_CARDS)]

    async def search(self, query: str, platform: str = "", max_minutes: int = 0) -> Found:
        """Its cards cite the message that asked for them, which has no position until the turn completes."""
        self._around.skills.value.require(SEARCH)
        asking = {
            name: partial(self._search_one, self._links[name], query) for name in self._chosen(platform)
        }
        return await self._gather(asking, Evidence(Basis.SAID, query), max_minutes)

    async def related(self, item: Item, liked_at: int) -> Found:
        name, route = item.identity.platform, Route(How.RELATED, item.title)
        is_on = name in self._around.shares and self._around.skills.value.allows(Relates)
        if not is_on or not self._links[name].source.offers(Relates):
            return Found([], [])

        async def ask() -> list[Candidate]:
            found = await self._links[name].use(Relates, lambda client: client.related(item.identity))
            return [Candidate(one, name, route=route) for one in found]

        return await self._gather({name: ask}, Evidence(Basis.LIKED, item.title, liked_at), 0)

    def link_for(self, platform: str, operations: type) -> Link:
        """With no platform named, the first that can."""
        links = [self._links[name] for name in self._chosen(platform)]
        if link := next((one for one in links if one.can(operations)), None):
            return link
        raise Refusal(_UNABLE.fill(source=links[0].source.label), Cause.CONFLICT)

    async def fetch(
        self, link: Link, request: Callable[[], Awaitable[Sequence[Item]]], route: Route, message: str
    ) -> Found:
        """One request's finds, as cards that cite the message that asked for them."""

        async def ask() -> list[Candidate]:
            return [Candidate(item, link.source.name, route=route) for item in await request()]

        return await self._gather({link.source.name: ask}, Evidence(Basis.SAID, shortened(message, 60)), 0)

    def _chosen(self, platform: str) -> list[str]:
        platforms, on = self._around.platforms, list(self._around.shares)
        if not on:
            raise Refusal(_NO_SOURCE, Cause.CONFLICT)
        if not platform:
            return on
        name = platforms.canonical_name(platform) or platforms.labelled(platform) or platform
        if name not in on:
            raise Refusal(_OFF.fill(source=platforms.label(name)), Cause.CONFLICT)
        return [name]

    async def _search_one(self, link: Link, query: str) -> list[Candidate]:
        name, route = link.source.name, Route(How.SEARCHED, query)
        if link.source.offers(Searches):
            found = await link.use(Searches, lambda client: client.search(query, 1))
            return [Candidate(item, name, route=route) for item in found]
        if not link.source.offers(Subscribes):
            return []
        browsed, blocking = (
            await link.use(Subscribes, lambda client: client.browse()),
            self._around.world.blocking,
        )
        matching = await blocking(partial(_mentioning, browsed.candidates, query), abandon_on_cancel=True)
        for read in browsed.later_parts:
            if len(matching) < POOL_DEPTH:
                matching += await blocking(partial(_mentioning, await read(), query), abandon_on_cancel=True)
        return matching[: 2 * POOL_DEPTH]

    async def _gather(
        self, asking: Mapping[str, Callable[[], Awaitable[list[Candidate]]]], why: Evidence, max_minutes: int
    ) -> Found:
        offers: dict[str, list[Candidate]] = {}
        problems = {name: _NO_ANSWER.fill(source=self._around.platforms.label(name)) for name in asking}

        async def ask(name: str) -> None:
            try:
                offers[name] = await asking[name]()
                del problems[name]
            except Refusal as refusal:
                problems[name] = refusal.text
            except ActorGone:
                pass

        with trio.move_on_after(SEARCH_TIMEOUT_S):
            async with trio.open_nursery() as nursery:
                for name in asking:
                    nursery.start_soon(ask, name)
        # Sources take turns, each in its own order.
        mixed = filter(None, chain(*zip_longest(*(offers.get(name, ()) for name in asking))))
        fresh = await self._unseen([one for one in mixed if self._suits(one, max_minutes)])
        return Found([(one, why) for one in fresh[:MOST_CARDS]], list(problems.values()))

    def _suits(self, candidate: Candidate, max_minutes: int) -> bool:
        item = candidate.item
        is_short_enough = not max_minutes or (item.duration_s or 0) <= 60 * max_minutes
        return is_short_enough and not self._keeper.rulebook.hides(item, candidate.source)

    async def _unseen(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        unusable = await self._around.database.read(
            lambda db: pool.unusable(db, [c.item for c in candidates])
        )
        unusable -= {candidate.item.key for candidate in self._keeper.shelf.value.waiting}
        unique, originals = {c.item.key: c for c in candidates if c.item.key not in unusable}, Originals()
        return [one for one in unique.values() if one.item.title and originals.add_if_new(one.item)]


def _mentioning(candidates: Sequence[Candidate], query: str) -> list[Candidate]:
    return [
        one for one in giving_way(candidates) if mentions(" ".join((one.item.title, *one.item.tags)), query)
    ]
