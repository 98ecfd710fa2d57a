"""Events and task results come in, and tasks and the daemon's standing go out."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import trio
from quart import Quart, websocket

from actors.contracts import news
from actors.tree import Tree
from gateway.api.extension import messages
from gateway.api.guard import until_closing
from gateway.api.replies import language_of
from gateway.operations import table, wire
from gateway.operations.handlers.browser_tasks import note_browser
from gateway.operations.performing import perform, telling_when_busy
from storage.wording import Refusal, Text
from supervision.latest import Latest, wait_for_change

# Three heartbeats.
SILENCE_S = 60.0
SILENT = 1001

_UNKNOWN = Text(
    "看不懂扩展的消息，请更新扩展。", "The extension's message was not understood. Update the extension."
)


def add_extension_socket(app: Quart, tree: Tree, stopping: trio.Event) -> None:
    @app.websocket("/api/extension/socket")
    async def extension_socket() -> None:
        await websocket.accept()
        code = await _Connection(tree).run(stopping)
        await websocket.close(code)


class _Connection:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._here = Latest(messages.Here([], idle=False))
        self._nudges = Latest(0)
        self._silence = trio.CancelScope(relative_deadline=SILENCE_S)

    async def run(self, stopping: trio.Event) -> int:
        around, code = self._tree.around, SILENT
        with self._silence, around.news.listen() as heard, around.presence.attending(), self._counted():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._receive)
                nursery.start_soon(self._hand_out_tasks)
                nursery.start_soon(self._follow, heard)
                nursery.start_soon(self._follow_settings)
                code = await until_closing(self._tree, stopping)
                nursery.cancel_scope.cancel()
        return code

    @contextmanager
    def _counted(self) -> Iterator[None]:
        extensions, board = self._tree.around.presence.extensions, self._tree.around.news
        extensions.publish(extensions.value + 1)
        board.publish(news.AccessChanged())
        try:
            yield
        finally:
            extensions.publish(extensions.value - 1)
            board.publish(news.AccessChanged())

    async def _receive(self) -> None:
        while True:
            frame = await websocket.receive()
            self._silence.relative_deadline = SILENCE_S
            try:
                with telling_when_busy():
                    await self._handle(_parsed(frame))
            except Refusal as refusal:
                await self._send(messages.Problem(refusal.text))

    async def _handle(self, frame: dict[str, Any]) -> None:
        tree, language = self._tree, language_of(self._tree, websocket)
        match frame.get("type"):
            case messages.Here.__name__:
                self._here.publish(here := wire.read(frame, messages.Here))
                note_browser(tree, here.sources)
                await self._send_standing()
            case messages.Events.__name__:
                await perform(table.EVENTS, tree, frame, language)
                named = (event.get("event_id") for event in frame["events"] if isinstance(event, dict))
                await self._send(messages.Acknowledged([one for one in named if isinstance(one, str)]))
            case messages.Finished.__name__:
                await perform(table.TASK_RESULT, tree, frame, language)
            case messages.Abandoned.__name__:
                await tree.browser.release(wire.read(frame, messages.Abandoned).token)
            case _:
                raise Refusal(_UNKNOWN)

    async def _hand_out_tasks(self) -> None:
        """Each heartbeat also looks again, which is how a lease that ran out is given anew."""
        while True:
            looked_at = here, _ = self._here.value, self._nudges.value
            if here.idle and here.sources and not self._tree.settings.is_degraded:
                with suppress(Refusal), telling_when_busy():
                    if lease := await self._tree.browser.claim(here.sources):
                        self._here.publish(messages.Here(here.sources, idle=False))
                        await self._send(messages.Task(lease.token, lease.source, lease.seconds, lease.task))
            await wait_for_change(self._here, self._nudges, since=looked_at)

    async def _follow(self, heard: trio.MemoryReceiveChannel[news.News]) -> None:
        async for item in heard:
            if isinstance(item, news.BrowserTaskWaiting):
                self._nudges.publish(self._nudges.value + 1)

    async def _follow_settings(self) -> None:
        settings = self._tree.around.settings
        while True:
            looked_at = settings.value
            await self._send_standing()
            await wait_for_change(settings, since=(looked_at,))

    async def _send_standing(self) -> None:
        tree = self._tree
        learning = tree.around.settings.value.learning and tree.is_set_up
        await self._send(messages.Standing(language_of(tree, websocket), learning, list(tree.around.shares)))

    async def _send(self, message: messages.ToExtension) -> None:
        fields = wire.write(message, language_of(self._tree, websocket))
        await websocket.send(wire.encode({"type": type(message).__name__, **fields}).decode())


def _parsed(frame: str | bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(frame)
    except (ValueError, RecursionError):
        raise Refusal(_UNKNOWN) from None
    return parsed if isinstance(parsed, dict) else {}
