"""Read config.toml, naming the key and line of every mistake."""

import difflib
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import attrs

from storage.decoding import decode
from storage.home import Home, cannot_read
from storage.settings import KeyPath, Settings
from storage.wording import Refusal, Text

_Mistakes: TypeAlias = list[tuple[KeyPath, Text]]


@attrs.frozen
class Mistake:
    why: Text
    # Empty where the file is not TOML at all.
    key: str = ""
    # Zero for a value that is not in the file.
    line: int = 0

    @property
    def told(self) -> Text:
        where = Text(f"第 {self.line} 行：", f"line {self.line}: ") if self.line else ""
        return Text.verbatim("{where}{why}").fill(where=where, why=self.why)


class BadSettings(Refusal):
    def __init__(self, mistakes: Sequence[Mistake], home: Home) -> None:
        self.mistakes = mistakes
        zh, en = "；".join(m.told.zh for m in mistakes), "; ".join(m.told.en for m in mistakes)
        if any(mistake.line for mistake in mistakes):
            zh, en = f"{home.settings} {zh}", f"{home.settings}, {en}"
        super().__init__(Text(f"{zh}。", f"{en}."))


def load_settings(home: Home) -> Settings:
    text = read_text(home)
    return settings_from(read_table(text, home), text, home)


def read_text(home: Home) -> str:
    try:
        return decode(home.settings.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise cannot_read(home.settings, error) from error


def read_table(text: str, home: Home) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        what, _, where = str(error).rpartition(" (at ")
        numbered = re.match(r"line (\d+)", where)
        line = int(numbered[1]) if numbered else text.rstrip("\n").count("\n") + 1
        why = Text(
            f"不是有效的 TOML，请检查引号和括号是否成对、是否为英文符号（{what}）",
            f"this is not valid TOML, so check its quotes and brackets ({what})",
        )
        raise BadSettings([Mistake(why, line=line)], home) from None


def settings_from(table: Mapping[str, Any], text: str, home: Home) -> Settings:
    """A mistake is given the line of its key in the text, if the text has the same value there."""
    mistakes: _Mistakes = []
    settings: Settings = _build(Settings, table, (), mistakes)
    if mistakes := mistakes or list(settings.contradictions()):
        written = tomllib.loads(text)
        raise BadSettings(
            [
                Mistake(
                    Text.verbatim("{key} {why}").fill(key=".".join(path), why=why),
                    ".".join(path),
                    line_of(path, text)
                    if repr(value_at(written, path)) == repr(value_at(table, path))
                    else 0,
                )
                for path, why in mistakes
            ],
            home,
        )
    return settings


def value_at(table: Any, path: KeyPath) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, Mapping) else None
    return table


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


def line_of(path: KeyPath, text: str) -> int:
    """TOML parsers keep no positions, so find the shortest start of the file that holds the key."""
    lines = text.split("\n")
    for count in range(1, len(lines)):
        try:
            start = tomllib.loads("\n".join(lines[:count]))
        except tomllib.TOMLDecodeError:
            continue
        if value_at(start, path) is not None:
            return count
    return len(lines)
