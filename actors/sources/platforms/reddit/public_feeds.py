"""Reddit's Atom feeds, which need no login. They have no scores, and do not mark adult or pinned posts."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from actors.contracts.source import Access, Changed, Fetched
from actors.contracts.world import DAY_S
from actors.sources.platforms.feeds.document import Post
from actors.sources.platforms.feeds.parsing import posts_of
from actors.sources.platforms.reddit.answers import check
from actors.sources.platforms.reddit.identity import SITE, from_id
from actors.sources.posts import first_cover
from storage.records import Item

_HEADERS = {"Accept": "application/atom+xml", "User-Agent": "OpenBiliClaw"}
_FOOTER = re.compile(r"submitted by (?:/u/\S+ )?(?:to r/\S+ )?\[link\] \[comments\]$")


async def read_feed(
    access: Access, path: str, query: Mapping[str, str | int], *, slow: bool = False
) -> list[Item]:
    url = f"{access.base_url or SITE}{path}?{urlencode(query)}"
    fetched = await access.get(url, _HEADERS, slow=slow, redirects=True)
    check(fetched.status, fetched.body.decode(errors="replace"), _wait_s(fetched))
    return await access.world.blocking(lambda: posts_in(fetched.body))


def posts_in(body: bytes) -> list[Item]:
    # A search may also find communities.
    posts = [entry for entry in posts_of(body) if not entry.id.startswith("t5_")]
    items = [item for post in posts if (item := _item(post))]
    if posts and not items:
        raise Changed
    return items


def _item(post: Post) -> Item | None:
    if not (post.id.startswith("t3_") and post.title and (identity := from_id(post.id))):
        return None
    author = post.author.removeprefix("/u/") if post.author.startswith("/u/") else ""
    return Item(
        identity,
        title=post.title,
        text=_FOOTER.sub("", post.text),
        tags=post.tags,
        author=author,
        author_id=author,
        cover_url=first_cover(post.picture),
        published_s=post.published_s,
        from_source=True,
    )


def _wait_s(fetched: Fetched) -> float:
    """Both headers are in seconds from now."""
    stated = fetched.headers.get("retry-after") or fetched.headers.get("x-ratelimit-reset", "")
    return min(float(stated), DAY_S) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stated) else 0.0
