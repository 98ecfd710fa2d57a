"""The process that drives the user's Chromium for one page. It trades lines of JSON with `rendering.py`.

In: the page, then a reply to each request. Out: each request, then the page's HTML and picture, or a failure.
"""

import asyncio
import base64
import itertools
import json
import os
import shutil
import sys
from contextlib import suppress
from typing import Any

try:
    from playwright.async_api import Browser, BrowserType, Error, Page, Route, async_playwright
except ImportError:
    print(json.dumps({"failure": "no_playwright"}))
    sys.exit()

LOADING_MS = 20_000
# For a script that draws a moment after its data has come.
SETTLING_S = 0.5
LONGEST_PAGE = 2_000_000
# WeChat puts megabytes of script before an article.
LONGEST_PICTURED_PAGE = 8_000_000
PICTURES_S = 40.0
TALLEST_PICTURE_PX = 30_000
WIDTH_PX = 1280

_PROGRAMS = ("chromium", "chromium-browser")
# What is not intercepted, such as a WebSocket or a preconnect, finds no address. That goes for numbers too.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_NEEDED = ("script", "xhr", "fetch")
_SEEN = ("image", "stylesheet", "font")
# Scrolling wakes most lazy images. Any whose script never came are given their address by hand.
_LOAD_PICTURES = """async (tallest) => {
  for (let y = 0; y < Math.min(document.documentElement.scrollHeight, tallest); y += innerHeight) {
    scrollTo({ top: y, behavior: "instant" });
    await new Promise((resume) => setTimeout(resume, 100));
  }
  scrollTo({ top: 0, behavior: "instant" });
  document.querySelector("#js_content")?.removeAttribute("style");
  for (const image of document.images) {
    image.loading = "eager";
    const lazy = image.dataset.src ?? image.dataset.original ?? image.dataset.lazySrc;
    if (lazy && (image.src.startsWith("data:") || image.naturalWidth < 2)) image.src = lazy;
  }
  await Promise.allSettled([...document.images].map((image) => image.decode()));
}"""


class Renderer:
    def __init__(self, url: str, html: str, with_picture: bool) -> None:
        self._url, self._with_picture = url, with_picture
        self._needed = _NEEDED + _SEEN if with_picture else _NEEDED
        self._unserved: str | None = html
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}

    async def render(self, browser: Browser) -> None:
        try:
            context = await browser.new_context(service_workers="block", accept_downloads=False)
            await context.route("**/*", self._route)
            page = await context.new_page()
            await self._load(page)
            picture = await _picture(page) if self._with_picture else b""
            longest = LONGEST_PICTURED_PAGE if self._with_picture else LONGEST_PAGE
            _say(html=(await page.content())[:longest], picture=base64.b64encode(picture).decode())
        except Error:
            _say(failure="failed")

    async def take_replies(self) -> None:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            # The last may have been cut short.
            if line.endswith(b"\n"):
                reply = json.loads(line)
                if not (waiting := self._waiting.pop(reply["id"])).done():
                    waiting.set_result(reply)

    async def _load(self, page: Page) -> None:
        await page.goto(self._url, wait_until="commit")
        # A page that never falls quiet has mostly drawn its list long before.
        with suppress(Error):
            await page.wait_for_load_state("networkidle", timeout=LOADING_MS)
        await asyncio.sleep(SETTLING_S)

    async def _route(self, route: Route) -> None:
        request, html, self._unserved = route.request, self._unserved, None
        # The browser may be closing.
        with suppress(Error):
            if html is not None:
                return await route.fulfill(body=html, content_type="text/html; charset=utf-8")
            is_needed = request.method == "GET" and request.resource_type in self._needed
            reply = await self._ask(request.url) if is_needed else {}
            if "body" not in reply:
                # Any other reason would replace a page that tries to leave with an error page.
                return await route.abort("aborted")
            body = base64.b64decode(reply["body"])
            await route.fulfill(status=reply["status"], content_type=reply["type"], body=body)
        return None

    async def _ask(self, url: str) -> dict[str, Any]:
        number = next(self._numbers)
        reply = self._waiting[number] = asyncio.Future[dict[str, Any]]()
        _say(id=number, url=url)
        return await reply


async def _picture(page: Page) -> bytes:
    """Nothing, if none can be taken: the text is still worth having."""
    with suppress(Error, TimeoutError):
        await asyncio.wait_for(page.evaluate(_LOAD_PICTURES, TALLEST_PICTURE_PX), PICTURES_S)
    with suppress(Error):
        return await page.screenshot(
            type="jpeg",
            quality=80,
            full_page=True,
            clip={"x": 0, "y": 0, "width": WIDTH_PX, "height": TALLEST_PICTURE_PX},
        )
    return b""


def _say(**message: object) -> None:
    # The daemon may have stopped listening.
    with suppress(OSError):
        print(json.dumps(message), flush=True)


async def _launch(chromium: BrowserType) -> Browser | None:
    named = os.environ.get("OPENBILICLAW_CHROMIUM")
    paths = [named] if named else list(filter(None, map(shutil.which, _PROGRAMS)))
    choices = [(path, None) for path in paths] + [(None, name) for name in ("chrome", "msedge") if not named]
    # Playwright turns the sandbox off unless told otherwise, and Chromium will not run it for root.
    sandbox = sys.platform == "win32" or os.geteuid() != 0
    for path, channel in choices:
        with suppress(Error):
            return await chromium.launch(
                executable_path=path, channel=channel, args=_NO_NETWORK, chromium_sandbox=sandbox
            )
    return None


async def main(renderer: Renderer) -> None:
    async with async_playwright() as playwright:
        if (browser := await _launch(playwright.chromium)) is None:
            _say(failure="no_browser")
            return
        rendering = asyncio.create_task(renderer.render(browser))
        await renderer.take_replies()
        rendering.cancel()
        await browser.close()


if __name__ == "__main__":
    if (order := sys.stdin.buffer.readline()).endswith(b"\n"):
        asyncio.run(main(Renderer(**json.loads(order))))
