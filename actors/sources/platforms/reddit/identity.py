"""A post's or a comment's identity is its full name, such as t3_ab1."""

import re
from urllib.parse import SplitResult

from storage.records import Identity
from storage.wording import Text

NAME = "reddit"
LABEL = Text.verbatim("Reddit")
SITE = "https://www.reddit.com"
# Of a user or of a community.
ACCOUNT_NAME = re.compile(r"[A-Za-z0-9_-]{1,40}")
FULL_NAME = re.compile(r"t[0-9]_[0-9a-z]{1,20}")


def from_id(content_id: str) -> Identity | None:
    post = re.fullmatch(r"(?:t3_)?([0-9a-z]+)", content_id.lower())
    return Identity(NAME, f"t3_{post[1]}", f"{SITE}/comments/{post[1]}/", "post") if post else None


def of_comment(post_id: str, comment_id: str) -> Identity:
    link = f"{SITE}/comments/{post_id}/comment/{comment_id}/"
    return Identity(NAME, f"t1_{comment_id.lower()}", link, "comment")


def identify(url: SplitResult) -> Identity | None:
    if url.hostname == "redd.it":
        return from_id(url.path.strip("/"))
    if comment := re.search(r"/comments/(\w+)/[^/]+/(\w+)", url.path):
        return of_comment(comment[1], comment[2])
    post = re.search(r"/(?:comments|gallery)/(\w+)", url.path)
    return from_id(post[1]) if post else None
