"""`mcp`."""

import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from gateway.bridge.declaring import Call
from gateway.bridge.snippets import snippets_for
from gateway.cli.bridge_output import discard_output, is_unread
from gateway.cli.session import open_session
from gateway.cli.terminal import Terminal
from storage.home import Home
from storage.wording import Text

_FOR_AGENTS = Text(
    "这条命令是给 MCP 客户端启动的，正在等它的请求。配置见 mcp --config。按 Ctrl+D（Windows 上是 Ctrl+Z 再回车）退出。",
    "This is for an MCP client to start, and is waiting for one. See mcp --config. "
    "Press Ctrl+D (on Windows, Ctrl+Z and Enter) to leave.",
)


def print_config(home: Home) -> None:
    print(snippets_for(home.root).mcp_settings)


def serve(home: Home) -> None:
    from gateway.bridge.mcp import server

    @asynccontextmanager
    async def open_home() -> AsyncIterator[Call]:
        async with open_session(home) as session:
            yield session.call

    if sys.stdin.isatty():
        Terminal(home).tell(_FOR_AGENTS)
    # The reader of stdin cannot be cancelled, and all that was acknowledged is stored already.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        trio.run(server.serve, server.Host(open_home, lambda: Terminal(home).language))
    except* OSError as errors:
        if others := errors.split(is_unread)[1]:
            raise others from None
        # The client left before its answer.
        discard_output()
        # The library has a writer of its own, whose last flush Python 3.13 would report.
        sys.unraisablehook = _report_unless_unread


def _report_unless_unread(failure: "sys.UnraisableHookArgs") -> None:
    if not (failure.exc_value and is_unread(failure.exc_value)):
        sys.__unraisablehook__(failure)
