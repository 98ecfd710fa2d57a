"""Requests and responses of the ledger of outside writes."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len, min_len

from storage.records import LARGEST_INTEGER
from storage.wording import Text

_ID: Any = [min_len(1), max_len(400)]
_WORDS: Any = max_len(2000)


@frozen
class ListRequest:
    state: Literal["", "sent", "unknown", "refused", "not_sent", "undelivered"] = ""
    limit: int = field(default=50, validator=[ge(1), le(200)])
    offset: int = field(default=0, validator=[ge(0), le(LARGEST_INTEGER)])


@frozen
class WriteId:
    # Or the request_id that it was sent with.
    id: str = field(validator=_WORDS)


@frozen
class CommentRequest:
    # Reuse it on every retry of the same comment.
    request_id: str = field(validator=_ID)
    # A link, share text or id.
    video: str = field(validator=_WORDS)
    text: str = field(validator=_WORDS)
    # For a reply: the comment at the head of the thread, and the reply that it answers, if any.
    thread: str = ""
    reply_to: str = ""


@frozen
class MessageRequest:
    request_id: str = field(validator=_ID)
    # The recipient's id on the platform.
    to: str
    text: str = field(default="", validator=_WORDS)
    # With this, the video's link is sent after the text.
    video: str = field(default="", validator=_WORDS)
    # Needed only if several can send messages.
    outlet: str = ""


@frozen
class Write:
    id: str
    outlet: str
    outlet_label: Text
    account: str
    action: str
    action_label: Text
    target: str
    text: str
    title: str
    url: str
    state: str
    # What the state means for the user, with the cause of a failure.
    sentence: Text
    receipt: str
    error_code: str
    made_at: str
    checked_at: str
    can_check: bool


@frozen
class Writes:
    total: int
    unknown: int
    items: list[Write]


@frozen
class PermitRequest:
    outlet: str
    action: str
    allowed: bool
    # More actions, which change together with the first or not at all.
    also: list[str] = field(factory=list, validator=max_len(20))


@frozen
class Permission:
    action: str
    label: Text
    allowed: bool


@frozen
class OutletPermissions:
    outlet: str
    label: Text
    # None until one is connected.
    account: str | None
    actions: list[Permission]


@frozen
class Permissions:
    items: list[OutletPermissions]
