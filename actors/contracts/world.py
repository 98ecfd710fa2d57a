"""The one seam to everything outside the actors. The simulation swaps this value and nothing else."""

import errno
import os
import random
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NoReturn, TypeVar

import httpx
import trio
from attrs import Factory, frozen

from actors.contracts.connecting import RoutedTransport
from actors.contracts.routes import Routes
from storage.database import RunBlocking

T = TypeVar("T")

DAY_S = 86_400.0
HOUR_S = 3_600.0
# A daemon that Windows started at login has no console, so each child would open one.
_NO_WINDOW: dict[str, Any] = {"creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}


async def no_sockets(*address: object) -> NoReturn:
    raise OSError(errno.ENETUNREACH, "this world has no sockets")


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
    # Which requests the transport sends through a proxy.
    routes: Routes = Factory(Routes)
    # A stream to a host and port, under TLS if the flag is set, and never through a proxy. Raises OSError.
    dial: Callable[[str, int, bool], Awaitable[trio.abc.Stream]] = no_sockets
    # One listener for each address of the host. Raises OSError.
    listen: Callable[[str, int], Awaitable[Sequence[trio.abc.Listener[Any]]]] = no_sockets

    def new_id(self) -> str:
        return f"{self.random.getrandbits(128):032x}"


def real_world() -> World:
    routes = Routes()
    transport = RoutedTransport(routes)
    return World(time.time, random.Random(), transport, _resolve, _in_thread, _spawn, routes, _dial, _listen)


async def _in_thread(work: Callable[[], T], /, *, abandon_on_cancel: bool = False) -> T:
    return await trio.to_thread.run_sync(work, abandon_on_cancel=abandon_on_cancel)


async def _spawn(command: Sequence[str], variables: Mapping[str, str]) -> trio.Process:
    # Someone else's program may print a cookie, and a service manager would keep that.
    errors = None if command[0] == sys.executable else subprocess.DEVNULL
    return await trio.lowlevel.open_process(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env={**os.environ, **variables},
        **_NO_WINDOW,
    )


async def _resolve(host: str) -> list[str]:
    return [str(address[0]) for *_, address in await trio.socket.getaddrinfo(host, None)]


async def _dial(host: str, port: int, is_secure: bool) -> trio.abc.Stream:
    if not is_secure:
        return await trio.open_tcp_stream(host, port)
    certificates = await trio.to_thread.run_sync(httpx.create_ssl_context)
    stream = await trio.open_ssl_over_tcp_stream(host, port, https_compatible=True, ssl_context=certificates)
    with ExitStack() as on_failure:
        on_failure.callback(stream.transport_stream.socket.close)
        try:
            await stream.do_handshake()
        except trio.BrokenResourceError as error:
            raise ConnectionError("the TLS handshake failed") from error
        on_failure.pop_all()
    return stream


async def _listen(host: str, port: int) -> Sequence[trio.SocketListener]:
    return await trio.open_tcp_listeners(port, host=host)
