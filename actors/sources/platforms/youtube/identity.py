"""A video's identity is its 11-character id, whichever of its addresses was given."""

import re
from urllib.parse import SplitResult, parse_qs

from storage.records import Identity

NAME = "youtube"


def from_id(video_id: str) -> Identity | None:
    if not re.fullmatch(r"[\w-]{11}", video_id, re.ASCII):
        return None
    return Identity(NAME, video_id, f"https://www.youtube.com/watch?v={video_id}")


def identify(url: SplitResult) -> Identity | None:
    if url.hostname == "youtu.be":
        return from_id(url.path.strip("/"))
    if in_path := re.match(r"/(?:shorts|live|embed|v)/([^/]+)", url.path):
        return from_id(in_path[1])
    return from_id(parse_qs(url.query).get("v", [""])[0])


def is_channel_id(text: str) -> bool:
    return re.fullmatch(r"UC[\w-]{22}", text, re.ASCII) is not None


def cover_of(video: Identity) -> str:
    """The one size that every video has."""
    return f"https://i.ytimg.com/vi/{video.content_id}/hqdefault.jpg"
