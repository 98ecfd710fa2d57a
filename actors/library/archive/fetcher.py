"""One try at a link: over HTTP, through the user's Chromium, or from its platform's own details."""

from collections.abc import Mapping
from functools import partial
from urllib.parse import urlsplit

import trio
from attrs import evolve

from actors.contracts.platforms import WEB, under
from actors.contracts.source import Fetched
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.library.archive import walls
from actors.library.archive.extracted import Extracted, of_plain_text
from actors.library.archive.extracting import extracted
from actors.library.archive.outcomes import Copy, Missed, Outcome, Walled
from actors.library.archive.responses import failure_of, is_plain_text
from actors.sources.fetching import MAX_REDIRECTS, REDIRECTS, Unreachable, fetch, origin
from actors.sources.link import Link
from actors.sources.look_up import described_by_source, is_short_link
from actors.sources.markup import absolute
from actors.sources.platforms.feeds.parsing import decode_body
from actors.sources.platforms.pages.rendering import drawn
from actors.sources.polling.addresses import Address
from actors.sources.polling.failures import SiteFailure
from actors.sources.polling.reader import PAGE_TYPES
from storage import items
from storage.archives import Archive
from storage.local_time import local_day
from storage.records import Identity, Item
from storage.wording import Refusal, Text

DETAILS_TIMEOUT_S = 20.0

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; OpenBiliClaw; personal link archive)",
    "Accept": PAGE_TYPES,
}
_WECHAT = ("mp.weixin.qq.com",)

_ENDLESS = Text("这个链接的重定向没有尽头。", "The link redirects without end.")
_ASTRAY = Text("这个链接转到了不是网页的地址。", "The link redirects to something that is no web address.")
_RESTING = Text(
    "{platform}刚刚限制了访问，现在先不去打扰它。",
    "{platform} has lately limited us, so it is left alone for now.",
)
_NO_TEXT = Text("页面上没有读到正文。", "No text was found on the page.")
_SCRIPTED = Text(
    "这个页面的正文由脚本生成。打开“用 Chromium 存档”（library.use_chromium）后重试，"
    "会用你的浏览器显示它，再存下正文和整页截图。",
    "Scripts draw this page. Turn on “Archive with Chromium” (library.use_chromium) and retry, to have your "
    "browser draw it and keep its text and a full-page screenshot.",
)
_NO_SCREENSHOT = Text(
    "打开“用 Chromium 存档”（library.use_chromium）后，公众号文章会连同图片存成整页截图。",
    "With “Archive with Chromium” (library.use_chromium) on, WeChat articles also get a full-page screenshot "
    "with their pictures.",
)
_DETAILS = Text(
    "存下的是{platform}给出的标题和简介，不是完整内容。",
    "This is the title and description that {platform} gives, not the whole work.",
)


