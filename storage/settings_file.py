"""Read config.toml, naming the key and line of every mistake, and change it without losing comments."""

import difflib
import tomllib
from collections.abc import Mapping
from typing import Any, TypeAlias

import attrs

from storage.decoding import decode
from storage.home import Home, cannot_read, write_private
from storage.settings import KeyPath, Settings
from storage.wording import Refusal, Text

_Mistakes: TypeAlias = list[tuple[KeyPath, Text]]


def load_settings(home: Home) -> Settings:
    return _parse(_read(home), home)


def change_setting(home: Home, path: KeyPath, value: object) -> Settings:
    import tomlkit

    text = _read(home)
    _parse(text, home)
    document = tomlkit.parse(text)
    table: Any = document
    for depth, name in enumerate(path[:-1], 1):
        if name not in table:
            inline = isinstance(table, tomlkit.items.InlineTable)
            table[name] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(path) - 1)
        table = table[name]
    table[path[-1]] = value
    changed = tomlkit.dumps(document)
    settings = _parse(changed, home)
    write_private(home.settings, changed)
    return settings


def _read(home: Home) -> str:
    try:
        return decode(home.settings.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise cannot_read(home.settings, error) from error


def _parse(text: str, home: Home) -> Settings:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refusal(
            Text(f"{home.settings} 不是有效的 TOML：{error}", f"{home.settings} is not valid TOML: {error}")
        ) from None
    mistakes: _Mistakes = []
    settings: Settings = _build(Settings, table, (), mistakes)
    if mistakes := mistakes or list(settings.contradictions()):
        told = [
            Text("第 {line} 行：{key} {why}", "line {line}: {key} {why}").fill(
                line=_line_of(path, text), key=".".join(path), why=why
            )
            for path, why in mistakes
        ]
        zh, en = "；".join(one.zh for one in told), "; ".join(one.en for one in told)
        raise Refusal(Text(f"{home.settings} {zh}。", f"{home.settings}, {en}."))
    return settings


def _build(shape: type, table: object, path: KeyPath, mistakes: _Mistakes) -> Any:
    fields = attrs.fields_dict(shape)
    values = {}
    for key, value in _entries(table, path, mistakes).items():
        field, where = fields.get(key), (*path, key)
        if field is None:
            mistakes.append((where, _unknown(key, list(fields))))
        elif "each" in field.metadata:
            values[key] = {
                name: _build(field.metadata["each"], inner, (*where, name), mistakes)
                for name, inner in _entries(value, where, mistakes).items()
            }
        elif "accepts" not in field.metadata:
            values[key] = _build(type(field.default), value, where, mistakes)
        elif field.metadata["accepts"](value):
            values[key] = value
        else:
            mistakes.append(
                (where, Text("应为{what}", "must be {what}").fill(what=field.metadata["expected"]))
            )
    return shape(**values)


def _entries(table: object, path: KeyPath, mistakes: _Mistakes) -> Mapping[str, Any]:
    if isinstance(table, dict):
        return table
    name = ".".join(path)
    mistakes.append((path, Text(f"应写成 [{name}] 小节", f"must be a [{name}] section")))
    return {}


def _unknown(key: str, known: list[str]) -> Text:
    if close := difflib.get_close_matches(key, known, n=1):
        return Text(f"不是一项设置（是想写 {close[0]} 吗）", f"is not a setting (did you mean {close[0]}?)")
    return Text("不是一项设置", "is not a setting")


def _line_of(path: KeyPath, text: str) -> int:
    """TOML parsers keep no positions, so find the shortest start of the file that holds the key."""
    lines = text.split("\n")
    for count in range(1, len(lines)):
        try:
            found: Any = tomllib.loads("\n".join(lines[:count]))
            for key in path:
                found = found[key]
        except (tomllib.TOMLDecodeError, KeyError):
            continue
        return count
    return len(lines)
