"""X: the identity of its links."""

import re
from urllib.parse import SplitResult

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text


def from_id(content_id: str) -> Identity | None:
    link = f"https://x.com/i/status/{content_id}"
    return Identity("twitter", content_id, link, "post") if content_id.isdecimal() else None


def identify(url: SplitResult) -> Identity | None:
    post = re.search(r"/status(?:es)?/(\d+)", url.path)
    return from_id(post[1]) if post else None


SOURCE = Source(
    "twitter",
    Text("X", "X"),
    aliases=("x", "推特"),
    hosts=(
        "x.com",
        "twitter.com",
    ),
    cover_hosts=("twimg.com",),
    short_hosts=("t.co",),
    identify=identify,
    from_id=from_id,
    title_suffix=r" / (X|Twitter)",
)
