"""A topic's identity is its number."""

import re
from urllib.parse import SplitResult

from storage.records import Identity
from storage.wording import Text

NAME = "linuxdo"
LABEL = Text.verbatim("Linux.do")
SITE = "https://linux.do"


def from_id(number: str) -> Identity | None:
    if not re.fullmatch(r"[1-9][0-9]{0,11}", number):
        return None
    return Identity(NAME, number, f"{SITE}/t/topic/{number}", "post")


def identify(url: SplitResult) -> Identity | None:
    # A slug is never all digits, and a number after the topic's is a reply's.
    found = re.match(r"/t/(?:(?![0-9]+(?:/|$))[^/]+/)?([0-9]+)(?:/|$)", url.path)
    return from_id(found[1]) if found and url.hostname in ("linux.do", "www.linux.do") else None
