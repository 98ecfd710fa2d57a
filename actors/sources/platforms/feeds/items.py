"""A feed's posts as items, each with an identity of its own."""

import hashlib
import math
from collections import Counter

from actors.contracts.platforms import WEB
from actors.contracts.source import Identifier
from actors.sources.markup import absolute
from actors.sources.platforms.feeds.document import Feed, Post
from actors.sources.polling.addresses import without_secrets
from storage.records import Identity, Item, clean_text

_BORROWED_TITLE_LENGTH = 80


def items_of(feed: Feed, address: str, read_from: str, platforms: Identifier, now_s: float) -> list[Item]:
    """Newest first. `read_from` is where `address` led, which relative links start from."""
    base = without_secrets(read_from)
    home = absolute(base, feed.home) or absolute(base, "/")
    posts = _by_name(feed.posts)
    links = {name: absolute(base, post.link) or home for name, post in posts.items()}
    identities = {name: platforms.identify(link) for name, link in links.items()}
    uses = Counter(found.key for found in (*identities.values(), platforms.identify(home)) if found)

    items = []
    for name, post in posts.items():
        identity = identities[name]
        if identity is None or uses[identity.key] > 1:
            digest = hashlib.sha256(f"{address}\n{name}".encode(errors="replace")).hexdigest()[:24]
            identity = Identity(
                identity.platform if identity else WEB, f"entry:{digest}", links[name], "article"
            )
        items.append(_item(post, identity, feed.title, base, now_s))
    return sorted(items, key=lambda item: -(item.published_s or math.inf))


def _by_name(posts: tuple[Post, ...]) -> dict[str, Post]:
    """Posts that say something, under names that tell them apart. Some feeds give every post one id."""
    ids = Counter(post.id for post in posts)
    named: dict[str, Post] = {}
    for post in posts:
        if post.title or post.text:
            described = f"{post.link}\n{post.title or post.text}\n{post.published_s}"
            named.setdefault(post.id if post.id and ids[post.id] == 1 else described, post)
    return named


def _item(post: Post, identity: Identity, feed_title: str, base: str, now_s: float) -> Item:
    opening = clean_text(post.text, _BORROWED_TITLE_LENGTH + 1)
    if len(opening) > _BORROWED_TITLE_LENGTH:
        opening = f"{opening[: _BORROWED_TITLE_LENGTH - 1].rstrip()}…"
    return Item(
        identity,
        title=post.title.strip() or opening,
        text=post.text,
        tags=post.tags,
        author=post.author or feed_title,
        cover_url=absolute(base, post.picture),
        # Undated, it dates from its first sight. Clamped to now, it would be the newest after every poll.
        published_s=post.published_s if post.published_s and post.published_s <= now_s else None,
        from_source=True,
    )
