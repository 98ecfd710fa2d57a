"""Subscribing to listing pages, and polling them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import trio
from attrs import evolve

from actors.contracts.source import Access, Browsed, Fetched
from actors.sources import posts
from actors.sources.fetching import origin
from actors.sources.platforms.feeds.parsing import decode_body
from actors.sources.platforms.pages.rendering import rendered
from actors.sources.polling.addresses import Address, first_reached, without_password
from actors.sources.polling.failures import SiteFailure, WrongKind, about
from actors.sources.polling.poller import Poller, Reading
from actors.sources.polling.reader import PAGE_TYPES, Reader
from actors.sources.polling.schedule import PollState
from storage.records import Item, Subscription
from storage.subscriptions import ITEMS_KEPT
from storage.wording import Text

if TYPE_CHECKING:
    from actors.sources.platforms.pages.document import Entry
    from actors.sources.platforms.pages.listing import Listing

NAME = "pages"
# Each may start a browser.
POLLS_PER_CALL = 2
# For fetching, rendering and asking a model together.
READING_TIMEOUT_S = 180.0
FEWEST_CHOSEN = 2
VERDICTS_OF_GONE_LINKS = 300

_QUESTION = (
    "Each row is a link on one web page, as its words and then its address. The page may list articles, posts, "
    "videos or other works. Answer yes if the link leads to one such work. Answer no for navigation, categories, "
    "tags, authors, further pages of the list, logins, adverts and legal notices."
)
# Whether each link is an entry, as a model judged it.
_VERDICTS = "verdicts"
_NO_LIST = Text("{site} 上没有找到文章列表。{hints}", "No list of articles was found on {site}.{hints}")
_TRY_MODEL = Text("接上模型后，可以让它从链接里挑。", " With a model available, it can pick among the links.")
_TRY_RENDERING = Text(
    "如果列表由脚本生成，请运行：openbiliclaw config set sources.pages.use_program true。",
    " If scripts draw the list, run: openbiliclaw config set sources.pages.use_program true.",
)
_NOT_A_PAGE = Text("{site} 不是网页。", "{site} is not a web page.")
_TOO_SLOW = Text("读取 {site} 用时过长。", "Reading {site} took too long.")


class PagesClient:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._reader = Reader(access, PAGE_TYPES)

    async def subscribe(self, address: str, platform: str) -> Subscription:
        try:
            read = await first_reached(address, partial(self._read, state=PollState()))
        except SiteFailure as failure:
            raise WrongKind(failure.text) from failure
        # No entry is kept yet, so the first poll must not be told that nothing has changed.
        state = PollState(public_only=read.address.public_only, notes=read.state.notes)
        return Subscription(NAME, read.address.url, read.title, state=state.stored())

    async def browse(self, fresh_since_s: float = 0.0) -> Browsed:
        poller = Poller(self._access, NAME, self._read, POLLS_PER_CALL, READING_TIMEOUT_S + 10)
        return await poller.browse(fresh_since_s)

    async def _read(self, address: Address, state: PollState) -> Reading:
        with trio.move_on_after(READING_TIMEOUT_S):
            answer = await self._reader.get(address, state.validators)
            if state.has_seen(answer):
                return Reading(address.after(answer), answer, state.having_read(answer))
            return await self._read_anew(address, answer, state)
        raise SiteFailure(about(address.url, _TOO_SLOW))

    async def _read_anew(self, address: Address, answer: Fetched, state: PollState) -> Reading:
        content_type = answer.headers.get("content-type", "text/html")
        if "html" not in content_type.lower():
            raise SiteFailure(about(address.url, _NOT_A_PAGE))
        html = await self._access.world.blocking(partial(decode_body, answer.body, content_type))
        listing, state = await self._listing(html, answer), state.having_read(answer)
        if not listing.by_structure and self._access.may_use_program:
            drawn = await rendered(self._access, address.leading_to(answer.url), html)
            # What scripts draw changes while the page that loads them does not.
            listing, state = await self._listing(drawn, answer), evolve(state, validators={}, digest="")
        entries: Sequence[Entry] = listing.by_structure
        if not entries:
            verdicts = await self._judged(address, listing, state)
            chosen = partial(listing.chosen, {mark for mark, is_entry in verdicts.items() if is_entry})
            entries, state = (
                await self._access.world.blocking(chosen),
                evolve(state, notes={_VERDICTS: verdicts}),
            )
        if len(entries) < FEWEST_CHOSEN:
            raise SiteFailure(self._why_no_list(address, lacks_model=False), notes=state.notes)
        title = listing.title or origin(answer.url)[0]
        return Reading(address.after(answer), answer, state, title, self._items(entries, title))

    async def _listing(self, html: str, answer: Fetched) -> "Listing":
        def read() -> "Listing":
            from actors.sources.platforms.pages.listing import Listing  # lxml is slow to import.

            return Listing(html, without_password(answer.url))

        return await self._access.world.blocking(read, abandon_on_cancel=True)

    async def _judged(self, address: Address, listing: "Listing", state: PollState) -> dict[str, bool]:
        """A model is asked only about links that were not there before."""
        known, questions = state.notes.get(_VERDICTS, {}), listing.questions
        new = [mark for mark in questions if mark not in known]
        picked = await self._access.choose(_QUESTION, [questions[mark] for mark in new]) if new else set()
        if picked is None:
            raise SiteFailure(self._why_no_list(address, lacks_model=True))
        verdicts = {**known, **{mark: index in picked for index, mark in enumerate(new)}}
        # Links that have left are remembered for a while, since a passing error page has none of them.
        gone = [mark for mark in known if mark not in questions][-VERDICTS_OF_GONE_LINKS:]
        return {mark: verdicts[mark] for mark in (*gone, *questions)}

    def _why_no_list(self, address: Address, *, lacks_model: bool) -> Text:
        hints = [_TRY_MODEL] * lacks_model + [_TRY_RENDERING] * (not self._access.may_use_program)
        return about(address.url, _NO_LIST, hints=Text.joined(hints, "", ""))

    def _items(self, entries: Sequence["Entry"], site: str) -> list[Item]:
        now_s = self._access.world.now()
        return posts.distinct(
            Item(
                identity,
                entry.title,
                entry.text,
                author=entry.author or site,
                cover_url=entry.picture,
                published_s=entry.published_s
                if entry.published_s and 0 < entry.published_s <= now_s
                else None,
                from_source=True,
            )
            for entry in entries[:ITEMS_KEPT]
            if (identity := self._access.platforms.identify(entry.url))
        )
