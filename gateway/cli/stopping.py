"""`stop`, for a daemon that has no window to press Ctrl+C in."""

import time
from pathlib import Path

from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Outcome, Terminal
from gateway.operations import table
from storage.home import Home
from storage.ownership import TRY_EVERY_S, WAIT_S, claim
from storage.wording import Refusal, Text


def stop(chosen_home: Path | None, as_json: bool) -> None:
    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure():
        if was_running := _is_running(terminal.home):
            in_session(terminal, _ask)
        deadline = time.monotonic() + WAIT_S
        while _is_running(terminal.home):
            if time.monotonic() > deadline:
                raise Refusal(Text("后台服务还没有停下。", "The daemon has not stopped yet."))
            time.sleep(TRY_EVERY_S)
    said = Text("已停止。", "Stopped.") if was_running else Text("它没有在运行。", "It is not running.")
    terminal.finish(Outcome({"ok": True, "was_running": was_running}, [said]))


async def _ask(session: Session) -> Outcome:
    return Outcome(await session.call(table.STOP))


def _is_running(home: Home) -> bool:
    with claim(home) as daemon:
        return daemon is not None
