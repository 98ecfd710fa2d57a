"""The root supervisor: the core tree and the server, until a signal asks them to stop."""

import secrets
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import closing
from functools import partial

import trio
from attrs import frozen
from quart_trio import QuartTrio

from actors.contracts.source import Source
from actors.contracts.world import real_world
from actors.tree import Tree, open_tree
from gateway.api.agent_bridge import add_agent_bridge
from gateway.api.atom import add_atom
from gateway.api.backup_download import add_backup_download
from gateway.api.extension.socket import add_extension_socket
from gateway.api.guard import add_guard
from gateway.api.headers import add_headers
from gateway.api.images import add_image_proxy
from gateway.api.login import add_login
from gateway.api.precedence import add_precedence, hold_until
from gateway.api.routes import add_routes
from gateway.api.stream import add_stream
from gateway.chat.attaching import attach_chat
from gateway.listening import Server
from gateway.web.archive_files import add_archive_files
from gateway.web.extension_download import add_extension_download
from gateway.web.pages import add_pages
from storage.home import Home
from storage.ownership import DaemonAddress, announce
from supervision.memory import tidy_after_activity
from supervision.supervisor import Child, Ration, Supervisor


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
    add_guard(app, tree, token)
    add_headers(app, tree)
    add_routes(app, tree)
    add_agent_bridge(app, tree)
    add_login(app, tree)
    add_stream(app, tree, stopping)
    add_extension_socket(app, tree, stopping)
    add_image_proxy(app, tree)
    add_atom(app, tree)
    add_pages(app, tree, samples=samples)
    add_extension_download(app, tree)
    add_archive_files(app, tree)
    add_backup_download(app, tree)
    return app


async def run_daemon(home: Home, launch: Launch) -> None:
    """Serve a home that this process has claimed."""
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with open_tree(home, real_world(), scheduled=True, extra_sources=launch.sample_sources) as tree:
            attach_chat(tree)
            chosen = tree.around.settings.value.server
            with closing(
                Server(tree, launch.host, chosen.port if launch.port is None else launch.port)
            ) as server:
                address, ready = DaemonAddress(server.url, secrets.token_urlsafe(32)), trio.Event()
                app = create_app(tree, address.token, server.stopping, samples=bool(launch.sample_sources))
                hold_until(app, ready)
                children = [
                    Child("server", partial(server.run, app)),
                    tree.hold.over(tree.supervisor),
                    Child("checkpointer", tree.around.database.keep_checkpointing),
                    Child("tidier", partial(tidy_after_activity, tree.around.news)),
                ]
                announce(home, address)
                async with Supervisor("daemon", children, ration=Ration(restarts=2)).running():
                    ready.set()
                    await launch.on_ready(tree, server.url)
                    await _until_told_to_stop(tree, signals)
                    await server.stop()


async def _until_told_to_stop(tree: Tree, signals: AsyncIterator[int]) -> None:
    async def hear_signal() -> None:
        await anext(signals)
        tree.asked_to_stop.set()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(hear_signal)
        await tree.asked_to_stop.wait()
        nursery.cancel_scope.cancel()
