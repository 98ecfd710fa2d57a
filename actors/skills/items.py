"""Items on their way to a skill, and on their way back."""

from collections.abc import Mapping
from typing import Literal

from attrs import evolve, field, frozen

from actors.contracts.platforms import WEB, Platforms, web_url
from actors.contracts.world import DAY_S
from storage.records import Item

COUNTERS = ("views", "likes", "comments", "favorites", "shares")
LARGEST_COUNT = 10**15
LONGEST_S = 1000 * 3600


@frozen
class Offered:
    url: str = ""
    title: str = ""
    kind: Literal["article", "video", "post"] = "article"
    text: str = ""
    author: str = ""
    author_id: str = ""
    tags: tuple[str, ...] = ()
    cover_url: str = ""
    published_s: float | None = None
    duration_s: int | None = None
    counters: Mapping[str, int] = field(factory=dict)


def shown(item: Item) -> dict[str, object]:
    kind = item.identity.content_type
    return {
        "url": item.identity.url,
        "title": item.title,
        "kind": kind if kind in ("article", "video") else "post",
        "text": item.text,
        "author": item.author,
        "author_id": item.author_id,
        "tags": item.tags,
        "cover_url": item.cover_url,
        "published_s": item.published_s,
        "duration_s": item.duration_s,
        "counters": {name: count for name, count in item.counters.items() if name in COUNTERS},
    }


def accepted(one: Offered, source: str, platforms: Platforms, now_s: float) -> Item | None:
    """None without a web address or a title. A figure that cannot be true is left out."""
    if (identity := platforms.identify(one.url)) is None:
        return None
    # A link to another platform keeps that one's identity, and never overwrites what it has said itself.
    is_own = identity.platform in (source, WEB)
    item = Item(
        evolve(identity, content_type=one.kind) if is_own else identity,
        one.title,
        one.text,
        one.tags,
        one.author,
        one.author_id if is_own else "",
        web_url(one.cover_url),
        one.published_s if 0 < (one.published_s or 0) < now_s + DAY_S else None,
        one.duration_s if 0 < (one.duration_s or 0) < LONGEST_S else None,
        {name: n for name, n in one.counters.items() if name in COUNTERS and 0 <= n < LARGEST_COUNT},
        from_source=is_own,
    )
    return item if item.title else None
