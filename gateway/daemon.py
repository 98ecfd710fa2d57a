"""The root supervisor: the core tree and the server, until a signal asks them to stop."""

import secrets
import signal
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from functools import partial

import hypercorn.trio
import trio
from attrs import frozen
from hypercorn import Config
from quart_trio import QuartTrio

from actors.contracts.source import Source
from actors.contracts.world import real_world
from actors.tree import Tree, open_tree
from gateway.api.guard import add_guard, is_loopback
from gateway.api.images import add_image_proxy
from gateway.api.precedence import add_precedence, hold_until
from gateway.api.routes import add_routes
from gateway.api.stream import add_stream
from gateway.web.pages import add_pages
from storage.home import Home
from storage.ownership import DaemonAddress, announce
from storage.wording import Cause, Refusal, Text
from supervision.memory import tidy_after_activity
from supervision.supervisor import Child, Ration, Started, Supervisor

# How long requests in flight and open streams get to finish.
GRACE_S = 0.3


@frozen
class Launch:
    # Called once everything has started, with the tree and the daemon's address.
    on_ready: Callable[[Tree, str], Awaitable[None]]
    host: str | None = None
    port: int | None = None
    # The demo's own platform. The pages say that everything is a sample.
    sample_sources: Sequence[Source] = ()


def create_app(tree: Tree, token: str, stopping: trio.Event, *, samples: bool = False) -> QuartTrio:
    app = QuartTrio(__name__, static_folder=None)
    # Routes bound their own bodies, because an upload may be far larger than any JSON.
    app.config.update(MAX_CONTENT_LENGTH=None, SEND_FILE_MAX_AGE_DEFAULT=0)
    add_precedence(app)
    add_guard(app)
    add_routes(app, tree, token)
    add_stream(app, tree, stopping)
    add_image_proxy(app, tree)
    add_pages(app, tree, samples=samples)
    return app


async def run_daemon(home: Home, launch: Launch) -> None:
    """Serve a home that this process has claimed."""
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with open_tree(home, real_world(), scheduled=True, extra_sources=launch.sample_sources) as tree:
            chosen = tree.around.settings.value.server
            host, port = launch.host or chosen.host, chosen.port if launch.port is None else launch.port
            with closing(_listen(host, port)) as listener:
                bound_host, bound_port = listener.getsockname()[:2]
                url = f"http://{f'[{bound_host}]' if ':' in bound_host else bound_host}:{bound_port}"
                address = DaemonAddress(url, secrets.token_urlsafe(32))
                ready, stopping, stopped = trio.Event(), trio.Event(), trio.Event()
                app = create_app(tree, address.token, stopping, samples=bool(launch.sample_sources))
                hold_until(app, ready)
                children = [
                    Child("server", partial(_serve, app, listener, stopping, stopped)),
                    tree.hold.over(tree.supervisor),
                    Child("checkpointer", tree.around.database.keep_checkpointing),
                    Child("tidier", partial(tidy_after_activity, tree.around.news)),
                ]
                announce(home, address)
                async with Supervisor("daemon", children, ration=Ration(restarts=2)).running():
                    ready.set()
                    await launch.on_ready(tree, url)
                    await anext(signals)
                    stopping.set()
                    with trio.move_on_after(GRACE_S):
                        await stopped.wait()


def _listen(host: str, port: int) -> socket.socket:
    if not is_loopback(host):
        raise Refusal(
            Text(
                f"不能监听 {host}：这里保存着你的个人画像，所以只监听本机地址（如 127.0.0.1）。",
                f"Cannot listen on {host}: this holds a portrait of you, so it listens on loopback only.",
            )
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Refusal(
            Text(
                f"无法使用端口 {port}，可能已被其他程序占用。请用 --port 换一个。",
                f"Cannot listen on port {port}; another program may be using it. Choose another with --port.",
            ),
            Cause.CONFLICT,
        ) from error


async def _serve(
    app: QuartTrio, listener: socket.socket, stopping: trio.Event, stopped: trio.Event, started: Started
) -> None:
    config = Config()
    # A copy, because hypercorn closes its socket and a restart needs the same port.
    config.bind = [f"fd://{listener.dup().detach()}"]
    config.graceful_timeout, config.loglevel, config.include_server_header = GRACE_S, "WARNING", False
    async with trio.open_nursery() as nursery:
        await nursery.start(partial(hypercorn.trio.serve, app, config, shutdown_trigger=stopping.wait))
        started()
    if stopping.is_set():
        stopped.set()
        await trio.sleep_forever()
