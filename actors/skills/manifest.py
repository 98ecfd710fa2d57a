"""SKILL.md: all that is read of a skill before the user enables it."""

import re
from pathlib import Path

from attrs import frozen

from storage.decoding import decode
from storage.home import cannot_read
from storage.records import clean_text
from storage.wording import Refusal, Text

FILE = "SKILL.md"
LARGEST_BYTES = 32_000

_NAME = re.compile(r"[a-z](?:-?[a-z0-9]){1,29}")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_BAD_NAME = Text(
    "“{name}”不能用作技能的名字。请用 2 到 30 个小写字母、数字或连字符，以字母开头。",
    "“{name}” cannot name a skill. Use 2 to 30 small letters, digits or hyphens, starting with a letter.",
)
_TOO_LARGE = Text("SKILL.md 超过了 32 kB。", "SKILL.md is over 32 kB.")
_INCOMPLETE = Text(
    "SKILL.md 的开头要有两行 ---，中间写上 name 和 description。",
    "SKILL.md must begin with a name and a description, between two lines of ---.",
)
_NOT_YAML = Text(
    "SKILL.md 的开头不是有效的 YAML。含有冒号的文字要加引号。",
    "The top of SKILL.md is not valid YAML. Put quotes around text that has a colon in it.",
)
_MISNAMED = Text(
    "SKILL.md 里的 name 应该是 {name}，与文件夹或入口点一致。",
    "The name in SKILL.md must be {name}, as its folder or entry point is called.",
)


@frozen
class Manifest:
    title: Text
    description: Text
    instructions: str = ""
    # The whole file.
    document: str = ""


def check_name(name: str) -> None:
    if len(name) > 30 or not _NAME.fullmatch(name):
        raise Refusal(_BAD_NAME.fill(name=clean_text(name, 60)))


def read_manifest(folder: Path, name: str) -> Manifest:
    check_name(name)
    try:
        with (folder / FILE).open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise cannot_read(FILE, error) from error
    if len(data) > LARGEST_BYTES:
        raise Refusal(_TOO_LARGE)
    return parse(decode(data).replace("\r\n", "\n"), name)


def parse(document: str, name: str) -> Manifest:
    parts = _FRONT_MATTER.match(document)
    front = _front_matter(parts[1]) if parts else {}
    if not (parts and front.get("name") and front.get("description")):
        raise Refusal(_INCOMPLETE)
    if front["name"] != name:
        raise Refusal(_MISNAMED.fill(name=name))
    title = front.get("title") or name
    return Manifest(
        Text((front.get("title_zh") or title)[:60], title[:60]),
        Text(front.get("description_zh") or front["description"], front["description"]),
        parts[2].strip(),
        document,
    )


def _front_matter(text: str) -> dict[str, str]:
    import yaml

    try:
        # This loader makes only strings, lists and mappings.
        loaded = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise Refusal(_NOT_YAML) from error
    pairs = loaded.items() if isinstance(loaded, dict) else ()
    return {key: clean_text(value, 1024) for key, value in pairs if isinstance(value, str)}
