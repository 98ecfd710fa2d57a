"""The process that drives the user's Chromium for one page. It trades lines of JSON with `rendering.py`.

In: the page, then a reply to each request. Out: each request, then the page's HTML or a failure.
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


class Renderer:
    def __init__(self, url: str, html: str) -> None:
        self._url = url
        self._unserved: str | None = html
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}

    async def render(self, browser: Browser) -> None:
        try:
            context = await browser.new_context(service_workers="block", accept_downloads=False)
            await context.route("**/*", self._route)
            _say(html=await self._loaded(await context.new_page()))
        except Error:
            _say(failure="failed")

    async def take_replies(self) -> None:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            # The last may have been cut short.
            if line.endswith(b"\n"):
                reply = json.loads(line)
                if not (waiting := self._waiting.pop(reply["id"])).done():
                    waiting.set_result(reply)

    async def _loaded(self, page: Page) -> str:
        await page.goto(self._url, wait_until="commit")
        # A page that never falls quiet has mostly drawn its list long before.
        with suppress(Error):
            await page.wait_for_load_state("networkidle", timeout=LOADING_MS)
        await asyncio.sleep(SETTLING_S)
        return (await page.content())[:LONGEST_PAGE]

    async def _route(self, route: Route) -> None:
        request, html, self._unserved = route.request, self._unserved, None
        # The browser may be closing.
        with suppress(Error):
            if html is not None:
                return await route.fulfill(body=html, content_type="text/html; charset=utf-8")
            is_needed = request.method == "GET" and request.resource_type in _NEEDED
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
