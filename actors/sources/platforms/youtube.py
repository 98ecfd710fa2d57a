"""YouTube: the identity of its links."""

import re
from urllib.parse import SplitResult, parse_qs

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text


def from_id(video_id: str) -> Identity | None:
    if not re.fullmatch(r"[\w-]{11}", video_id, re.ASCII):
        return None
    return Identity("youtube", video_id, f"https://www.youtube.com/watch?v={video_id}")


def identify(url: SplitResult) -> Identity | None:
    if url.hostname == "youtu.be":
        return from_id(url.path.strip("/"))
    if in_path := re.match(r"/(?:shorts|live|embed|v)/([^/]+)", url.path):
        return from_id(in_path[1])
    return from_id(parse_qs(url.query).get("v", [""])[0])


SOURCE = Source(
    "youtube",
    Text("YouTube", "YouTube"),
    aliases=("yt", "油管"),
    hosts=("youtube.com", "youtu.be", "youtube-nocookie.com"),
    cover_hosts=("ytimg.com", "ggpht.com"),
    identify=identify,
    from_id=from_id,
    distinctive_ids=True,
    title_suffix=r" - YouTube( Music)?",
)
