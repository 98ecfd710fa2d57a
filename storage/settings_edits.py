"""Changes to the text of config.toml that leave its comments and layout alone."""

import copy
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from storage.settings import KeyPath
from storage.settings_file import line_of, value_at
from storage.wording import Refusal, Text

# None removes a key or a whole section, which brings back its default.
Changes: TypeAlias = Mapping[KeyPath, object]

_CANNOT = Text(
    "这项修改写不进 config.toml。请检查有没有特殊字符，或者直接编辑该文件。",
    "That change cannot be written into config.toml. Check it for odd characters, or edit the file by hand.",
)


def changed_table(table: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    changed = copy.deepcopy(dict(table))
    for path, value in changes.items():
        if value is None:
            if value_at(changed, path) is not None:
                del value_at(changed, path[:-1])[path[-1]]
            continue
        section = changed
        for name in path[:-1]:
            if not isinstance(section.get(name), dict):
                section[name] = {}
            section = section[name]
        section[path[-1]] = value
    return changed


def changed_text(text: str, changes: Changes) -> str:
    for path, value in changes.items():
        if repr(value_at(tomllib.loads(text), path)) != repr(value):
            text = _changed_once(text, path, value)
    return text


def with_line(text: str, number: int, replacement: str) -> str:
    """With no replacement the line becomes a comment, so that nothing is lost."""
    lines = text.split("\n")
    lines[number - 1] = replacement.strip() or f"# {lines[number - 1]}"
    return "\n".join(lines)


def _changed_once(text: str, path: KeyPath, value: object) -> str:
    """Read back, because among dotted keys tomlkit puts a new heading where it captures the keys that follow."""
    from tomlkit.exceptions import TOMLKitError

    wanted = _filled(changed_table(tomllib.loads(text), {path: value}))
    for headings in (True, False):
        with suppress(TOMLKitError, tomllib.TOMLDecodeError, UnicodeEncodeError):
            changed = _without(text, path) if value is None else _with(text, path, value, headings=headings)
            # Half an emoji cannot be encoded.
            if _filled(tomllib.loads(changed.encode().decode())) == wanted:
                return changed
    raise Refusal(_CANNOT)


def _with(text: str, path: KeyPath, value: object, *, headings: bool) -> str:
    import tomlkit

    # Notepad leaves the last line open, and tomlkit would add the new key to that line.
    document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
    section: Any = document
    for depth, name in enumerate(path[:-1], 1):
        if not isinstance(section.get(name), Mapping):
            inline = not headings or isinstance(section, tomlkit.items.InlineTable)
            section[name] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(path) - 1)
        section = section[name]
    section[path[-1]] = value
    return tomlkit.dumps(document)


def _without(text: str, path: KeyPath) -> str:
    import tomlkit

    if isinstance(section := value_at(tomllib.loads(text), path), dict):
        # Key by key and then the heading: tomlkit would take the comments above the next section too.
        for key in section:
            text = _without(text, (*path, key))
        if value_at(tomllib.loads(text), path) is None:
            return text
        lines, heading = text.split("\n"), line_of(path, text) - 1
        if lines[heading].lstrip().startswith("["):
            return "\n".join(lines[:heading] + lines[heading + 1 :])
    document = tomlkit.parse(text)
    del value_at(document, path[:-1])[path[-1]]
    return tomlkit.dumps(document)


def _filled(table: Any) -> Any:
    """An empty section says no more than a missing one."""
    if not isinstance(table, dict):
        return table
    return {key: kept for key, value in table.items() if (kept := _filled(value)) != {}}
