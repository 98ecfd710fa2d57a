"""From a link that the user pasted to the item that it names, with whatever details can be had in time."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from urllib.parse import urlsplit

import trio
from attrs import evolve

from actors.contracts.platforms import WEB, under
from actors.contracts.source import Describes, Fetched
from actors.contracts.surroundings import Surroundings
from actors.sources.fetching import MAX_REDIRECTS, REDIRECTS, fetch
from actors.sources.link import Link
from actors.sources.markup import absolute
from actors.sources.page_details import page_details
from storage import items
from storage.records import Identity, Item
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone

TIMEOUT_S = 10.0
# A catalogue may be busy with a round, and must leave time to ask the platform.
CATALOGUE_TIMEOUT_S = 3.0
LARGEST_PAGE_BYTES = 5 * 2**20

_HEADERS = {"Accept": "text/html,*/*;q=0.5", "User-Agent": "OpenBiliClaw"}
_NO_WEB_LINK = Text(
    "这不是网页链接。链接应以 http:// 或 https:// 开头。",
    "That is not a web link. One starts with http:// or https://.",
)


async def look_up(around: Surroundings, links: Mapping[str, Link], url: str, title: str) -> Item:
    """Refuses only what is no web link, or is private. When all else fails, the item has just this title."""
    if (identity := around.platforms.identify(url)) is None:
        raise Refusal(_NO_WEB_LINK)
    item = Item(identity)
    with trio.move_on_after(TIMEOUT_S):
        for _ in range(MAX_REDIRECTS + 1):
            item = await around.database.read(partial(_stored, identity=item.identity))
            is_short = is_short_link(around, item.identity)
            if not is_short and (item.from_source or (item.title and item.identity.platform == WEB)):
                break
            if not is_short and (described := await described_by_source(around, links, item.identity)):
                item = described
                break
            is_readable = is_short or item.identity.platform == WEB
            if not is_readable or (page := await _get(around, item.identity.url)) is None:
                break
            if (onward := _leads_to(around, page)) is None:
                if not is_short:
                    reading = partial(page_details, item.identity, page)
                    read = await around.world.blocking(reading, abandon_on_cancel=True)
                    item = read or item
                break
            item = Item(onward)
    return item if item.title else evolve(item, title=around.platforms.bare_title(item.identity, title))


async def unshortened(around: Surroundings, url: str) -> str:
    """Where a platform's short link leads, query and all. Any other address, or a dead one, comes back as it is."""
    for _ in range(MAX_REDIRECTS):
        identity = around.platforms.identify(url)
        page = await _get(around, identity.url) if identity and is_short_link(around, identity) else None
        if page is None or _leads_to(around, page) is None:
            break
        url = absolute(page.url, page.headers["location"])
    return url


def _stored(db: Connection, identity: Identity) -> Item:
    if (item := items.get(db, identity.key)) is None:
        return Item(identity)
    # Two spellings of an address share a key, and one may redirect to the other.
    return item if item.title and item.identity.url else evolve(item, identity=identity)


def is_short_link(around: Surroundings, identity: Identity) -> bool:
    """One that holds its item's id has been given that item's own address already."""
    host = urlsplit(identity.url).hostname
    return any(under(host, source.short_hosts) for source in around.platforms.sources.values())


async def described_by_source(
    around: Surroundings, links: Mapping[str, Link], identity: Identity
) -> Item | None:
    for name in around.shares:
        if name in links and not links[name].source.hosts:
            with trio.move_on_after(CATALOGUE_TIMEOUT_S):
                if item := await _ask(links[name], identity):
                    return item
    return await _ask(links[identity.platform], identity) if identity.platform in links else None


async def _ask(link: Link, identity: Identity) -> Item | None:
    with suppress(Refusal, ActorGone):
        found = await link.use(Describes, lambda client: client.describe([identity]), asked_by_user=True)
        return found[0] if found else None
    return None


async def _get(around: Surroundings, url: str) -> Fetched | None:
    """One hop only, so that a redirect to a platform is never followed onto it."""
    try:
        return await fetch(
            around.world,
            url,
            _HEADERS,
            trusted=lambda _: False,
            redirects=False,
            max_bytes=LARGEST_PAGE_BYTES,
        )
    except Refusal as refusal:
        if refusal.cause is Cause.FORBIDDEN:
            raise
        return None


def _leads_to(around: Surroundings, page: Fetched) -> Identity | None:
    if page.status not in REDIRECTS:
        return None
    return around.platforms.identify(absolute(page.url, page.headers.get("location", "")))
