"""Xiaohongshu: the identity of its links."""

import re
from urllib.parse import SplitResult, parse_qs, urlencode

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text

_NOTE_PATH = re.compile(r"/(?:explore|discovery/item|search_result|user/profile/\w+)/(\w+)")


def from_id(note_id: str, query: str = "") -> Identity | None:
    note_id = note_id.lower()
    if not re.fullmatch(r"[0-9a-f]{24}", note_id):
        return None
    return Identity("xiaohongshu", note_id, f"https://www.xiaohongshu.com/explore/{note_id}{query}", "note")


def identify(url: SplitResult) -> Identity | None:
    note = _NOTE_PATH.match(url.path)
    # A note does not open without its token, so the link keeps it. The identity ignores it.
    access = {name: values[0] for name, values in parse_qs(url.query).items() if name.startswith("xsec_")}
    return from_id(note[1], f"?{urlencode(access)}" if access else "") if note else None


SOURCE = Source(
    "xiaohongshu",
    Text("小红书", "Xiaohongshu"),
    aliases=("xhs", "rednote", "小红书"),
    hosts=("xiaohongshu.com", "rednote.com", "xhslink.com"),
    cover_hosts=("xhscdn.com",),
    short_hosts=("xhslink.com",),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=" - 小红书",
    share_texts=(
        r"(?:\d+ +)?【(?P<title>.+?)(?: - [^|]*)? \| 小红书[^】]*】[^\n【]*LINK",
        r".*发布了一篇小红书笔记.*LINK(?:.*?小红书.*?[！!])?",
        r"(?P<title>.*)\s*LINK[\s，]*[^\n，]{0,4}复制.*?小红书.*?(?:[！!~]|$)",
    ),
)
