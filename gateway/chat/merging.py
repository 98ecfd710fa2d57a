"""Which waiting messages are answered together, and when."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from gateway.operations.chat_shapes import LONGEST_MESSAGE
from storage.inbox import Message

MERGE_S = 5.0
# After "..", in case the rest never comes.
HOLD_S = 600.0
# A Chinese keyboard types ".." so, but it also ends many an ordinary sentence.
SHORT_HOLD_S = 20.0
MOST_MERGED = 20

Kind: TypeAlias = Literal["words", "link", "command"]

# Exactly two, since three are only an ellipsis or an exclamation. Colons say that an archive's text is to come.
_WAIT = re.compile(r"(?<!\.)\.\.$|[:：]{2}$")
_MAY_WAIT = re.compile(r"(?<!。)。。$")
_NOW = re.compile(r"(?<![!！])[!！]{2}$")
_MARK = re.compile(rf"(?<!\.)\.\.$|{_MAY_WAIT.pattern}|{_NOW.pattern}")


@frozen
class Due:
    messages: Sequence[Message] = ()
    # With no messages: how long until there may be some.
    wait_s: float = math.inf


def due(waiting: Sequence[Message], now_s: float, kind_of: Callable[[Message], Kind]) -> Due:
    """A link ends the merge that it joins. A command joins none, and ends one that was not told to wait."""
    merged: list[Message] = []
    for message in waiting:
        is_held = bool(merged and _WAIT.search(merged[-1].text))
        if merged and (_is_apart(merged[-1], message) or (not is_held and _is_full(merged, message))):
            return Due(merged)
        kind = "words" if _WAIT.search(message.text) else kind_of(message)
        if kind == "command":
            return Due(merged if merged and not is_held else [message])
        merged.append(message)
        if kind == "link" or _NOW.search(message.text):
            return Due(merged)
    # A clock that was set back must not hold a message for longer.
    if not merged or abs(now_s - merged[-1].at_s) >= _patience_s(merged[-1]):
        return Due(merged)
    return Due(wait_s=merged[-1].at_s + _patience_s(merged[-1]) - now_s)


def words_of(messages: Sequence[Message]) -> str:
    return "\n".join(filter(None, (_MARK.sub("", message.text).strip() for message in messages)))


def _patience_s(message: Message) -> float:
    return (
        HOLD_S if _WAIT.search(message.text) else SHORT_HOLD_S if _MAY_WAIT.search(message.text) else MERGE_S
    )


def _is_apart(earlier: Message, later: Message) -> bool:
    """What was sent while we were away arrives all at once."""
    sent_apart_s = later.sent_s - earlier.sent_s if earlier.sent_s and later.sent_s else 0.0
    return max(abs(later.at_s - earlier.at_s), sent_apart_s) >= _patience_s(earlier)


def _is_full(merged: Sequence[Message], following: Message) -> bool:
    return len(words_of([*merged, following])) > LONGEST_MESSAGE or len(merged) >= MOST_MERGED
