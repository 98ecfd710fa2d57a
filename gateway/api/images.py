"""The image proxy: covers from hosts that sources declare, and the covers of stored items. Nothing else."""

import trio
from quart import Quart, Response, request

from actors.contracts.platforms import split_web_url, web_url
from actors.sources.fetching import fetch, origin
from actors.tree import Tree
from gateway.api.replies import json_reply, language_of
from storage import items, subscriptions
from storage.wording import Cause, Refusal, Text

MAX_BYTES = 10 * 2**20
AT_ONCE = 6
_HEADERS = {
    "Cache-Control": "private, max-age=86400",
    # An SVG that is opened as a page must not run in our origin.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
}


def add_image_proxy(app: Quart, tree: Tree) -> None:
    around, fetching = tree.around, trio.CapacityLimiter(AT_ONCE)

    def bad_request(why: Text) -> Response:
        return json_reply({"detail": why.say(language_of(tree, request))}, 400)

    @app.get("/api/image-proxy")
    async def image() -> Response:
        await tree.hold.released()
        url = web_url(request.args.get("url", ""))
        if (parts := split_web_url(url)) is None:
            return bad_request(
                Text("url 必须是 http 或 https 网址。", "The url must be an http or https address.")
            )
        stored, added = await around.database.read(
            lambda db: (items.has_cover(db, url), subscriptions.load(db))
        )
        if not (stored or around.platforms.hosts_covers(parts.hostname)):
            raise Refusal(
                Text("这不是已知的封面地址。", "That is not a known cover address."), Cause.FORBIDDEN
            )
        # A mirror or a self-hosted feed that the user named may be on their own network, with its covers.
        mirrors = (chosen.base_url for chosen in around.settings.value.sources.values())
        typed = (one.address for one in added if not one.state.get("public_only"))
        named = {origin(address) for address in (*mirrors, *typed)}
        async with fetching:
            fetched = await fetch(
                around.world,
                url,
                {"Accept": "image/*", "User-Agent": "OpenBiliClaw"}
                | around.platforms.cover_headers(parts.hostname),
                trusted=named.__contains__,
                redirects=True,
                max_bytes=MAX_BYTES,
            )
        if fetched.status != 200:
            status = fetched.status
            raise Refusal(
                Text(f"图片服务器返回了 {status}。", f"The image's host answered {status}."), Cause.UPSTREAM
            )
        content_type = fetched.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if not content_type.startswith("image/"):
            return bad_request(Text("这个地址不是图片。", "That address is not an image."))
        return Response(fetched.body, headers=_HEADERS, content_type=content_type)
