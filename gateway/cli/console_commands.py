"""The `actors` commands."""

from pathlib import Path

from gateway.cli.columns import aligned
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome, Terminal
from gateway.operations import table
from storage.home import Home
from storage.ownership import claim
from storage.wording import Cause, Refusal, Text

_NO_DAEMON = Text(
    "OpenBiliClaw 没有在运行。请先用 openbiliclaw serve 启动。",
    "OpenBiliClaw is not running. Start it with `openbiliclaw serve`.",
)
_HEADINGS = Text("名称|用途|状态|排队|出错", "Name|Job|State|Queue|Crashes")


def need_daemon(chosen_home: Path | None, as_json: bool) -> None:
    """Without one, a command starts actors of its own, and would report on those."""
    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure(), claim(terminal.home) as daemon:
        if daemon is None:
            raise Refusal(_NO_DAEMON, Cause.UNAVAILABLE)


async def listing(session: Session) -> Outcome:
    load = await session.call(table.LOAD)
    shown = [actor for actor in load["actors"] if actor["is_trouble"] or not actor["is_off"]]
    rows = aligned([session.terminal.said(_HEADINGS).split("|"), *map(_row, shown)], 3)
    errors = [f"{actor['name']}: {actor['last_error']}" for actor in shown if actor["last_error"]]
    lines = [load["verdict"], *load["other_troubles"], "", *rows]
    return Outcome(load, [*lines, "", *errors] if errors else lines)


async def restart(session: Session, name: str) -> Outcome:
    result = await session.call(table.RESTART_ACTOR, name=name)
    return Outcome(result, [Text("正在重启 {name}。", "Restarting {name}.").fill(name=name)])


def _row(actor: Json) -> list[str]:
    queue = f"{actor['queue_depth']}/{actor['queue_capacity']}" if actor["queue_capacity"] else "-"
    name = "  " * actor["depth"] + actor["name"]
    return [name, actor["label"], actor["condition_label"], queue, str(actor["restarts"])]
