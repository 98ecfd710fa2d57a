"""The server's sockets. Beyond loopback only with a password, and they follow the setting without a restart."""

import errno
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import hypercorn.trio
import hypercorn.trio.run
import trio
from hypercorn import Config
from hypercorn.trio.tcp_server import TCPServer
from quart_trio import QuartTrio

from actors.access.addresses import is_loopback
from actors.access.doorkeeper import Listening
from actors.tree import Tree
from storage.settings import ServerSettings
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_until
from supervision.supervisor import Started

# How long requests in flight and open streams get to finish.
GRACE_S = 0.3
# For the request that changed the setting to be answered.
BEFORE_MOVING_S = 0.5
LOOPBACK = ServerSettings().host

_NEEDS_PASSWORD = Text(
    "监听 {host} 需要先设置密码，因为这里保存着你的个人画像。请先运行 openbiliclaw access password。",
    "Listening beyond loopback, on {host}, needs a password, since this holds a portrait of you. "
    "Run `openbiliclaw access password` first.",
)
_PORT_TAKEN = Text(
    "无法使用端口 {port}，可能已被其他程序占用。请用 --port 换一个。",
    "Cannot listen on port {port}; another program may be using it. Choose another with --port.",
)
_NOT_OURS = Text("{host} 不是这台电脑的地址。", "{host} is not an address of this computer.")


class _Connection(TCPServer):
    """Hypercorn shields its sends from cancellation, so a client that never reads would keep us from stopping."""

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._close_when_cancelled)
            await super().run()
            nursery.cancel_scope.cancel()

    async def _close_when_cancelled(self) -> None:
        async with self.stream:
            await trio.sleep_forever()


# It has no setting for this.
vars(hypercorn.trio.run)["TCPServer"] = _Connection


class Server:
    def __init__(self, tree: Tree, fixed_host: str | None, port: int) -> None:
        """Takes the port at once, so that a failure is told before anything has started."""
        self._tree, self._fixed_host, self._port = tree, fixed_host or "", port
        self._sockets: list[socket.socket] = []
        self.stopping, self._stopped = trio.Event(), trio.Event()
        if not (is_loopback(self._wanted) or tree.access.has_password):
            raise Refusal(_NEEDS_PASSWORD.fill(host=self._wanted))
        self._listen(self._wanted)

    @property
    def url(self) -> str:
        """For programs on this computer."""
        host = self._sockets[0].getsockname()[0] if is_loopback(self._host) else LOOPBACK
        return f"http://{f'[{host}]' if ':' in host else host}:{self._port}"

    async def run(self, app: QuartTrio, started: Started) -> None:
        while not self.stopping.is_set():
            config = Config()
            # Copies, because hypercorn closes its sockets and a restart needs the same port.
            config.bind = [f"fd://{one.dup().detach()}" for one in self._sockets]
            config.graceful_timeout, config.loglevel, config.include_server_header = GRACE_S, "WARNING", False
            async with trio.open_nursery() as nursery:
                await nursery.start(
                    partial(hypercorn.trio.serve, app, config, shutdown_trigger=self._interrupted)
                )
                started()
            if not self.stopping.is_set():
                self._move()
        self._stopped.set()
        await trio.sleep_forever()

    async def stop(self) -> None:
        self.stopping.set()
        with trio.move_on_after(GRACE_S):
            await self._stopped.wait()

    def close(self) -> None:
        while self._sockets:
            self._sockets.pop().close()

    @property
    def _wanted(self) -> str:
        return self._fixed_host or self._tree.around.settings.value.server.host

    @property
    def _allowed(self) -> str:
        return self._wanted if is_loopback(self._wanted) or self._tree.access.has_password else LOOPBACK

    async def _interrupted(self) -> None:
        async def watch() -> None:
            watched = (self._tree.around.settings, self._tree.access.credentials)
            await wait_until(lambda: self._allowed != self._host, *watched)
            await trio.sleep(BEFORE_MOVING_S)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch)
            await self.stopping.wait()
            nursery.cancel_scope.cancel()

    def _move(self) -> None:
        self.close()
        host = self._allowed
        try:
            self._listen(host)
        except Refusal as refusal:
            self._listen(LOOPBACK, refusal.text)
            # It is tried again when the setting next changes.
            self._host = host

    def _listen(self, host: str, problem: Text | None = None) -> None:
        try:
            self._sockets = _bound(_addresses(host), self._port)
        except OSError as error:
            is_foreign = isinstance(error, socket.gaierror) or error.errno == errno.EADDRNOTAVAIL
            why = (_NOT_OURS if is_foreign else _PORT_TAKEN).fill(host=host, port=self._port)
            raise Refusal(why, Cause.CONFLICT) from error
        self._host, self._port = host, self._sockets[0].getsockname()[1]
        self._tree.access.listening.publish(Listening(self._port, self._fixed_host, problem))


def _addresses(host: str) -> list[str]:
    if host in ("0.0.0.0", "::"):
        return ["0.0.0.0", "::"] if socket.has_dualstack_ipv6() else ["0.0.0.0"]
    # Commands and this computer's own pages always come by loopback.
    return [host] if is_loopback(host) else [LOOPBACK, host]


def _bound(addresses: Sequence[str], port: int) -> list[socket.socket]:
    with ExitStack() as undo:
        sockets = []
        for address in addresses:
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            sockets.append(undo.enter_context(socket.create_server((address, port), family=family)))
            port = sockets[0].getsockname()[1]
        undo.pop_all()
    return sockets
