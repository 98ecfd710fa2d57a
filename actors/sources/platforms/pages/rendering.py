"""A page after its scripts have run. The browser has no network: we fetch what it asks for, by our own rules."""

import base64
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import trio
from attrs import field, frozen

from actors.contracts.routes import is_local
from actors.contracts.source import Access, Fetched
from actors.contracts.world import World
from actors.sources import processes
from actors.sources.fetching import origin
from actors.sources.polling.addresses import Address, without_password
from actors.sources.polling.failures import SiteFailure, about
from actors.sources.polling.reader import USER_AGENT
from storage.wording import Refusal, Text

TIMEOUT_S = 60.0
MOST_REQUESTS = 80
MOST_BYTES = 30 * 2**20
REQUESTS_AT_ONCE = 4
# A tracker that cannot be reached must not hold up the list.
REQUEST_TIMEOUT_S = 8.0
CLOSING_S = 5.0
# A page that is photographed needs its pictures and styles too, so it gets this many times each limit.
FOR_A_PICTURE = 3

_WORKER = Path(__file__).with_name("worker.py")
_FAILED = Text("浏览器没能显示 {site}。", "The browser could not render {site}.")
_TOO_SLOW = Text("浏览器显示 {site} 用时过长。", "The browser took too long to render {site}.")
_FAILURES = {
    "no_playwright": Text(
        "显示 {site} 需要 Playwright，但它没有安装。请在项目文件夹里运行：uv sync --extra render。",
        "Rendering {site} needs Playwright, which is not installed. In the project's folder, run: "
        "uv sync --extra render.",
    ),
    "no_browser": Text(
        "显示 {site} 需要 Chrome、Edge 或 Chromium，但没有一个能启动。"
        "请安装一个，或把 OPENBILICLAW_CHROMIUM 设为它的路径。",
        "Rendering {site} needs Chrome, Edge or Chromium, and none would start. "
        "Install one, or set OPENBILICLAW_CHROMIUM to its path.",
    ),
}


class Get(Protocol):
    async def __call__(
        self, url: str, headers: Mapping[str, str], *, redirects: bool, public_only: bool
    ) -> Fetched: ...


@frozen
class Drawn:
    html: str = field(repr=False)
    # A JPEG of the whole page, if one was asked for and could be taken.
    picture: bytes = field(repr=False)


async def rendered(access: Access, page: Address, html: str) -> str:
    """Raises SiteFailure."""
    return (await drawn(access.world, access.get, page, html, with_picture=False)).html


async def drawn(world: World, get: Get, page: Address, html: str, *, with_picture: bool) -> Drawn:
    """Raises SiteFailure."""
    try:
        # -P keeps the worker's own folder off the import path.
        worker = await world.spawn([sys.executable, "-P", str(_WORKER)], {})
    except OSError as error:
        raise SiteFailure(about(page.url, _FAILED)) from error
    allowance = FOR_A_PICTURE if with_picture else 1
    try:
        with trio.move_on_after(TIMEOUT_S * allowance) as limit:
            outcome = await _Relay(get, page, worker, allowance).run(html, with_picture)
    finally:
        await _close(worker)
    if limit.cancelled_caught:
        raise SiteFailure(about(page.url, _TOO_SLOW))
    if "html" not in outcome:
        raise SiteFailure(about(page.url, _FAILURES.get(outcome.get("failure", ""), _FAILED)))
    return Drawn(str(outcome["html"]), base64.b64decode(outcome["picture"]))


class _Relay:
    def __init__(self, get: Get, page: Address, worker: trio.Process, allowance: int) -> None:
        self._get, self._page, self._worker = get, page, worker
        self._fetching = trio.CapacityLimiter(REQUESTS_AT_ONCE)
        self._sending = trio.Lock()
        self._requests_left, self._bytes_left = MOST_REQUESTS * allowance, MOST_BYTES * allowance

    async def run(self, html: str, with_picture: bool) -> dict[str, Any]:
        """The worker's last message, or nothing if it died."""
        await self._send(
            {"url": without_password(self._page.url), "html": html, "with_picture": with_picture}
        )
        messages = _Lines(self._worker)
        async with trio.open_nursery() as nursery:
            while "id" in (outcome := await messages.next()):
                nursery.start_soon(self._relay, outcome["id"], outcome["url"])
            nursery.cancel_scope.cancel()
        return outcome

    async def _relay(self, number: int, url: str) -> None:
        reply: dict[str, object] = {"id": number}
        self._requests_left -= 1
        is_allowed = self._requests_left >= 0
        async with self._fetching:
            with trio.move_on_after(REQUEST_TIMEOUT_S), suppress(Refusal):
                if is_allowed and self._bytes_left > 0:
                    reply |= await self._fetch(url)
        await self._send(reply)

    async def _fetch(self, url: str) -> dict[str, object]:
        page = self._page
        # A public name is not trusted here even if the user typed it: its script could read where it next points.
        is_own = not page.public_only and is_local(origin(page.url)[0]) and origin(url) == origin(page.url)
        headers = {"User-Agent": USER_AGENT, "Accept": "*/*"}
        answer = await self._get(url, headers, redirects=True, public_only=not is_own)
        self._bytes_left -= len(answer.body)
        content_type = answer.headers.get("content-type", "")
        return {"status": answer.status, "type": content_type, "body": base64.b64encode(answer.body).decode()}

    async def _send(self, message: dict[str, object]) -> None:
        assert self._worker.stdin
        # A worker that has already left may have said why.
        with suppress(trio.BrokenResourceError):
            async with self._sending:
                await self._worker.stdin.send_all(json.dumps(message).encode() + b"\n")


class _Lines:
    def __init__(self, worker: trio.Process) -> None:
        assert worker.stdout
        self._stream, self._unread = worker.stdout, bytearray()

    async def next(self) -> dict[str, Any]:
        """Nothing, at the end."""
        while b"\n" not in self._unread:
            if not (received := await self._stream.receive_some()):
                return {}
            self._unread += received
        line, _, self._unread = self._unread.partition(b"\n")
        return dict(json.loads(line))


async def _close(worker: trio.Process) -> None:
    """The end of its input tells the worker to close the browser."""
    assert worker.stdio
    with trio.CancelScope(shield=True):
        await worker.stdio.aclose()
        with trio.move_on_after(CLOSING_S):
            await worker.wait()
        await processes.end(worker)
