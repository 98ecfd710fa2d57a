"""The identity of Zhihu's links."""

import re
from urllib.parse import SplitResult

from storage.records import Identity
from storage.wording import Text

NAME = "zhihu"
LABEL = Text("知乎", "Zhihu")
SITE = "https://www.zhihu.com"
KINDS = ("answer", "article", "question", "pin", "zvideo")
URL_TOKEN = re.compile(r"\w[\w.-]{0,99}", re.ASCII)


def from_id(content_id: str, question: str = "") -> Identity | None:
    """Each type numbers its own items, so an id is `type:number`. An answer's page is under its question."""
    kind, _, number = content_id.partition(":")
    if kind not in KINDS or not _is_number(number):
        return None
    if kind == "article":
        return Identity(NAME, content_id, f"https://zhuanlan.zhihu.com/p/{number}", kind)
    above = f"/question/{question}" if kind == "answer" and _is_number(question) else ""
    return Identity(NAME, content_id, f"{SITE}{above}/{kind}/{number}", kind)


def identify(url: SplitResult) -> Identity | None:
    parts = re.findall(r"/(answer|article|question|pin|zvideo|p)s?/(\d+)", url.path)
    if not parts:
        return None
    kind, number = parts[-1]
    return from_id(f"{'article' if kind == 'p' else kind}:{number}", question_in(url.path))


def question_in(address: str) -> str:
    found = re.search(r"/questions?/([0-9]+)", address)
    return found[1] if found else ""


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,25}", text) is not None
