"""Finds the JSON in whatever a model wrote, and checks it against the shape that was asked for.

A shape is an attrs class. A field's metadata may hold `minimum`, `maximum`, `maxLength` and `maxItems`, which
go into the schema for the servers that enforce one, and are checked here for those that do not.
"""

import json
import math
import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import is_sequence

from actors.llm.calls import JsonSchema

A = TypeVar("A")

# Each false start costs a pass over the text, so a long text is allowed fewer.
MOST_FALSE_STARTS = 200
MOST_REREAD_CHARACTERS = 1_000_000

_OBJECT_START = re.compile(r'\{\s*"')
_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>")
_REASONING_START = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_BOUNDS: dict[str, Callable[[Any, float], bool]] = {
    "minimum": lambda value, bound: value >= bound,
    "maximum": lambda value, bound: value <= bound,
    "maxLength": lambda value, bound: len(value) <= bound,
    "maxItems": lambda value, bound: len(value) <= bound,
}


def schema_of(shape: Any) -> dict[str, Any]:
    """Every field is required and no other is allowed, as strict servers demand."""
    if attrs.has(shape):
        fields = attrs.fields(attrs.resolve_types(shape))
        return _object_schema({field.name: schema_of(field.type) | _bounds(field) for field in fields})
    if get_origin(shape) is Literal:
        return _choice_schema(list(get_args(shape)))
    if isinstance(shape, type) and issubclass(shape, Enum):
        return _choice_schema([member.value for member in shape])
    if is_sequence(shape):
        return {"type": "array", "items": schema_of(get_args(shape)[0])}
    return {"type": _TYPES[shape]}


def items_schema(shape: type) -> JsonSchema:
    """The same for any number of rows, since servers cache what they compile from it."""
    item = _object_schema({"id": schema_of(int), **schema_of(shape)["properties"]})
    return _object_schema({"items": {"type": "array", "minItems": 1, "items": item}})


def sketch(schema: JsonSchema) -> str:
    """A schema in a few tokens, for a prompt. It is not JSON, so an echo of it is never taken for an answer."""
    match schema:
        case {"properties": properties}:
            return "{" + ",".join(f'"{name}":{sketch(inner)}' for name, inner in properties.items()) + "}"
        case {"items": inner}:
            return f"[{sketch(inner)}]"
        case {"enum": choices}:
            return " or ".join(json.dumps(choice, ensure_ascii=False) for choice in choices)
        case {"minimum": low, "maximum": high, "type": kind}:
            return f"<{kind} {low}-{high}>"
        case {"maxLength": most}:
            return f"<string, max {most} chars>"
        case _:
            return f"<{schema['type']}>"


def find_one(reply: str, shape: type[A]) -> A | None:
    """The last object of this shape, since a model that thinks aloud ends with its answer."""
    names = schema_of(shape)["properties"].keys()
    checked = (_checked(found, shape) for found in _objects(reply, names))
    return next((one for one in reversed(list(checked)) if one is not None), None)


def read_arguments(written: str, shape: type[A]) -> A | None:
    """A tool call's arguments, which may be none at all."""
    return find_one(written, shape) if written.strip() not in ("", "{}") else _checked({}, shape)


def find_items(reply: str, shape: type[A], ids: Container[int]) -> dict[int, A]:
    """The good items by id. An id that was not asked about, or is answered already, is ignored."""
    items: dict[int, A] = {}
    for found in _objects(reply, {"id"}):
        number, item = _checked(found["id"], int), _checked(found, shape)
        if number is not None and number in ids and item is not None:
            items.setdefault(number, item)
    return items


def _object_schema(properties: Mapping[str, JsonSchema]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _choice_schema(choices: list[Any]) -> dict[str, Any]:
    return {"type": _TYPES[type(choices[0])], "enum": choices}


def _bounds(field: "attrs.Attribute[Any]") -> dict[str, Any]:
    return {name: bound for name, bound in field.metadata.items() if name in _BOUNDS}


def _objects(reply: str, names: Container[str]) -> Iterator[dict[str, Any]]:
    """Each outermost whole object that has one of these names. Broken JSON is searched for whole parts."""
    text = _REASONING_END.split(reply)[-1]
    if _REASONING_START.match(text):
        return
    decoder = json.JSONDecoder(strict=False)
    at = false_starts = 0
    allowed = min(MOST_FALSE_STARTS, 5 + MOST_REREAD_CHARACTERS // (len(text) + 1))
    while false_starts < allowed and (start := _OBJECT_START.search(text, at)):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            at, false_starts = start.end(), false_starts + 1
        else:
            yield from _unwrapped(value, names)


def _unwrapped(value: object, names: Container[str]) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        match waiting.pop():
            case dict(found) if any(name in names for name in found):
                yield found
            case dict(wrapper):
                waiting.extend(reversed(wrapper.values()))
            case list(several):
                waiting.extend(reversed(several))


def _checked(value: object, shape: type[A]) -> A | None:
    with suppress(cattrs.BaseValidationError, ValueError, TypeError, OverflowError):
        structured = _converter.structure(value, shape)
        if _within_bounds(structured):
            return structured
    return None


def _within_bounds(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_within_bounds, value))
    return not attrs.has(type(value)) or all(
        _within_bounds(inner := getattr(value, field.name))
        and all(_BOUNDS[name](inner, bound) for name, bound in _bounds(field).items())
        for field in attrs.fields(type(value))
    )


# Left to itself, cattrs would make "None" of a null, True of "false", 7 of 7.9 and a list of a word's letters.
_converter = cattrs.Converter()


def _number(value: Any, kind: type) -> Any:
    number = float(value)
    if isinstance(value, bool) or not math.isfinite(number) or kind(number) != number:
        raise ValueError(value)
    return kind(number)


def _text(value: object, kind: type) -> Any:
    if not isinstance(value, str):
        raise TypeError(value)
    # Half of a surrogate pair is valid JSON, and cannot be stored.
    value.encode()
    return kind(value)


def _truth(value: object, _kind: type) -> bool:
    if not isinstance(value, bool):
        raise TypeError(value)
    return value


def _sequence(value: object, kind: Any) -> object:
    if not isinstance(value, list):
        raise TypeError(value)
    members = [_converter.structure(member, get_args(kind)[0]) for member in value]
    return members if get_origin(kind) is list else tuple(members)


_converter.register_structure_hook(int, _number)
_converter.register_structure_hook(float, _number)
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(bool, _truth)
_converter.register_structure_hook_func(is_sequence, _sequence)
