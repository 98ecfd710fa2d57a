"""Requests and responses of skills."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import max_len

from storage.wording import Text

# Said wherever a third party's skill is enabled.
RIGHTS = Text(
    "第三方技能是别人写的程序，会以你的权限在这台电脑上运行：它能读写你的文件（包括你的记录和密钥），也能上网。"
    "只启用你信任的技能。",
    "A third-party skill is a program that runs on this computer with your rights. It can read and change your "
    "files, your history and keys among them, and use the network. Enable only what you trust.",
)


@frozen
class Skill:
    name: str
    title: Text
    description: Text
    origin: Literal["built_in", "folder", "package"]
    # The folder or the package's name. Empty for a built-in one.
    place: str
    enabled: bool
    state: Literal["off", "on", "parked", "unavailable", "unusable"]
    state_label: Text
    # A third party's are known only once it is enabled.
    adds: list[Literal["source", "strategy", "evaluator", "presentation", "tool"]]
    adds_label: Text
    problem: Text | None
    # What it printed last, and where it crashed.
    details: str


@frozen
class Skills:
    items: list[Skill]
    # Where a skill's folder goes.
    folder: str
    warning: Text = RIGHTS


@frozen
class SwitchRequest:
    name: str = field(validator=max_len(100))
    enabled: bool = field()


@frozen
class NewRequest:
    name: str = field(validator=max_len(100))
