"""Which waiting messages are answered together, and when."""

import math
import re
from collections.abc import Callable, Sequence

from attrs import frozen

from gateway.operations.chat_shapes import LONGEST_MESSAGE
from storage.inbox import Message

MERGE_S = 5.0
# After "..", in case the rest never comes.
HOLD_S = 600.0
MOST_MERGED = 20

# Exactly two, since three are only an ellipsis or an exclamation.
_WAIT = re.compile(r"(?<![.。])[.。]{2}$")
_NOW = re.compile(r"(?<![!！])[!！]{2}$")


@frozen
class Due:
    messages: Sequence[Message] = ()
    # With no messages: how long until there may be some.
    wait_s: float = math.inf


def due(waiting: Sequence[Message], now_s: float, stands_alone: Callable[[Message], bool]) -> Due:
    """A command or a link is never merged. It ends the merge before it, unless that was told to wait."""
    merged: list[Message] = []
    for message in waiting:
        if merged and (_has_lapsed(merged[-1], message.at_s) or _is_full(merged, message)):
            return Due(merged)
        if not _WAIT.search(message.text) and stands_alone(message):
            return Due(merged if merged and not _WAIT.search(merged[-1].text) else [message])
        merged.append(message)
        if _NOW.search(message.text):
            return Due(merged)
    if not merged or _has_lapsed(merged[-1], now_s):
        return Due(merged)
    return Due(wait_s=merged[-1].at_s + _patience_s(merged[-1]) - now_s)


def words_of(messages: Sequence[Message]) -> str:
    pieces = (_NOW.sub("", _WAIT.sub("", message.text)).strip() for message in messages)
    return "\n".join(filter(None, pieces))


def _patience_s(message: Message) -> float:
    return HOLD_S if _WAIT.search(message.text) else MERGE_S


def _has_lapsed(message: Message, now_s: float) -> bool:
    # A clock that was set back must not hold a message for longer.
    return abs(now_s - message.at_s) >= _patience_s(message)


def _is_full(merged: Sequence[Message], following: Message) -> bool:
    """Words that were told to wait may be an archive's text, which can be longer than a turn."""
    is_long = len(words_of([*merged, following])) > LONGEST_MESSAGE and not _WAIT.search(merged[-1].text)
    return is_long or len(merged) >= MOST_MERGED
