"""The identity of Douyin's links."""

import re
from urllib.parse import SplitResult, parse_qs

from storage.records import Identity
from storage.wording import Text

NAME = "douyin"
LABEL = Text("抖音", "Douyin")
SITE = "https://www.douyin.com"
USER_ID = re.compile(r"MS4w[\w-]{1,96}", re.ASCII)


def from_id(content_id: str) -> Identity | None:
    link = f"{SITE}/video/{content_id}"
    return Identity(NAME, content_id, link) if re.fullmatch(r"[0-9]{1,25}", content_id) else None


def identify(url: SplitResult) -> Identity | None:
    # An item that is open in an overlay wins over the page beneath it.
    overlay = parse_qs(url.query).get("modal_id")
    in_path = re.search(r"/(?:video|note|slides)/(\d+)", url.path)
    return from_id(overlay[0] if overlay else in_path[1] if in_path else "")
