"""Reddit: the identity of its links."""

import re
from urllib.parse import SplitResult

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text


def from_id(content_id: str) -> Identity | None:
    post = re.fullmatch(r"(?:t3_)?([0-9a-z]+)", content_id.lower())
    return (
        Identity("reddit", f"t3_{post[1]}", f"https://www.reddit.com/comments/{post[1]}/", "post")
        if post
        else None
    )


def identify(url: SplitResult) -> Identity | None:
    if url.hostname == "redd.it":
        return from_id(url.path.strip("/"))
    if comment := re.search(r"/comments/(\w+)/[^/]+/(\w+)", url.path):
        link = f"https://www.reddit.com/comments/{comment[1]}/comment/{comment[2]}/"
        return Identity("reddit", f"t1_{comment[2].lower()}", link, "comment")
    post = re.search(r"/(?:comments|gallery)/(\w+)", url.path)
    return from_id(post[1]) if post else None


SOURCE = Source(
    "reddit",
    Text("Reddit", "Reddit"),
    aliases=("rd",),
    hosts=(
        "reddit.com",
        "redd.it",
    ),
    cover_hosts=(
        "redd.it",
        "redditmedia.com",
    ),
    identify=identify,
    from_id=from_id,
    title_suffix=r" : r/\w+",
)
