"""The command line of the bridge, which the HTTP route takes too. Hosts were written for argparse's dialect."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from gateway.bridge.declaring import Input, Json
from gateway.bridge.skills import SKILLS
from storage.wording import Language, Text

PROGRAM = "openbiliclaw bridge"
LISTEN = "listen"
BY_COMMAND = {skill.command: skill for skill in SKILLS}
# The commands that are not skills.
OTHERS = {
    "doctor": Text(
        "检查桥接是否装好，并给出 SKILL.md 的位置。", "Check the bridge, and say where its SKILL.md is."
    ),
    "emit-skill-descriptors": Text(
        "每个技能的说明和输入格式。", "Each skill's description and input schema."
    ),
    LISTEN: Text(
        "持续输出后台服务的事件，每行一条。", "Print the daemon's events as they happen, one a line."
    ),
}
LISTEN_INPUTS = (
    Input(
        "ws_url",
        Text(
            "事件流的地址，默认是正在运行的后台服务。", "The stream's address, if not the running daemon's."
        ),
    ),
    Input("events", Text("事件类型，用逗号分隔。", "Event types, separated by commas.")),
)

_ABOUT = Text(
    "给其他智能体用的命令（agent-bridge/v2），每条输出一行 JSON。",
    "Commands for other agents (agent-bridge/v2). Each prints one line of JSON.",
)
_EXCLUSIVE = ("refresh_if_needed", "skip_refresh")
_BY_KIND: dict[str, dict[str, Any]] = {
    "integer": {"type": int},
    "number": {"type": float},
    "boolean": {"action": "store_true"},
    "array": {"action": "append"},
}


class BadUsage(Exception):
    def __init__(self, message: str, usage: str) -> None:
        super().__init__(message)
        self.usage = usage


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadUsage(message, self.format_usage())


def parse(words: Sequence[str], language: Language, *, offers_help: bool = False) -> tuple[str, Json]:
    """The command and its inputs by name. If it `offers_help`, `--help` prints and exits."""
    parser = _Parser(PROGRAM, description=_ABOUT.say(language), add_help=offers_help)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    inputs = _inputs_of(words[0]) if words else ()
    for name, about in ({name: skill.about for name, skill in BY_COMMAND.items()} | OTHERS).items():
        said = about.say(language)
        command = commands.add_parser(name, help=said, description=said, add_help=offers_help)
        if name in words[:1]:
            _add_flags(command, inputs, language)
    given = vars(parser.parse_args(_with_values_attached(words, inputs)))
    return given.pop("command"), given


def _inputs_of(command: str) -> Sequence[Input]:
    if command in BY_COMMAND:
        return BY_COMMAND[command].inputs
    return LISTEN_INPUTS if command == LISTEN else ()


def _add_flags(parser: argparse.ArgumentParser, inputs: Sequence[Input], language: Language) -> None:
    # An empty group breaks the usage line.
    exclusive = parser.add_mutually_exclusive_group() if any(i.name in _EXCLUSIVE for i in inputs) else parser
    for one in inputs:
        options: dict[str, Any] = {"choices": one.choices} if one.choices else _BY_KIND.get(one.kind, {})
        (exclusive if one.name in _EXCLUSIVE else parser).add_argument(
            one.flag,
            dest=one.name,
            # Without consent, a skill answers why it needs it.
            required=one.is_required and one.kind != "boolean",
            help=one.about.say(language) + (f" [{one.default}]" if one.default else ""),
            **options,
        )


def _with_values_attached(words: Sequence[str], inputs: Sequence[Input]) -> list[str]:
    """argparse takes any word that starts with a dash for a flag, and so would refuse an id or a message that does."""
    flags = {one.flag: one for one in inputs}
    attached: list[str] = []
    for word in words:
        before = flags.get(attached[-1]) if attached else None
        if before and before.kind != "boolean" and word.partition("=")[0] not in flags:
            # Some versions of argparse drop a value of "--". The space is trimmed later.
            attached[-1] += "=-- " if word == "--" else f"={word}"
        else:
            attached.append(word)
    return attached
