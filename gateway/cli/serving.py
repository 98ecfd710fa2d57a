"""`serve` and `demo`."""

import socket
import sys
import tempfile
import threading
import webbrowser
from functools import partial
from pathlib import Path

import trio

from actors.tree import Tree
from gateway.cli.terminal import Outcome, Terminal, keep_log
from gateway.daemon import Launch, run_daemon
from gateway.demo.samples import SAMPLE_SOURCE, fill_with_samples
from storage.home import Home
from storage.ownership import claim
from storage.settings import ServerSettings
from storage.wording import Cause, Refusal, Text
from supervision.memory import settle_in


def serve(chosen_home: Path | None, host: str | None, port: int | None, *, open_browser: bool) -> None:
    terminal = Terminal(Home.locate(chosen_home))
    # Windows starts it at login with pythonw, which has no streams, so a failure would leave no trace.
    if sys.stderr is None:
        terminal.home.create()
        sys.stdout = sys.stderr = terminal.home.start_log.open("w", encoding="utf-8", buffering=1)
    only_opens = open_browser and host is None and port is None
    _run(terminal, Launch(partial(_greet, terminal, open_browser), host, port), or_open=only_opens)


def demo(port: int | None, *, open_browser: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="openbiliclaw-demo-", ignore_cleanup_errors=True) as folder:
        terminal = Terminal(Home(Path(folder)))

        async def fill_and_greet(tree: Tree, url: str) -> None:
            await fill_with_samples(tree)
            terminal.tell(
                Text(
                    "这是演示：内容都是示例，退出后不留下任何数据。",
                    "This is a demo: it shows samples, and keeps nothing.",
                )
            )
            await _greet(terminal, open_browser, tree, url)

        _run(
            terminal,
            Launch(
                fill_and_greet, port=_spare_port() if port is None else port, sample_sources=[SAMPLE_SOURCE]
            ),
        )


def _run(terminal: Terminal, launch: Launch, *, or_open: bool = False) -> None:
    with terminal.reporting_failure(), claim(terminal.home) as daemon:
        if daemon:
            running = Text(
                f"OpenBiliClaw 已经在运行：{daemon.url}", f"OpenBiliClaw is already running at {daemon.url}"
            )
            if not or_open:
                raise Refusal(running, Cause.CONFLICT)
            terminal.finish(Outcome({}, [running]))
            webbrowser.open(daemon.url)
            return
        keep_log(terminal.home)
        settle_in()
        # A request takes the GIL many times, and each time waits this long behind a thread that has not given way.
        sys.setswitchinterval(0.0003)
        trio.run(run_daemon, terminal.home, launch)


async def _greet(terminal: Terminal, open_browser: bool, tree: Tree, url: str) -> None:
    terminal.finish(
        Outcome(
            {},
            [
                Text(
                    f"OpenBiliClaw 已启动：{url} （按 Ctrl+C 停止）",
                    f"OpenBiliClaw is at {url} (Ctrl+C stops it)",
                )
            ],
        )
    )
    for flaw in tree.settings.flaws.value:
        terminal.tell(flaw.told)
    if open_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _spare_port() -> int:
    """The usual port, unless the real daemon is on it."""
    usual = ServerSettings()
    try:
        socket.create_server((usual.host, usual.port)).close()
    except OSError:
        return 0
    return usual.port
