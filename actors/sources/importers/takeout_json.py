"""Takeout history as JSON: one array, decoded a record at a time."""

import json
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from actors.contracts.platforms import Platforms
from actors.sources.importers import times
from actors.sources.importers.reading import CUT_SHORT, Reading, Record
from actors.sources.importers.takeout_activity import UNREADABLE, Activity, interpret
from actors.sources.importers.takeout_verbs import split_verb

_SIGN = re.compile(r'\A\[\s*\]\s*\Z|"header"\s*:\s*"YouTube|"titleUrl"\s*:\s*"[^"]{0,30}youtube\.com')
# No object inside a record has these keys, so reading can start again here after damage.
_RECORD_START = re.compile(
    r'\{\s*"(?:header|title|titleUrl|subtitles|description|time|products|details|activityControls)"\s*:'
)
_GAP = re.compile(r"[\s,\[]*")
_DECODER = json.JSONDecoder(strict=False)
_BROKEN, _CLOSED = object(), object()


def recognises(opening: str) -> bool:
    return opening.startswith("[") and _SIGN.search(opening) is not None


def read(text: str, platforms: Platforms) -> Reading:
    starts = (found.start() for found in _RECORD_START.finditer(text))
    value = None
    for start, end in pairwise(chain([0], starts, [len(text)])):
        for value in _values(text[start:end]):
            broken_off = value is _BROKEN and end == len(text)
            if value is not _CLOSED and not broken_off:
                yield _record(value, platforms), end / len(text)
    if value is not _CLOSED:
        yield CUT_SHORT, 1.0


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


def _record(value: object, platforms: Platforms) -> Record:
    if not isinstance(value, dict):
        return UNREADABLE
    kind, title = split_verb(_string(value, "title"))
    channel = next(_objects(value, "subtitles"), {})
    # A subtitle with no link is a remark, and not a channel.
    channel_url = _string(channel, "url")
    activity = Activity(
        kind,
        title,
        url=_string(value, "titleUrl"),
        channel=_string(channel, "name") if channel_url else "",
        channel_url=channel_url,
        at_s=times.from_iso(_string(value, "time")),
        written_time=_string(value, "time"),
        # "From Google Ads" is translated, but the company's name is not.
        advert=any("Google" in _string(detail, "name") for detail in _objects(value, "details")),
    )
    return interpret(activity, platforms)


def _string(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _objects(fields: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    values = fields.get(name)
    return (value for value in (values if isinstance(values, list) else ()) if isinstance(value, dict))
