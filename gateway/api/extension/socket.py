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
from gateway.api.guard import GOING_AWAY, until_closing
from gateway.api.replies import language_of
from gateway.operations import table, wire
from gateway.operations.handlers.alike import more_like
from gateway.operations.handlers.browser_tasks import note_browser
from gateway.operations.performing import perform, telling_when_busy
from storage.wording import Refusal, Text
from supervision.latest import Latest, Tally, values_of, wait_for_change

# Three heartbeats.
SILENCE_S = 60.0
MOST_WISHES = 4
COUNT_CHANGES = (news.FeedChanged, news.DelightsChanged, news.PicksReady, news.NewUploads, news.FindsSeen)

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
        self._recounts = Tally()
        self._wishes, self._wished = trio.open_memory_channel[messages.MoreLikeThis](MOST_WISHES)
        self._here = Latest(messages.Here([], idle=False))
        self._nudges = Tally()
        self._silence = trio.CancelScope(relative_deadline=SILENCE_S)

    async def run(self, stopping: trio.Event) -> int:
        around, code = self._tree.around, GOING_AWAY
        with self._silence, around.news.listen() as heard, around.presence.attending(), self._counted():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._receive)
                nursery.start_soon(self._hand_out_tasks)
                nursery.start_soon(self._follow, heard)
                nursery.start_soon(self._follow_standing)
                nursery.start_soon(self._find_alike)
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
            case messages.MoreLikeThis.__name__:
                await self._wishes.send(wire.read(frame, messages.MoreLikeThis))
            case _:
                raise Refusal(_UNKNOWN)

    async def _find_alike(self) -> None:
        """Apart from the other frames, since it may wait for a task whose result is one of them."""
        async for wish in self._wished:
            try:
                with telling_when_busy():
                    count, detail = await more_like(self._tree, wish.url, wish.title, wish.request_id)
            except Refusal as refusal:
                count, detail = 0, refusal.text
            await self._send(messages.Alike(wish.request_id, count, detail))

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
                self._nudges.advance()
            elif isinstance(item, COUNT_CHANGES):
                self._recounts.advance()

    async def _follow_standing(self) -> None:
        watched = (self._tree.around.settings, self._recounts)
        while True:
            looked_at = values_of(*watched)
            await self._send_standing()
            await wait_for_change(*watched, since=looked_at)

    async def _send_standing(self) -> None:
        tree, new_finds = self._tree, 0
        with suppress(Refusal):
            new_finds = await tree.courier.new_finds()
        learning = tree.around.settings.value.learning and tree.is_set_up
        language, sources_on = language_of(tree, websocket), list(tree.around.shares)
        await self._send(messages.Standing(language, learning, sources_on, new_finds))

    async def _send(self, message: messages.ToExtension) -> None:
        fields = wire.write(message, language_of(self._tree, websocket))
        await websocket.send(wire.encode({"type": type(message).__name__, **fields}).decode())


def _parsed(frame: str | bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(frame)
    except (ValueError, RecursionError):
        raise Refusal(_UNKNOWN) from None
    return parsed if isinstance(parsed, dict) else {}
