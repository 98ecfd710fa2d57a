"""Prints the messages as TypeScript: `python -m gateway.api.extension.typescript > extension/src/wire.ts`."""

import json
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import attrs

from gateway.api.extension.messages import FromExtension, ToExtension
from storage.wording import Text

_PLAIN: dict[Any, str] = {
    str: "string",
    Text: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    Any: "unknown",
}


def declarations() -> str:
    declared: dict[str, str] = {}
    for name, union, is_received in (
        ("FromExtension", FromExtension, False),
        ("ToExtension", ToExtension, True),
    ):
        members = [_interface(shape, declared, is_received, tagged=True) for shape in get_args(union)]
        declared[name] = f"export type {name} = {' | '.join(members)};"
    notice = "// Written by `python -m gateway.api.extension.typescript`. Change the Python types, not this."
    return "\n\n".join([notice, *declared.values()])


def _interface(shape: type, declared: dict[str, str], is_received: bool, *, tagged: bool = False) -> str:
    name = shape.__name__
    lines = [f'  type: "{name}";'] if tagged else []
    for field in attrs.fields(shape):
        # The daemon sends every field, and fills in the defaults of what it is sent.
        mark = "" if is_received or field.default is attrs.NOTHING else "?"
        lines.append(f"  {field.name}{mark}: {_spelled(field.type, declared, is_received)};")
    declared[name] = "\n".join([f"export interface {name} {{", *lines, "}"])
    return name


def _spelled(kind: Any, declared: dict[str, str], is_received: bool) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in _PLAIN:
        return _PLAIN[kind]
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        return " | ".join(json.dumps(choice) for choice in arguments or kind)
    if origin is UnionType:
        return " | ".join(_spelled(one, declared, is_received) for one in arguments)
    if origin in (list, tuple):
        each = _spelled(arguments[0], declared, is_received)
        return f"({each})[]" if " | " in each else f"{each}[]"
    if origin is dict:
        return f"Record<string, {_spelled(arguments[1], declared, is_received)}>"
    return _interface(kind, declared, is_received)


if __name__ == "__main__":
    print(declarations())
