"""A subject's identity is its number. Episodes, people and characters are numbered apart, and are only pages."""

import re
from urllib.parse import SplitResult

from storage.records import Identity

NAME = "bangumi"
HOSTS = ("bgm.tv", "bangumi.tv", "chii.in")


def from_id(content_id: str) -> Identity | None:
    if not re.fullmatch(r"[0-9]{1,12}", content_id):
        return None
    return Identity(NAME, content_id, f"https://bgm.tv/subject/{content_id}", "subject")


def identify(url: SplitResult) -> Identity | None:
    subject = re.match(r"/subject/(\d+)", url.path)
    return from_id(subject[1]) if subject else None
