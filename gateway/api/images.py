"""The image proxy: covers from hosts that sources declare, and the covers of stored items. Nothing else."""

import re
from functools import partial
from urllib.parse import urljoin, urlsplit

import trio
from quart import Quart, Response, request

from actors.contracts.platforms import web_url
from actors.contracts.source import Fetched
from actors.contracts.surroundings import Surroundings
from actors.sources.fetching import MAX_REDIRECTS, REDIRECTS, fetch, origin
from actors.tree import Tree
from gateway.api.image_cache import Image, ImageCache
from gateway.api.replies import json_reply, language_of, refusal_reply
from storage import epoch, items, subscriptions
from storage.wording import Cause, Refusal, Text

MAX_BYTES = 10 * 2**20
AT_ONCE = 6
# For all hops together. It is shorter than that of a single fetch, which would be told as a 502.
TIMEOUT_S = 15.0
_IMAGE_TYPE = re.compile(r"image/[a-z0-9.+-]+")
_HEADERS = {
    "Cache-Control": "private, max-age=86400",
    # An SVG that is opened as a page must not run in our origin.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
}
_NOT_AN_ADDRESS = Text("url 必须是 http 或 https 网址。", "The url must be an http or https address.")
_UNKNOWN = Text("这不是已知的封面地址。", "That is not a known cover address.")
_LEADS_AWAY = Text(
    "这个封面被重定向到了未知的地址。", "That cover redirects to an address that is not known."
)


class _TimedOut(Refusal):
    pass


def add_image_proxy(app: Quart, tree: Tree) -> None:
    around, cache, fetching = tree.around, ImageCache(), trio.CapacityLimiter(AT_ONCE)

    @app.get("/api/image-proxy")
    async def image() -> Response:
        await tree.hold.released()
        try:
            if not (asked := web_url(request.args.get("url", ""))):
                raise Refusal(_NOT_AN_ADDRESS)
            forgotten = await around.database.read(epoch.current)
            if not (url := await _known(around, asked)):
                raise Refusal(_UNKNOWN, Cause.FORBIDDEN)
            found = await cache.get(url, forgotten, partial(_download, around, fetching, url))
        except _TimedOut as late:
            return json_reply({"detail": late.text.say(language_of(tree, request))}, 504)
        except Refusal as refusal:
            return refusal_reply(tree, refusal, 400)
        return Response(found.body, headers=_HEADERS, content_type=found.content_type)


async def _known(around: Surroundings, url: str) -> str:
    """The address to fetch for this one, or nothing. The DSH plugin asks for every cover by https."""
    if around.platforms.hosts_covers(urlsplit(url).hostname):
        return url
    spellings = (url, re.sub("^https:", "http:", url))
    return await around.database.read(
        lambda db: next((one for one in spellings if items.has_cover(db, one)), "")
    )


async def _download(around: Surroundings, fetching: trio.CapacityLimiter, url: str) -> Image:
    async with fetching:
        try:
            with trio.fail_after(TIMEOUT_S):
                fetched = await _followed(around, url)
        except trio.TooSlowError:
            raise _TimedOut(Text("图片服务器响应超时。", "The image's host took too long.")) from None
    if (status := fetched.status) != 200:
        raise Refusal(
            Text(f"图片服务器返回了 {status}。", f"The image's host answered {status}."), Cause.UPSTREAM
        )
    content_type = fetched.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if not _IMAGE_TYPE.fullmatch(content_type):
        raise Refusal(Text("这个地址不是图片。", "That address is not an image."))
    return Image(content_type, fetched.body)


async def _followed(around: Surroundings, url: str) -> Fetched:
    """A redirect must stay on the cover's own host, or lead to an address that could have been asked for."""
    # A mirror or a self-hosted feed that the user named may be on their own network, with its covers.
    mirrors = (chosen.base_url for chosen in around.settings.value.sources.values())
    added = await around.database.read(subscriptions.load)
    typed = (one.address for one in added if not one.state.get("public_only"))
    named = {origin(address) for address in (*mirrors, *typed)}
    own_host = urlsplit(url).hostname
    for _ in range(MAX_REDIRECTS + 1):
        headers = {"Accept": "image/*", "User-Agent": "OpenBiliClaw"}
        headers |= around.platforms.cover_headers(urlsplit(url).hostname)
        fetched = await fetch(
            around.world, url, headers, trusted=named.__contains__, redirects=False, max_bytes=MAX_BYTES
        )
        if fetched.status not in REDIRECTS:
            return fetched
        url = _joined(url, fetched.headers.get("location", ""))
        if not url or not (urlsplit(url).hostname == own_host or await _known(around, url)):
            raise Refusal(_LEADS_AWAY, Cause.FORBIDDEN)
    raise Refusal(Text("这个封面的重定向次数过多。", "That cover has too many redirects."), Cause.UPSTREAM)


def _joined(url: str, location: str) -> str:
    try:
        return web_url(urljoin(url, location))
    except ValueError:
        return ""
