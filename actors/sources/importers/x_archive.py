"""The likes in X's archive: a script that assigns one JSON array. It is parsed, and never run."""

import re
from typing import Any

from actors.contracts.platforms import Platforms
from actors.sources.importers import markup
from actors.sources.importers.document import Document
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.json_array import members, string
from actors.sources.importers.reading import UNREADABLE, Reading, Record
from storage.records import Event, EventKind, Item

ORIGIN = "x_archive"
FILES = re.compile(r"like(?:-part\d+)?\.js")

_SIGN = re.compile(r'window\.YTD\.like\.part\d+\s*=|\[\s*\{\s*"like"\s*:')
_LIKE_START = re.compile(r'\{\s*"like"\s*:')
_SHORT_LINK = re.compile(r"https?://t\.co/\w+")
# Since late 2010 an id holds the milliseconds from this moment to its posting, above its lowest 22 bits.
_EPOCH_MS = 1_288_834_974_657
_FIRST_TIMED_ID = 30_000_000_000


def recognises(opening: str) -> bool:
    return _SIGN.match(opening) is not None


def read(document: Document, platforms: Platforms) -> Reading:
    for member in members(document, _LIKE_START):
        yield _like(member.get("like"), platforms) if isinstance(member, dict) else member, document.done


def _like(like: Any, platforms: Platforms) -> Record:
    post_id = str(like.get("tweetId")) if isinstance(like, dict) else ""
    identity = platforms.identify(f"https://x.com/i/status/{post_id}")
    if identity is None or not re.fullmatch("[0-9]{1,19}", post_id):
        return UNREADABLE
    text = _SHORT_LINK.sub("", markup.unescape(string(like, "fullText")))
    posted_s = ((int(post_id) >> 22) + _EPOCH_MS) / 1000 if int(post_id) > _FIRST_TIMED_ID else None
    # The archive does not say when it was liked.
    return Event(
        stable_id(ORIGIN, post_id), EventKind.LIKE, ORIGIN, None, Item(identity, text, published_s=posted_s)
    )
