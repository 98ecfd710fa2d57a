"""The `skills` commands."""

import sys
from collections.abc import Iterator
from pathlib import Path

import typer

from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal
from gateway.operations import table
from gateway.operations.skill_shapes import RIGHTS
from storage.home import Home
from storage.wording import Refusal, Text

_NONE_ADDED = Text(
    "  还没有。把技能的文件夹放进 {folder}，或运行 openbiliclaw skills new 名字。",
    "  None yet. Put a skill's folder in {folder}, or run `openbiliclaw skills new NAME`.",
)
_MADE = Text(
    "已建好 {place}。运行 openbiliclaw skills enable {name} 就能用。",
    "Made {place}. To use it, run `openbiliclaw skills enable {name}`.",
)


async def listing(session: Session) -> Outcome:
    result = await session.call(table.SKILLS)
    ours = [line for one in result["items"] if one["origin"] == "built_in" for line in _described(one)]
    added = [line for one in result["items"] if one["origin"] != "built_in" for line in _described(one)]
    return Outcome(
        result,
        [
            Text("内置：", "Built in:"),
            *ours,
            Text("你添加的：", "Added by you:"),
            *(added or [_NONE_ADDED.fill(**result)]),
        ],
    )


async def new(session: Session, name: str) -> Outcome:
    result = await session.call(table.NEW_SKILL, name=name)
    return Outcome(result, [_MADE.fill(**result)])


async def switch(session: Session, name: str, on: bool) -> Outcome:
    result = await session.call_with_progress(table.SWITCH_SKILL, name=name, enabled=on)
    enabled = Text("{name} 已启用，提供：{adds_label}。", "{name} is enabled. It adds {adds_label}.")
    said = enabled if on else Text("{name} 已停用。", "{name} is disabled.")
    return Outcome(result, [said.fill(**result), *([result["problem"]] if on and result["problem"] else [])])


def enable(chosen_home: Path | None, name: str, *, is_sure: bool, as_json: bool) -> None:
    """In two sessions, so that the home is not held while a person thinks. A script is told, but not asked."""
    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure():
        known = in_session(terminal, listing).result["items"]
        if next(
            (one["state"] == "off" and one["origin"] != "built_in" for one in known if one["name"] == name),
            False,
        ):
            terminal.tell(RIGHTS)
            question = terminal.said(Text("启用 {name} 吗？", "Enable {name}?").fill(name=name))
            if sys.stdin.isatty() and not is_sure and not typer.confirm(question, err=True):
                raise Refusal(Text("没有启用。", "It was not enabled."))
        outcome = in_session(terminal, lambda session: switch(session, name, True))
    terminal.finish(outcome)


def _described(skill: Json) -> Iterator[str | Text]:
    yield Text("  {name:<12} {state_label}：{description}", "  {name:<12} {state_label}: {description}").fill(
        **skill
    )
    yield from (f"    {line}" for line in (skill["problem"], *skill["details"].splitlines()) if line)
