"""The members of one large JSON array, decoded one at a time. Damage costs only the member that it is in."""

import json
import re
from collections.abc import Iterator
from typing import Any

from actors.sources.importers.document import Document
from actors.sources.importers.reading import CUT_SHORT, UNREADABLE, Skipped, Unfinished

_GAP = re.compile(r"[\s,\[]*")
_DECODER = json.JSONDecoder(strict=False)
_BROKEN, _CLOSED = object(), object()


def members(
    document: Document, member_start: re.Pattern[str]
) -> Iterator[dict[str, Any] | Skipped | Unfinished]:
    """Reading starts again after damage at `member_start`, which must match nothing inside a member."""
    value = None
    for number, (stretch, is_last) in enumerate(document.stretches(member_start)):
        for value in _values(stretch if number else stretch.partition("[")[2]):
            if isinstance(value, dict):
                yield value
            elif value is not _CLOSED and not (value is _BROKEN and is_last):
                yield UNREADABLE
    if value is not _CLOSED:
        yield CUT_SHORT


def string(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _values(stretch: str) -> Iterator[object]:
    """The array's members in this stretch: one, unless the file was edited."""
    position = 0
    while (gap := _GAP.match(stretch, position)) and gap.end() < len(stretch):
        if stretch[gap.end()] == "]":
            yield _CLOSED
            return
        try:
            value, position = _DECODER.raw_decode(stretch, gap.end())
        except (ValueError, RecursionError):
            yield _BROKEN
            return
        yield value
