"""One open connection to a bridge: calls matched to their answers, messages, and a watch on its health."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from itertools import count

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection

from actors.channels.protocol import Arrival, NeedsUser
from actors.channels.qq import problems
from actors.contracts.source import Changed
from actors.contracts.writing import Declined, Leaving
from actors.sources.json_fields import Fields, parsed
from storage.wording import Cause, Refusal

MOST_CALLS = 32
ANSWER_S = 30.0
PING_EVERY_S = 30.0
# A pong queues behind any picture that is on its way.
PONG_S = 60.0
_MOST_WAITING_ARRIVALS = 256
_MOST_JSON_VALUES = 500_000
_TIMED_OUT = re.compile(r"timed?[ _-]?out|超时", re.IGNORECASE)


class Link:
    def __init__(self, socket: WebSocketConnection, hear: Callable[[Fields], Arrival | None]) -> None:
        self._socket = socket
        self._hear = hear
        self._heard, self.arrivals = trio.open_memory_channel[Arrival](_MOST_WAITING_ARRIVALS)
        # One task writes, since a caller that was cancelled in mid-frame would garble the stream.
        self._to_write, self._frames = trio.open_memory_channel[str](0)
        self._calls: dict[str, trio.MemorySendChannel[Fields]] = {}
        self._echoes = count(1)
        self._running = trio.CancelScope()
        self.ending: Refusal | None = None

    def end(self, why: Refusal) -> None:
        """The first reason stands. What has already arrived can still be taken."""
        self.ending = self.ending or why
        self._running.cancel()
        self._heard.close()
        self._frames.close()
        for caller in self._calls.values():
            caller.close()

    async def run(self) -> None:
        with self._running:
            async with trio.open_nursery() as nursery:
                for job in (self._read, self._write, self._watch):
                    nursery.start_soon(self._until_closed, job)

    async def call(self, action: str, params: Mapping[str, object], leaving: Leaving | None = None) -> Fields:
        """The answer's data. `Declined` only when the action was certainly not carried out."""
        if self.ending:
            raise Declined(problems.NOT_CONNECTED)
        if len(self._calls) >= MOST_CALLS:
            raise Declined(problems.BUSY)
        echo = str(next(self._echoes))
        self._calls[echo], answers = trio.open_memory_channel[Fields](1)
        try:
            if leaving:
                await leaving()
            with trio.move_on_after(ANSWER_S):
                await self._to_write.send(json.dumps({"action": action, "params": params, "echo": echo}))
                return _data_of(await answers.receive())
            raise Refusal(problems.NO_ANSWER, Cause.UPSTREAM)
        except trio.BrokenResourceError:
            raise Declined(problems.NOT_CONNECTED) from None
        except trio.EndOfChannel:
            raise Refusal(problems.DROPPED, Cause.UPSTREAM) from None
        finally:
            del self._calls[echo]

    async def _until_closed(self, job: Callable[[], Awaitable[None]]) -> None:
        with suppress(ConnectionClosed):
            await job()
        if job != self._read:
            # The bridge's last frames, still unread, may say why it hung up.
            await trio.sleep(1)
        self.end(Refusal(problems.DROPPED, Cause.UNAVAILABLE))

    async def _read(self) -> None:
        while True:
            frame = _fields_of(await self._socket.get_message())
            if self.ending:
                return
            if frame.id("retcode") in ("1401", "1403"):
                self.end(NeedsUser(problems.WRONG_TOKEN, Cause.FORBIDDEN))
            elif "post_type" not in frame:
                if caller := self._calls.get(frame.id("echo")):
                    with suppress(trio.WouldBlock):
                        caller.send_nowait(frame)
            elif frame.part("status").raw("online") is False or frame.text("notice_type") == "bot_offline":
                self.end(Refusal(problems.OFFLINE, Cause.UNAVAILABLE))
            elif arrival := self._hear(frame):
                await self._heard.send(arrival)

    async def _write(self) -> None:
        async for frame in self._frames:
            await self._socket.send_message(frame)

    async def _watch(self) -> None:
        while True:
            await trio.sleep(PING_EVERY_S)
            with trio.move_on_after(PONG_S) as waiting:
                await self._socket.ping(b"?")
            if waiting.cancelled_caught:
                self.end(Refusal(problems.SILENT, Cause.UNAVAILABLE))


def _fields_of(frame: str | bytes) -> Fields:
    text = frame if isinstance(frame, str) else frame.decode(errors="replace")
    # A frame may be large for a picture's sake. As many tiny values, it would take far more memory.
    if sum(map(text.count, ",[{")) <= _MOST_JSON_VALUES:
        with suppress(Changed):
            return Fields(parsed(text))
    return Fields(None)


def _data_of(answer: Fields) -> Fields:
    status = answer.text("status")
    if status == "ok":
        return answer.part("data")
    # The bridge's own words are not passed on, since they may hold a path or a signed address.
    if status == "failed" and not any(
        _TIMED_OUT.search(answer.text(key)) for key in ("message", "msg", "wording")
    ):
        raise Declined(problems.FAILED.fill(code=answer.count("retcode") or "?"))
    raise Refusal(problems.UNCONFIRMED, Cause.UPSTREAM)
