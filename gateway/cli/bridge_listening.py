"""`bridge listen`: the daemon's events, one envelope a line, until it is interrupted."""

import json
import re
import signal
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import trio
from trio_websocket import ConnectionClosed, HandshakeError, open_websocket_url

from gateway.bridge import envelope
from gateway.bridge.declaring import Json
from gateway.cli.bridge_output import discard_output
from gateway.cli.terminal import Terminal
from gateway.operations import table
from storage.home import Home
from storage.ownership import announced
from storage.wording import Text
from supervision.groups import ungrouped

USUAL_DAEMON = "http://127.0.0.1:8420"
RETRY_S = 3.0
# The daemon sends a heartbeat after 20 s of silence.
LONGEST_SILENCE_S = 90.0
ACKNOWLEDGING_S = 5.0
USUAL_EVENTS = (
    *(f"delight.{what}" for what in ("candidate", "liked", "disliked", "chat", "refreshed")),
    *(
        f"{family}.{what}"
        for family in ("interest", "avoidance")
        for what in ("probe", "confirmed", "rejected", "deferred", "chat")
    ),
)

_BAD_ADDRESS = Text(
    "--ws-url 应为 ws:// 或 wss:// 开头的地址，只含 ASCII 字符，不带空格。",
    "--ws-url must be a ws:// or wss:// address, in ASCII and with no spaces.",
)
_LOST = Text(
    "连不上 {url}（{why}）。后台服务在运行吗？3 秒后重试。",
    "No connection to {url} ({why}). Is the daemon running? Trying again in 3 s.",
)


class _NobodyReads(Exception):
    pass


def listen(chosen_home: Path | None, url: str, events: str) -> int:
    terminal, url = Terminal(Home.locate(chosen_home)), url.strip()
    if url and not _is_websocket(url):
        _print(envelope.failure(terminal.said(_BAD_ADDRESS), envelope.VALIDATION))
        return 1
    wanted = sorted({name.strip() for name in events.split(",")} - {""} or USUAL_EVENTS)
    try:
        with ungrouped():
            trio.run(_until_interrupted, terminal, url, wanted)
    except _NobodyReads:
        discard_output()
    return 0


def stream_of(home: Home) -> str:
    daemon = announced(home)
    return f"ws{(daemon.url if daemon else USUAL_DAEMON).removeprefix('http')}/api/runtime-stream"


async def _until_interrupted(terminal: Terminal, url: str, wanted: list[str]) -> None:
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_keep_following, terminal, url, wanted)
            await anext(signals)
            nursery.cancel_scope.cancel()


async def _keep_following(terminal: Terminal, chosen_url: str, wanted: list[str]) -> None:
    while True:
        url = chosen_url or stream_of(terminal.home)
        try:
            with ungrouped():
                await _follow(url, wanted)
        except (HandshakeError, ConnectionClosed, OSError, trio.TooSlowError) as error:
            # The address may hold a token.
            lost = _LOST.fill(url=url.partition("?")[0], why=_why(error))
            _print(envelope.failure(terminal.said(lost), envelope.CONNECTION))
        await trio.sleep(RETRY_S)


async def _follow(url: str, wanted: list[str]) -> None:
    async with open_websocket_url(url, connect_timeout=10, disconnect_timeout=1) as stream:
        _print(envelope.success({"status": "connected", "ws_url": url, "event_types": wanted}))
        while True:
            with trio.fail_after(LONGEST_SILENCE_S):
                event = _event_in(await stream.get_message())
            if event.get("type") in wanted:
                _print(envelope.success(event))
                if event["type"] == "delight.candidate":
                    await _acknowledge(url, event)


def _event_in(frame: str | bytes) -> Json:
    with suppress(ValueError):
        if isinstance(event := json.loads(frame), dict):
            # Our stream says everything twice, for the clients that look under "data".
            flat = {name: value for name, value in event.items() if name != "data"}
            return flat if event.get("data") == flat else event
    return {}


async def _acknowledge(url: str, delight: Json) -> None:
    parts = urlsplit(url)
    api = f"{parts.scheme.replace('ws', 'http')}://{parts.netloc}{parts.path.rpartition('/api/')[0]}/api"
    with suppress(httpx.HTTPError), trio.move_on_after(ACKNOWLEDGING_S):
        async with httpx.AsyncClient(trust_env=False) as client:
            await client.post(
                api + table.DELIGHT_SENT.path, content=json.dumps({"bvid": delight.get("bvid", "")})
            )


def _is_websocket(url: str) -> bool:
    if not re.fullmatch(r"[!-~]+", url):
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("ws", "wss") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _why(error: Exception) -> str:
    if status := getattr(error, "status_code", None):
        return f"HTTP {status}"
    return type(error.__cause__ or error).__name__


def _print(answer: Json) -> None:
    try:
        print(envelope.line_of(answer), flush=True)
    except OSError as error:
        raise _NobodyReads from error
