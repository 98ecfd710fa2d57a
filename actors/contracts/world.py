"""The one seam to everything outside the actors. The simulation swaps this value and nothing else."""

import os
import random
import subprocess
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

import httpx
import trio
from attrs import frozen

from storage.database import RunBlocking

T = TypeVar("T")

DAY_S = 86_400.0
HOUR_S = 3_600.0


@frozen
class World:
    now: Callable[[], float]
    random: random.Random
    transport: httpx.AsyncBaseTransport
    # The IP addresses of a host name. Raises OSError.
    resolve: Callable[[str], Awaitable[list[str]]]
    blocking: RunBlocking
    # Starts a command with these variables added to its environment, and pipes to its input and output.
    spawn: Callable[[Sequence[str], Mapping[str, str]], Awaitable[trio.Process]]

    def new_id(self) -> str:
        return f"{self.random.getrandbits(128):032x}"


def real_world() -> World:
    return World(time.time, random.Random(), _LazyTransport(), _resolve, _in_thread, _spawn)


async def _in_thread(work: Callable[[], T], /, *, abandon_on_cancel: bool = False) -> T:
    return await trio.to_thread.run_sync(work, abandon_on_cancel=abandon_on_cancel)


async def _spawn(command: Sequence[str], variables: Mapping[str, str]) -> trio.Process:
    return await trio.lowlevel.open_process(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={**os.environ, **variables}
    )


async def _resolve(host: str) -> list[str]:
    return [str(address[0]) for *_, address in await trio.socket.getaddrinfo(host, None)]


class _LazyTransport(httpx.AsyncBaseTransport):
    """Loading certificates is slow, and most commands never fetch. No proxy is used."""

    _transport: httpx.AsyncHTTPTransport | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # Many servers drop an idle connection after 5 s, just when the next paced search would reuse it.
        self._transport = self._transport or httpx.AsyncHTTPTransport(limits=httpx.Limits(keepalive_expiry=3))
        return await self._transport.handle_async_request(request)

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()
