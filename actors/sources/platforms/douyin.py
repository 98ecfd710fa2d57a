"""Douyin: the identity of its links."""

import re
from urllib.parse import SplitResult, parse_qs

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text


def from_id(content_id: str) -> Identity | None:
    link = f"https://www.douyin.com/video/{content_id}"
    return Identity("douyin", content_id, link) if content_id.isdecimal() else None


def identify(url: SplitResult) -> Identity | None:
    # An item that is open in an overlay wins over the page beneath it.
    overlay = parse_qs(url.query).get("modal_id")
    in_path = re.search(r"/(?:video|note|slides)/(\d+)", url.path)
    return from_id(overlay[0] if overlay else in_path[1] if in_path else "")


SOURCE = Source(
    "douyin",
    Text("抖音", "Douyin"),
    aliases=(
        "dy",
        "tiktok",
        "抖音",
    ),
    hosts=(
        "douyin.com",
        "iesdouyin.com",
    ),
    cover_hosts=(
        "douyinpic.com",
        "douyinvod.com",
        "pstatp.com",
    ),
    short_hosts=("v.douyin.com", "jx.douyin.com"),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=r" - 抖音",
    share_texts=(
        r"(?:\d+\.\d+ +)?复制打开抖音[^，]*，看看(?:【[^】]*的[^】]*作品】)?(?P<title>.*)LINK[ -~]*",
        r"(?:\d+\.\d+ +(?:(?:\S+@\S+|\d\d/\d\d|\w*:\S*) +)*)?(?P<title>.*)LINK\s*复制此链接.*?视频[！!]?",
    ),
)
