"""Reading JSON that nobody promised to keep the same."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

from actors.contracts.source import Changed

T = TypeVar("T")

# The year 3000. Anything later is in another unit, or is no time at all.
_LATEST_S = 32_503_680_000


class Fields:
    """A JSON object. What is absent or of the wrong type reads as empty, unless it is required."""

    def __init__(self, value: object) -> None:
        self._values: dict[str, object] = value if isinstance(value, dict) else {}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def raw(self, name: str) -> object:
        return self._values.get(name)

    def part(self, *names: str) -> "Fields":
        """The object at the end of this path."""
        return Fields(self.raw(names[0])).part(*names[1:]) if names else self

    def parts(self, name: str) -> "list[Fields]":
        """A list of objects that may be left out."""
        value = self.raw(name)
        return [Fields(one) for one in value] if isinstance(value, list) else []

    def id(self, name: str) -> str:
        """Written as text or as a number."""
        value = self.raw(name)
        return str(value) if type(value) in (int, str) else ""

    def text(self, name: str) -> str:
        value = self.raw(name)
        return value if isinstance(value, str) else ""

    def given_text(self, name: str) -> str:
        """Text that must be there, though it may be empty or null."""
        if name not in self:
            raise Changed
        return self.text(name)

    def count(self, name: str) -> int | None:
        """A whole number from zero up. Hidden counters come as -1 or "--"."""
        value = self.raw(name)
        digits = str(value) if isinstance(value, int | str) else ""
        return int(digits) if re.fullmatch(r"[0-9]{1,18}", digits) else None

    def time(self, name: str) -> int | None:
        seconds = self.count(name)
        return seconds if seconds and seconds < _LATEST_S else None

    def rows(self, name: str) -> list[object]:
        """A list that must be there, though an empty one may be spelled null."""
        if name not in self:
            raise Changed
        return as_rows(self.raw(name))


def parsed(body: bytes | str) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        # The decoder's error holds the body, which may hold a login.
        raise Changed from None


def leniently(body: bytes | str) -> Fields:
    """What is not JSON reads as empty."""
    try:
        return Fields(parsed(body))
    except Changed:
        return Fields(None)


def required(value: T | None) -> T:
    if value is None or value == "":
        raise Changed
    return value


def as_rows(value: object) -> list[object]:
    if value is None:
        return []
    if not isinstance(value, list):
        raise Changed
    return value


def read_rows(rows: list[object], read: Callable[[Fields], T | None]) -> list[T]:
    """`read` gives None for a row that is not wanted. A bad row is skipped; all bad means a new format."""
    readable: list[T | None] = []
    for row in rows:
        try:
            readable.append(read(Fields(row)))
        except Changed:
            continue
    if rows and not readable:
        raise Changed
    return [found for found in readable if found is not None]
