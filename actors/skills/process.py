"""Our end of a skill's process. Whatever goes wrong there arrives here as `Misbehaved`."""

import json
import os
import re
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import trio
from attrs import field, frozen
from cattrs import BaseValidationError, transform_error
from cattrs.preconf.json import make_converter

from actors.contracts.routes import proxy_variables
from actors.contracts.surroundings import Surroundings
from actors.llm.scrub import scrub
from actors.skills.declaration import Declaration
from actors.sources.fetching import redacted
from storage.records import clean_text
from storage.wording import Text

T = TypeVar("T")

LOADING_S = 20.0
LONGEST_ANSWER_BYTES = 2 * 2**20
MOST_REQUESTS = 10

_ROOT = str(Path(__file__).parents[2])
_NOT_STARTED = Text("它的进程没能启动（{why}）。", "Its process would not start ({why}).")
_CRASHED = Text("它出错了：{summary}。", "It crashed: {summary}.")
_HUNG = Text("它在 {seconds} 秒内没有回应。", "It did not answer within {seconds} seconds.")
_ENDED = Text("它的进程意外结束了。", "Its process ended unexpectedly.")
_UNUSABLE = Text("它给出的结果无法使用：{why}。", "What it returned cannot be used: {why}.")
_TOO_LONG = Text("它给出的结果超过 2 MB。", "What it returned is over 2 MB.")
_GREEDY = Text("它一次发出了超过 10 个请求。", "It made more than 10 requests in one call.")

_converter = make_converter()


class Misbehaved(Exception):
    def __init__(self, why: Text, details: str = "") -> None:
        super().__init__(why.en)
        self.why = why
        # Its last prints, and where it was.
        self.details = details


class Declined(Misbehaved):
    """The skill raised `Problem`, and its process can carry on."""


@frozen
class Request:
    url: str
    headers: Mapping[str, str] = field(repr=False)
    # JSON, for a POST.
    body: str | None = None


Relay: TypeAlias = Callable[[Request], Awaitable[Mapping[str, str]]]


@frozen
class Place:
    folder: Path
    # If it is installed, this is imported instead.
    package: str


class Process:
    """One call at a time. After any failure but `Declined`, it has to be closed."""

    def __init__(self, around: Surroundings, place: Place) -> None:
        self._around, self._place = around, place
        self._child: trio.Process | None = None
        self._unread = bytearray()

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    async def start(self) -> Declaration:
        await self.close()
        # -P keeps the current folder off the import path.
        command = [sys.executable, "-P", "-X", "utf8", "-m", "actors.skills.worker"]
        paths = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), _ROOT)))
        variables = {**proxy_variables(self._around.settings.value.network), "PYTHONPATH": paths}
        try:
            self._child = await self._around.world.spawn(
                [*command, str(self._place.folder), self._place.package], variables
            )
        except OSError as error:
            raise Misbehaved(_NOT_STARTED.fill(why=error.strerror)) from error
        try:
            return await self._converse(None, Declaration, LOADING_S, None)
        except Declined as declined:
            raise Misbehaved(declined.why) from declined

    async def call(
        self, hook: str, given: object, shape: type[T], patience_s: float, relay: Relay | None
    ) -> T:
        return await self._converse({"hook": hook, "given": given}, shape, patience_s, relay)

    async def close(self) -> None:
        child, self._child, self._unread = self._child, None, bytearray()
        if child is None:
            return
        assert child.stdio
        with suppress(ProcessLookupError):
            child.kill()
        with trio.CancelScope(shield=True):
            await child.stdio.aclose()
            await child.wait()

    async def _converse(self, saying: object, shape: type[T], patience_s: float, relay: Relay | None) -> T:
        """The time that its requests take is ours, and does not count against its patience."""
        left_s = patience_s
        for _ in range(MOST_REQUESTS + 1):
            heard, began_s = None, trio.current_time()
            with trio.move_on_after(max(left_s, 0)):
                heard = await self._exchange(saying)
            left_s -= trio.current_time() - began_s
            match heard:
                case None:
                    raise Misbehaved(_HUNG.fill(seconds=int(patience_s)))
                case {"result": result}:
                    return _checked(result, shape)
                case {"request": request} if relay:
                    saying = await relay(_checked(request, Request))
                case {"problem": str(sentence)}:
                    raise Declined(Text.verbatim(_sentence(sentence)))
                case {"crash": {"summary": str(summary), "details": str(details)}}:
                    raise Misbehaved(_CRASHED.fill(summary=_sentence(summary)), _masked(plain(details, 3000)))
                case _:
                    raise Misbehaved(_UNUSABLE.fill(why="?"))
        raise Misbehaved(_GREEDY)

    async def _exchange(self, saying: object) -> dict[str, Any]:
        assert self._child and self._child.stdio
        pipes = self._child.stdio
        try:
            if saying is not None:
                await pipes.send_all(json.dumps(saying).encode() + b"\n")
            while b"\n" not in self._unread:
                if not (received := await pipes.receive_some()):
                    raise Misbehaved(_ENDED)
                self._unread += received
                if len(self._unread) > LONGEST_ANSWER_BYTES:
                    raise Misbehaved(_TOO_LONG)
            line, _, self._unread = self._unread.partition(b"\n")
            return dict(json.loads(line))
        except trio.BrokenResourceError as error:
            raise Misbehaved(_ENDED) from error
        except (ValueError, TypeError, RecursionError) as error:
            raise Misbehaved(_UNUSABLE.fill(why="not JSON")) from error


def plain(text: str, limit: int) -> str:
    """A skill's lines, with nothing in them that a terminal would obey or the database refuse."""
    return "\n".join(filter(None, (clean_text(line, limit) for line in text[:limit].splitlines())))


def _masked(text: str) -> str:
    """An error often quotes an address with a key in it."""
    return scrub("".join(map(redacted, re.split(r"(\s)", text))))


def _sentence(text: str) -> str:
    return _masked(clean_text(text, 1000))[:300]


def _checked(value: object, shape: type[T]) -> T:
    try:
        return _converter.structure(value, shape)
    except (BaseValidationError, ValueError, TypeError, OverflowError) as error:
        raise Misbehaved(_UNUSABLE.fill(why=clean_text(transform_error(error)[0], 200))) from error
