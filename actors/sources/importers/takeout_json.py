"""Takeout history as JSON: one array, decoded a record at a time."""

import re
from collections.abc import Iterator
from typing import Any

from actors.contracts.platforms import Platforms
from actors.sources.importers import times
from actors.sources.importers.document import Document
from actors.sources.importers.json_array import members, string
from actors.sources.importers.reading import Reading
from actors.sources.importers.takeout_activity import Activity, interpret_history
from actors.sources.importers.takeout_verbs import split_verb

_SIGN = re.compile(r'\A\[\s*\]\s*\Z|"header"\s*:\s*"YouTube|"titleUrl"\s*:\s*"[^"]{0,30}youtube\.com')
# No object inside a record has these keys, so reading can start again here after damage.
_RECORD_START = re.compile(
    r'\{\s*"(?:header|title|titleUrl|subtitles|description|time|products|details|activityControls)"\s*:'
)


def recognises(opening: str) -> bool:
    return opening.startswith("[") and _SIGN.search(opening) is not None


def read(document: Document, platforms: Platforms) -> Reading:
    found = members(document, _RECORD_START)
    activities = ((_activity(one) if isinstance(one, dict) else one, document.done) for one in found)
    return interpret_history(activities, platforms)


def _activity(value: dict[str, Any]) -> Activity:
    kind, title = split_verb(string(value, "title"))
    channel = next(_objects(value, "subtitles"), {})
    # A subtitle with no link is a remark, and not a channel.
    channel_url = string(channel, "url")
    written_time = string(value, "time")
    return Activity(
        kind,
        title,
        url=string(value, "titleUrl"),
        channel=string(channel, "name") if channel_url else "",
        channel_url=channel_url,
        at_s=times.from_iso(written_time),
        written_time=written_time,
        # "From Google Ads" is translated, but the company's name is not.
        advert=any("Google" in string(detail, "name") for detail in _objects(value, "details")),
    )


def _objects(fields: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    values = fields.get(name)
    return (value for value in (values if isinstance(values, list) else ()) if isinstance(value, dict))
