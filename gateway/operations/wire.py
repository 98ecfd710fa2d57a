"""JSON to requests, strictly, and responses to JSON in one language."""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

import attrs
import cattrs
from cattrs.v import format_exception

from gateway.operations import limits
from storage.records import LARGEST_INTEGER
from storage.wording import Language, Refusal, Text

T = TypeVar("T")


class BadFields(Refusal):
    """A request of the wrong shape, with the path and fault of every bad field."""

    def __init__(self, faults: list[tuple[list[str], str]]) -> None:
        self.faults = faults
        listed = "; ".join(f"{'.'.join(path) or 'body'}: {fault}" for path, fault in faults)
        super().__init__(Text(f"请求有误：{listed}。", f"The request is not valid: {listed}."))


class _WrongType(Exception):
    pass


def read(payload: object, shape: type[T]) -> T:
    if not isinstance(payload, dict):
        raise BadFields([([], "expected a JSON object")])
    if faults := list(_over_the_limits(payload, shape)):
        raise BadFields(faults)
    return parse(payload, shape)


def parse(payload: dict[str, Any], shape: type[T]) -> T:
    """As `read`, with no limit on lengths."""
    try:
        # Clients send null for a field that they have no value for.
        return _reader.structure({key: value for key, value in payload.items() if value is not None}, shape)
    except cattrs.BaseValidationError as error:
        told = (line.rpartition(" @ $") for line in cattrs.transform_error(error, format_exception=_fault))
        raise BadFields([(re.findall(r"\w+", path), fault) for fault, _, path in told]) from None


def write(response: object, language: Language) -> dict[str, Any]:
    written: dict[str, Any] = _writers[language].unstructure(response)
    return written


def encode(body: object) -> bytes:
    """Chinese stays readable. Half an emoji, which UTF-8 cannot hold, stays a JSON escape."""
    return json.dumps(body, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _over_the_limits(payload: dict[str, object], shape: type) -> Iterator[tuple[list[str], str]]:
    for name, longest, is_bounded_later in _limits_of(shape):
        if not (value := payload.get(name)):
            continue
        if is_bounded_later:
            fault = limits.excess(value, longest) if longest else ""
        else:
            fault = limits.excess(value, longest) or limits.excess_within(value)
        if fault:
            yield [name], fault


@cache
def _limits_of(shape: type) -> list[tuple[str, int | None, bool]]:
    return [
        (one.name, limits.stated_length(one), limits.is_bounded_later(one)) for one in attrs.fields(shape)
    ]


def _fault(error: BaseException, expected: type | None) -> str:
    if isinstance(error, _WrongType) or (isinstance(error, ValueError) and expected is None):
        return str(error)[:200]
    return format_exception(error, expected)


def _string(value: object, _: type) -> str:
    if isinstance(value, str) and value.isprintable():
        return value
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise _WrongType("expected a string")
    return str(value).encode("utf-8", "ignore").decode().replace("\0", "")


def _integer(value: object, _: type) -> int:
    # A query string has only text.
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,20}", value):
        value = int(value)
    if type(value) is not int:
        raise _WrongType("expected a whole number")
    if abs(value) > LARGEST_INTEGER:
        raise _WrongType(f"expected a whole number no larger than {LARGEST_INTEGER}")
    return value


def _number(value: object, _: type) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise _WrongType("expected a number")
    return value


def _boolean(value: object, _: type) -> bool:
    if value not in (True, False, "true", "false", "1", "0"):
        raise _WrongType("expected true or false")
    return value in (True, "true", "1")


def _list(value: object, shape: Any) -> list[Any]:
    if not isinstance(value, list):
        raise _WrongType("expected a list")
    return [_string(item, str) for item in value] if shape.__args__ == (str,) else value


def _object(value: object, _: type) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _WrongType("expected an object")
    return value


def _writer(language: Language) -> cattrs.Converter:
    writer = cattrs.Converter()
    writer.register_unstructure_hook(Text, lambda text: text.say(language))
    return writer


_reader = cattrs.Converter()
for _shape, _hook in ((str, _string), (int, _integer), (float, _number), (bool, _boolean)):
    _reader.register_structure_hook(_shape, _hook)
_reader.register_structure_hook_func(lambda shape: getattr(shape, "__origin__", None) is list, _list)
_reader.register_structure_hook_func(lambda shape: getattr(shape, "__origin__", None) is dict, _object)
_writers = {"zh": _writer("zh"), "en": _writer("en")}
