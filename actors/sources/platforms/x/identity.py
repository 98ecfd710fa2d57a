"""A post's identity is its number, whoever's handle the link has in it."""

import re
from urllib.parse import SplitResult

from storage.records import Identity
from storage.wording import Text

NAME = "twitter"
LABEL = Text.verbatim("X")
SITE = "https://x.com"
HANDLE = re.compile(r"[A-Za-z0-9_]{1,20}")


def from_id(content_id: str) -> Identity | None:
    link = f"{SITE}/i/status/{content_id}"
    return Identity(NAME, content_id, link, "post") if re.fullmatch("[0-9]{1,25}", content_id) else None


def identify(url: SplitResult) -> Identity | None:
    post = re.search(r"/status(?:es)?/(\d+)", url.path)
    return from_id(post[1]) if post else None
