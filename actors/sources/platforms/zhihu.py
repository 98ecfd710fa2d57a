"""Zhihu: the identity of its links."""

import re
from urllib.parse import SplitResult

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text


def from_id(content_id: str) -> Identity | None:
    """Each type numbers its own items, so an id is `type:number`."""
    found = re.fullmatch(r"(answer|article|question|pin|zvideo):(\d+)", content_id)
    if not found:
        return None
    page = "zhuanlan.zhihu.com/p" if found[1] == "article" else f"www.zhihu.com/{found[1]}"
    return Identity("zhihu", content_id, f"https://{page}/{found[2]}", found[1])


def identify(url: SplitResult) -> Identity | None:
    # The last part wins: an answer sits under its question.
    parts = re.findall(r"/(answer|article|question|pin|zvideo|p)s?/(\d+)", url.path)
    if not parts:
        return None
    kind, number = parts[-1]
    return from_id(f"{'article' if kind == 'p' else kind}:{number}")


SOURCE = Source(
    "zhihu",
    Text("知乎", "Zhihu"),
    aliases=("zh", "知乎"),
    hosts=("zhihu.com",),
    cover_hosts=("zhimg.com",),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=r" - 知乎",
    share_texts=(r"(?P<title>.+?)(?: - [^-\n]+的(?:回答|文章|想法))? - 知乎\s*LINK",),
)
