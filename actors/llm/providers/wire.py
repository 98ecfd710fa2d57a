"""JSON as servers really send it: any field may be absent, null or of another type."""

import json
from typing import TypeVar

T = TypeVar("T")


def parsed(data: bytes) -> object:
    """None if it is not JSON."""
    try:
        return json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def pick(kind: type[T], data: object, *path: str) -> T:
    """The value at the path if it is of this kind, or else the kind's empty value."""
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data if isinstance(data, kind) else kind()


def tokens(data: object, *path: str) -> int:
    """A count that the budget can trust to be neither negative nor absurd."""
    count = pick(int, data, *path)
    return count if 0 <= count < 10**8 else 0
