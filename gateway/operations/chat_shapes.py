"""Requests and responses of the dialogue."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from storage.records import LARGEST_INTEGER
from storage.wording import Text

LONGEST_MESSAGE = 4000


def _short(default: str = "") -> Any:
    return field(default=default, validator=max_len(400))


@frozen
class NewTurn:
    message: str
    turn_id: str = _short()
    session: str = _short("popup")
    scope: str = "chat"
    subject_id: str = _short()
    subject_title: str = ""
    reply_to_turn_id: str = _short()


@frozen
class TurnId:
    turn_id: str


@frozen
class FollowRequest:
    turn_id: str
    # Of the last answer. The next comes as soon as there is anything newer.
    version: int = 0


@frozen
class TurnsRequest:
    scope: str = ""
    limit: int = field(default=50, validator=[ge(1), le(200)])
    # A turn's number.
    before: int = field(default=LARGEST_INTEGER, validator=[ge(0), le(LARGEST_INTEGER)])


@frozen
class Turn:
    turn_id: str
    number: int
    session: str
    scope: str
    subject_id: str
    subject_title: Text
    reply_to_turn_id: str
    message: str
    reply: Text
    status: str
    error: Text
    payload: dict[str, Any]
    created_at: str
    updated_at: str
    version: int


@frozen
class Turns:
    items: list[Turn]
    has_more: bool
    has_model: bool
    # The card that the next message will be taken to answer, if any.
    anchor_turn_id: str


@frozen
class Said:
    reply: Text
    turn: Turn


@frozen
class PendingRequest:
    count_only: bool = False


@frozen
class Confirmations:
    count: int
    items: list[dict[str, Any]]


@frozen
class OpenRequest:
    ref: str
    session: str = _short("popup")


@frozen
class CardAction:
    turn_id: str
    action: Literal["confirm", "reject", "discuss", "defer"]


@frozen
class QuestionAnswer:
    turn_id: str
    answer: Literal["wanted", "incidental", "unwanted", "defer"]


@frozen
class DeedAction:
    turn_id: str
    index: int = field(validator=ge(0))
    action: Literal["apply", "undo"] = "undo"


@frozen
class Context:
    active: bool
    reply_to_turn_id: str
    source_type: str
    kind: str
    generation: int
    title: Text
    evidence_labels: list[str]
    context_digest: str


@frozen
class ActionOutcome:
    outcome: str
    state: str
    verdict: str = ""
    context_preview: Context | None = None
    ok: bool = True
