"""What the user may say in public or in private, as intents for the ledger."""

import re

from storage.records import Item, clean_text
from storage.wording import Refusal, Text
from storage.writes import Intent

_UNSENDABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def comment(item: Item, text: str, *, thread: str = "", reply_to: str = "") -> Intent:
    """A reply names the comment at the head of its thread, and the one that it answers if that is another."""
    if reply_to and not thread:
        raise Refusal(
            Text(
                "回复楼中楼时，还要给出这一楼第一条评论的编号。",
                "To answer a reply, also give the comment at the head of its thread.",
            )
        )
    under = [_number(one) for one in (thread, reply_to or thread) if one]
    return _about(
        item, "reply" if under else "comment", "/".join([item.identity.content_id, *under]), sendable(text)
    )


def message(to: str, text: str) -> Intent:
    return Intent("message", _number(to), sendable(text))


def share(to: str, item: Item, text: str = "") -> Intent:
    return _about(item, "share", _number(to), sendable(f"{text.strip()}\n{item.identity.url}"))


def _about(item: Item, action: str, target: str, text: str) -> Intent:
    return Intent(action, target, text, item.key, item.title, item.identity.url)


def sendable(text: str) -> str:
    if words := _UNSENDABLE.sub("", text).strip():
        return words
    raise Refusal(Text("没有要发送的文字。", "There is no text to send."))


def _number(given: str) -> str:
    if found := re.fullmatch(r"(?i:UID[:：]?)?\s*0*([1-9][0-9]{0,19})", given.strip()):
        return found[1]
    wrong = Text(
        "“{given}”不是编号。UID 和评论编号都是一串数字。",
        "“{given}” is not an id. A UID or a comment's id is a number.",
    )
    raise Refusal(wrong.fill(given=clean_text(given, 40)))
