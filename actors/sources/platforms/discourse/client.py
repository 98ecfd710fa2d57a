"""Subscribing to forums, polling their new topics, and searching them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from random import Random
from urllib.parse import quote, urlencode

import trio
from attrs import evolve

from actors.contracts.source import Access, Blocked, Browsed, Changed, Fetched, Trouble
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources.fetching import origin
from actors.sources.json_fields import Fields, parsed
from actors.sources.page_details import page_details
from actors.sources.platforms.discourse import parsing, recognising
from actors.sources.polling.addresses import Address, first_reached, without_secrets
from actors.sources.polling.failures import RateLimited, SiteFailure, WrongKind, about, check_answer
from actors.sources.polling.poller import Poller, Reading
from actors.sources.polling.reader import PAGE_TYPES, Reader
from actors.sources.polling.schedule import PollState
from storage import subscriptions
from storage.records import Identity, Item, Subscription, clean_text
from storage.wording import Refusal, Text

NAME = "discourse"
LABEL = Text("Discourse 论坛", "Discourse forums")
FORUMS_PER_SEARCH = 4
# Every address that is added waits for this.
RECOGNISING_TIMEOUT_S = 10.0

_NO_SEARCH_UNTIL = "no_search_until_s"
_NOT_UNDERSTOOD = Text(
    "看不懂 {site} 返回的内容，这个论坛可能变了。",
    "What {site} sent could not be understood; the forum may have changed.",
)
_ALL_RESTING = Text(
    "你添加的论坛现在都不接受搜索，稍后会再试。",
    "None of your forums takes a search just now. They will be tried later.",
)


class DiscourseClient:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._pages = Reader(access, PAGE_TYPES)
        self._reader = Reader(access, "application/json")
        # By the forum's address, with when they were read.
        self._categories: dict[str, tuple[float, Mapping[str, str]]] = {}

    async def subscribe(self, address: str, platform: str) -> Subscription:
        given, page = await self._forum_page(address)
        forum = given.leading_to("".join(recognising.split(page.url)))
        try:
            await self._read(forum, PollState())
        except SiteFailure as failure:
            raise WrongKind(failure.text) from failure
        details = await self._access.world.blocking(partial(page_details, Identity(NAME, "", ""), page))
        # A topic's page is titled for the topic, but names the forum.
        is_own_page = without_secrets(page.url).rstrip("/") == without_secrets(forum.url)
        title = details and (details.title if is_own_page else details.author)
        state = PollState(public_only=forum.public_only)
        return Subscription(NAME, forum.url, title or origin(forum.url)[0], state=state.stored())

    async def browse(self, fresh_since_s: float = 0.0) -> Browsed:
        return await Poller(self._access, NAME, self._read).browse(fresh_since_s)

    async def search(self, text: str, page: int) -> Sequence[Item]:
        """A forum that fails says so on its subscription. The search fails only if all do."""
        query = clean_text(text, 100)
        if not query or page > parsing.LAST_SEARCH_PAGE:
            return []
        found: list[list[Item]] = []
        failures: list[tuple[Subscription, Trouble]] = []
        for subscription in await self._to_search(query):
            try:
                found.append(await self._search(subscription, urlencode({"q": query, "page": page})))
            except (SiteFailure, Changed) as failure:
                failures.append((subscription, failure))
        fatal = failures[0][1] if failures and not found else None
        if isinstance(fatal, RateLimited):
            raise Blocked(fatal.text, _rest_s(fatal))
        for subscription, trouble in failures:
            await self._note(subscription, trouble)
        if fatal:
            raise fatal
        return [item for turn in zip_longest(*found) for item in turn if item]

    async def _forum_page(self, typed: str) -> tuple[Address, Fetched]:
        async def get(given: Address) -> tuple[Address, Fetched]:
            return given, await self._pages.get(given)

        # A site that turns this away may still have a feed, and the next source names the cause if it has not.
        with trio.move_on_after(RECOGNISING_TIMEOUT_S), suppress(Refusal):
            given, page = await first_reached(typed, get)
            if recognising.is_forum(page):
                return given, page
        raise WrongKind

    async def _read(self, address: Address, state: PollState) -> Reading:
        base, section = recognising.split(address.url)
        answer = await self._reader.get(address.leading_to(f"{base}{section or '/latest'}.json"))
        try:
            latest = Fields(parsed(answer.body))
            return Reading(address, answer, state, items=(await self._forum(address)).listed(latest))
        except Changed as changed:
            raise SiteFailure(about(address.url, _NOT_UNDERSTOOD)) from changed

    async def _to_search(self, query: str) -> list[Subscription]:
        """One subscription for each forum. Every page of a query goes to the same few."""
        added = await self._access.database.read(partial(subscriptions.load, source=NAME))
        now_s = self._access.world.now()
        forums = {recognising.split(one.address)[0]: one for one in reversed(added)}
        ready = [one for one in forums.values() if _takes_searches(PollState.load(one.state), now_s)]
        if added and not ready:
            raise Trouble(_ALL_RESTING)
        return Random(query).sample(ready, min(len(ready), FORUMS_PER_SEARCH))

    async def _search(self, subscription: Subscription, query: str) -> list[Item]:
        address = Address(subscription.address, PollState.load(subscription.state).public_only)
        asked = address.leading_to(f"{recognising.split(address.url)[0]}/search.json?{query}")
        answer = await self._reader.ask(asked, slow=True)
        # Its way of saying that the words are too short to look for.
        if answer.status == 400:
            return []
        check_answer(asked.url, answer, self._access.world.now())
        hits = Fields(parsed(answer.body))
        return (await self._forum(address)).found(hits)

    async def _note(self, subscription: Subscription, failure: Trouble) -> None:
        state, problem = PollState.load(subscription.state), about(subscription.address, _NOT_UNDERSTOOD)
        if isinstance(failure, SiteFailure):
            until_s = self._access.world.now() + _rest_s(failure)
            state, problem = evolve(state, notes={_NO_SEARCH_UNTIL: until_s}), failure.text
        noted = evolve(subscription, state=state.stored(), problem=problem)
        await self._access.database.write(partial(subscriptions.update, subscription=noted))

    async def _forum(self, address: Address) -> parsing.Forum:
        base, now_s = recognising.split(address.url)[0], self._access.world.now()
        read_s, categories = self._categories.get(base, (0.0, {}))
        if not 0 <= now_s - read_s < DAY_S:
            # Topics are worth having without their categories' names.
            with suppress(SiteFailure, Changed):
                site = await self._reader.get(address.leading_to(f"{base}/site.json"))
                categories = parsing.category_names(Fields(parsed(site.body)))
            self._categories[base] = now_s, categories
        shown, identify = without_secrets(base), self._access.platforms.identify
        return parsing.Forum(
            shown,
            lambda number, slug: identify(f"{shown}/t/{quote(slug, safe='%') or 'topic'}/{number}"),
            categories,
        )


def _takes_searches(state: PollState, now_s: float) -> bool:
    is_failing = state.failures > 0 and not state.is_due(now_s)
    return not (is_failing or 0 < state.notes.get(_NO_SEARCH_UNTIL, 0) - now_s <= DAY_S)


def _rest_s(failure: SiteFailure) -> float:
    return min(max(failure.wait_s, HOUR_S / 4), DAY_S)