class Fetcher:
    def __init__(self, around: Surroundings, links: Mapping[str, Link]) -> None:
        self._around, self._links = around, links

    async def try_once(self, archive: Archive) -> Outcome:
        task = archive.task
        try:
            try:
                return await self._follow(Address(archive.url, task.public_only))
            except Unreachable:
                if not task.other_url:
                    raise
                return await self._follow(Address(task.other_url, task.public_only))
        except Refusal as refusal:
            return Missed(refusal.text, may_pass=isinstance(refusal, Unreachable))

    async def _follow(self, address: Address) -> Outcome:
        """A hop at a time, so that a short link's video is asked of its source, and its page is left alone."""
        work: Identity | None = None
        for hops in range(MAX_REDIRECTS + 1):
            if (identity := self._around.platforms.identify(address.url)) is None:
                return Missed(_ASTRAY)
            if work is None and self._is_a_work(identity):
                work = identity
                if work.content_type == "video" and (details := await self._details(work)):
                    return details
            outcome = self._resting(identity) or await self._visit(address, work or identity, hops > 0)
            if not isinstance(outcome, str):
                is_wanting = work and work.content_type != "video" and not isinstance(outcome, Copy)
                return (work and is_wanting and await self._details(work)) or outcome
            address = address.leading_to(outcome)
        return Missed(_ENDLESS)

    async def _visit(self, address: Address, identity: Identity, was_redirected: bool) -> Outcome | str:
        """Or else the address that it sends us on to."""
        world = self._around.world
        answer = await self._get(address.url, _HEADERS, redirects=False, public_only=address.public_only)
        if answer.status in REDIRECTS:
            return absolute(answer.url, answer.headers.get("location", ""))
        if failure := failure_of(answer, world.now()):
            return failure
        text = await world.blocking(partial(decode_body, answer.body, answer.headers.get("content-type", "")))
        if is_plain_text(answer):
            page = await world.blocking(partial(of_plain_text, text), abandon_on_cancel=True)
            return Copy(identity, page, "http") if page.text else Walled(_NO_TEXT)
        page = await extracted(world, text, address.url)
        if page.refresh_url and len(page.text) < walls.LONGEST_NOTICE:
            return page.refresh_url
        copy = Copy(identity, page, "http", answer.body)
        # A challenge is never handed to the browser: we solve none.
        if why := walls.wall(page, address.url, was_redirected=was_redirected):
            return Walled(why)
        if self._is_a_work(identity) and identity.content_type == "video" and page.title and page.description:
            return self._of_item(
                Item(identity, page.title, page.description, page.tags, page.author), answer.body
            )
        if walls.is_shell(page) or under(urlsplit(address.url).hostname, _WECHAT):
            return await self._through_browser(address, copy, text)
        return copy if page.markdown else Walled(_NO_TEXT)

    async def _through_browser(self, address: Address, plain: Copy, html: str) -> Outcome:
        world, is_whole = self._around.world, bool(plain.page.markdown) and not walls.is_shell(plain.page)
        if not self._around.settings.value.library.use_chromium:
            noted = evolve(plain, note=_NO_SCREENSHOT, wants_chromium=True)
            return noted if is_whole else Walled(_SCRIPTED, wants_chromium=True)
        try:
            shown = await drawn(world, self._get, address, html, with_picture=True)
        except SiteFailure as failure:
            return evolve(plain, note=failure.text) if is_whole else Walled(failure.text)
        page = await extracted(world, shown.html, address.url)
        if why := walls.wall(page, address.url, was_redirected=False) or (
            None if page.markdown else _NO_TEXT
        ):
            return plain if is_whole else Walled(why)
        # The mark outweighs whatever encoding the page still declares.
        return Copy(plain.identity, page, "browser", shown.html.encode("utf-8-sig", "replace"), shown.picture)

    async def _get(
        self, url: str, headers: Mapping[str, str], *, redirects: bool, public_only: bool
    ) -> Fetched:
        own = None if public_only else origin(url)
        return await fetch(
            self._around.world, url, headers, trusted=lambda at: at == own, redirects=redirects
        )

    def _is_a_work(self, identity: Identity) -> bool:
        """One that its platform knows by an id, as opposed to any other page there."""
        is_named = identity.platform != WEB and not identity.content_id.startswith("url:")
        return is_named and not is_short_link(self._around, identity)

    def _resting(self, identity: Identity) -> Missed | None:
        link = self._links.get(identity.platform)
        if link is None or not (wait_s := link.standing.value.cooling_s(self._around.world.now())):
            return None
        return Missed(_RESTING.fill(platform=link.source.label), may_pass=True, wait_s=wait_s)

    async def _details(self, identity: Identity) -> Copy | None:
        item = await self._around.database.read(lambda db: items.get(db, identity.key))
        if not (item and item.from_source and item.text):
            with trio.move_on_after(DETAILS_TIMEOUT_S):
                item = await described_by_source(self._around, self._links, identity) or item
        return self._of_item(item) if item and item.from_source else None

    def _of_item(self, item: Item, html: bytes = b"") -> Copy:
        identity, platforms = item.identity, self._around.platforms
        body, at_s = of_plain_text(item.text), item.published_s or 0
        page = Extracted(
            platforms.bare_title(identity, item.title),
            body.text,
            body.markdown,
            author=item.author,
            date=local_day(at_s) if DAY_S < at_s < self._around.world.now() + DAY_S else "",
            tags=item.tags,
            kind=identity.content_type,
        )
        return Copy(
            identity,
            page,
            "http",
            html,
            note=_DETAILS.fill(platform=platforms.label(identity.platform)),
            item=item if item.from_source else None,
        )
