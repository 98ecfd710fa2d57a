"""The far side of the network: ASGI apps, served in-process on virtual time or on a real socket."""

import errno
import math
import random
import threading
from contextlib import contextmanager
from functools import partial

import httpx
import hypercorn.trio
import trio
import trio.testing
from hypercorn import Config

from actors.contracts.world import World

EPOCH_S = 1_800_000_000.0


class InProcessNetwork(httpx.AsyncBaseTransport):
    """Routes by host name to ASGI apps. No socket is ever opened."""

    def __init__(self, hosts):
        self.hosts = hosts

    async def handle_async_request(self, request):
        if request.url.host not in self.hosts:
            raise httpx.ConnectError("no such host")
        return await httpx.ASGITransport(self.hosts[request.url.host]).handle_async_request(request)

    async def resolve(self, host):
        """Names that end in .lan, and loopback itself, are private. Others get an address that counts as public."""
        return ["127.0.0.1" if host in ("localhost", "127.0.0.1") or host.endswith(".lan") else "198.18.0.1"]


class InProcessStreams:
    """In-memory streams. A host with `serve(stream)` can be dialled, and one with `keep_dialling(dial)`
    calls whoever listens under its name."""

    def __init__(self, hosts):
        self.hosts, self.listeners = hosts, {}

    async def dial(self, host, port, is_secure=False):
        await trio.lowlevel.checkpoint()
        near, far = trio.testing.memory_stream_pair()
        if (host, port) in self.listeners:
            self.listeners[host, port].callers.send_nowait(far)
        elif hasattr(self.hosts.get(host), "serve"):
            trio.lowlevel.spawn_system_task(self.hosts[host].serve, far)
        else:
            raise ConnectionRefusedError(errno.ECONNREFUSED, "nothing listens there")
        return near

    async def listen(self, host, port):
        await trio.lowlevel.checkpoint()
        if (host, port) in self.listeners:
            raise OSError(errno.EADDRINUSE, "the port is taken")
        listener = self.listeners[host, port] = _Listener(partial(self.listeners.pop, (host, port)))
        if hasattr(self.hosts.get(host), "keep_dialling"):
            trio.lowlevel.spawn_system_task(self._call, host, port, listener.while_open)
        return [listener]

    async def _call(self, host, port, while_open):
        with while_open:
            await self.hosts[host].keep_dialling(partial(self.dial, host, port))


class _Listener(trio.abc.Listener):
    def __init__(self, release):
        self.callers, self._waiting = trio.open_memory_channel(math.inf)
        self.while_open, self._release = trio.CancelScope(), release

    async def accept(self):
        return await self._waiting.receive()

    async def aclose(self):
        if not self.while_open.cancel_called:
            self.while_open.cancel()
            self._release()
        await self._waiting.aclose()


async def run_inline(work, *, abandon_on_cancel=False):
    """A thread would look idle to the virtual clock. Like one, this cannot be cancelled once begun."""
    await trio.lowlevel.checkpoint()
    result = work()
    await trio.lowlevel.cancel_shielded_checkpoint()
    return result


async def no_processes(command, variables):
    """A real process would look idle to the virtual clock."""
    raise FileNotFoundError(2, "no processes on virtual time")


def virtual_world(hosts=None, seed=0):
    network = InProcessNetwork({} if hosts is None else hosts)
    streams = InProcessStreams(network.hosts)
    return World(
        lambda: EPOCH_S + trio.current_time(),
        random.Random(seed),
        network,
        network.resolve,
        run_inline,
        no_processes,
        dial=streams.dial,
        listen=streams.listen,
    )


async def body_of(receive):
    body, more = b"", True
    while more:
        message = await receive()
        body, more = body + message.get("body", b""), message.get("more_body")
    return body


async def _with_lifespan(app, scope, receive, send):
    if scope["type"] != "lifespan":
        await app(scope, receive, send)
        return
    for stage in ("startup", "shutdown"):
        await receive()
        await send({"type": f"lifespan.{stage}.complete"})


@contextmanager
def on_socket(app, certificate=None):
    """Serve an ASGI app on a loopback port from a thread, and yield its address."""
    ready, running = threading.Event(), {}

    async def serve():
        config = Config()
        config.bind, config.errorlog = ["127.0.0.1:0"], None
        if certificate:
            config.certfile = config.keyfile = str(certificate)
            config.alpn_protocols = ["http/1.1"]
        async with trio.open_nursery() as nursery:
            urls = await nursery.start(partial(hypercorn.trio.serve, partial(_with_lifespan, app), config))
            running.update(url=urls[0], token=trio.lowlevel.current_trio_token(), scope=nursery.cancel_scope)
            ready.set()

    thread = threading.Thread(target=trio.run, args=(serve,), daemon=True)
    thread.start()
    assert ready.wait(20), "the stand-in did not start"
    try:
        yield running["url"]
    finally:
        running["token"].run_sync_soon(running["scope"].cancel)
        thread.join(10)
