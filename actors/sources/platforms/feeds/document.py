"""A feed as it was read, whatever its format. Its text is plain, and its links may still be relative."""

from attrs import frozen

# Bounds on the work that one document can cause.
MOST_POSTS = 5000
LONGEST_BODY = 50_000


class BrokenFeed(Exception):
    """It begins as a feed does, but nothing can be read from it."""


@frozen
class Post:
    id: str
    link: str
    title: str
    text: str
    author: str
    tags: tuple[str, ...]
    picture: str
    published_s: float | None


@frozen
class Feed:
    title: str
    home: str
    posts: tuple[Post, ...]
    # How long it asks to be left alone.
    ttl_s: float = 0.0
