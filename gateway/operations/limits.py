"""How large a request may be. A field's own validators come before the defaults."""

from collections.abc import Iterator
from typing import Any

from attrs import Attribute

MAX_JSON_BYTES = 8 * 2**20
MAX_UPLOAD_BYTES = 512 * 2**20
LONGEST_TEXT = 32_000
# Of an object too.
LONGEST_LIST = 1000
DEEPEST = 20

# The metadata of a field whose contents its handler bounds, by cutting them or by reading each part alone.
BOUNDED_LATER = {"bounded_later": True}


def validators(field: "Attribute[Any]") -> Iterator[Any]:
    if field.validator:
        # attrs wraps a list of validators in one.
        yield from getattr(field.validator, "_validators", [field.validator])


def stated_length(field: "Attribute[Any]") -> int | None:
    return next((check.max_length for check in validators(field) if hasattr(check, "max_length")), None)


def is_bounded_later(field: "Attribute[Any]") -> bool:
    return field.metadata == BOUNDED_LATER


def excess(value: object, longest: int | None = None) -> str:
    """What is too long about a value itself, or nothing."""
    if isinstance(value, str):
        most, unit = longest or LONGEST_TEXT, "characters"
    elif isinstance(value, list | dict):
        most, unit = longest or LONGEST_LIST, "items"
    else:
        return ""
    return f"expected at most {most} {unit}, not {len(value)}" if len(value) > most else ""


def excess_within(value: object, depth: int = 1) -> str:
    """What is too long or too deep among the parts of a value, or nothing."""
    if not isinstance(value, list | dict):
        return ""
    if depth > DEEPEST:
        return f"expected at most {DEEPEST} levels of nesting"
    for part in (*value, *value.values()) if isinstance(value, dict) else value:
        if fault := excess(part) or excess_within(part, depth + 1):
            return fault
    return ""
