"""A host's loose input to a skill's arguments: "5" is 5, "yes" is true, and unknown keys are ignored."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from gateway.bridge.declaring import Input, Json, Kind, Skill
from storage.wording import Refusal, Text

_MISSING = Text("需要填写 {name}。", "{name} is required.")
_WRONG = Text("{name} 应为{expected}。", "{name} must be {expected}.")


def arguments_of(skill: Skill, payload: object) -> Json:
    """Every input of the skill, with its default or an empty value where none was given."""
    if not isinstance(payload, Mapping):
        raise Refusal(Text("输入应为一个对象。", "The input must be an object."))
    return {one.name: _argument(one, payload.get(one.name)) for one in skill.inputs}


def missing(name: str | Text) -> Refusal:
    return Refusal(_MISSING.fill(name=name))


def _argument(one: Input, given: object) -> Any:
    convert, empty, expected = _KINDS[one.kind]
    given = given.strip() if isinstance(given, str) else given
    if given is None or given == "":
        # A consent that is left out is a no, which its skill explains.
        if one.is_required and one.kind != "boolean":
            raise missing(one.name)
        return empty() if one.default is None else one.default
    try:
        value = convert(given)
    except (TypeError, ValueError, OverflowError):
        raise Refusal(_WRONG.fill(name=one.name, expected=expected)) from None
    value = value.lower() if one.choices else value
    if one.most and one.tolerated and value <= one.tolerated:
        value = min(value, one.most)
    if bound := _broken_bound(one, value):
        raise Refusal(_WRONG.fill(name=one.name, expected=bound))
    return value


def _broken_bound(one: Input, value: Any) -> Text | None:
    if one.choices and value not in one.choices:
        return Text(f" {'、'.join(one.choices)} 之一", f"one of {', '.join(one.choices)}")
    if one.longest and len(value) > one.longest:
        return Text(f"不超过 {one.longest} 个字符", f"at most {one.longest} characters")
    if one.least is None or one.least <= value <= (one.most or math.inf):
        return None
    if one.most is None:
        return Text(f"不小于 {one.least} 的数", f"at least {one.least}")
    return Text(f" {one.least} 到 {one.most} 之间的数", f"from {one.least} to {one.most}")


def _scalar(given: object) -> str | int | float:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise TypeError
    if isinstance(given, float) and not math.isfinite(given):
        raise ValueError
    return given


def _string(given: object) -> str:
    return str(_scalar(given)).strip()


def _integer(given: object) -> int:
    if isinstance(given, float) and not given.is_integer():
        raise ValueError
    return int(_scalar(given))


def _boolean(given: object) -> bool:
    return str(given).lower() in ("true", "1", "yes", "on")


def _strings(given: object) -> list[str]:
    parts = given if isinstance(given, list | tuple | set | frozenset) else [given]
    return [text for part in parts if (text := _string(part))]


# How to read each kind, what stands for none, and what to call it.
_KINDS: dict[Kind, tuple[Callable[[object], Any], Callable[[], object], Text]] = {
    "string": (_string, str, Text("字符串", "a string")),
    "integer": (_integer, int, Text("整数", "a whole number")),
    "number": (lambda given: float(_scalar(given)), lambda: None, Text("数字", "a number")),
    "boolean": (_boolean, bool, Text("布尔值", "true or false")),
    "array": (_strings, list, Text("字符串的列表", "a list of strings")),
    "string or number": (_scalar, lambda: None, Text("字符串或数字", "a string or a number")),
}
