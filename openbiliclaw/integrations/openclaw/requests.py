"""What some of the adapter's methods take. They are checked when they are sent."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class FeedbackRequest:
    recommendation_id: int
    feedback_type: str
    note: str = ""
    request_id: str = ""


@dataclass(frozen=True)
class DelightFeedbackRequest:
    response: str
    bvid: str = ""
    content_id: str = ""
    source_platform: str = ""
    title: str = ""
    message: str = ""
    request_id: str = ""


@dataclass(frozen=True)
class ChatRequest:
    message: str
    session: str = "openclaw"
    scope: str = "chat"
    turn_id: str = ""
    subject_id: str = ""
    subject_title: str = ""
    reply_to_turn_id: str = ""


@dataclass(frozen=True)
class InterestProbeFeedbackRequest:
    domain: str
    response: str
    message: str = ""
    confirmation_source: str = ""
    surface: str = "agent"


@dataclass(frozen=True)
class AvoidanceProbeFeedbackRequest:
    domain: str
    response: str
    message: str = ""


@dataclass(frozen=True)
class ProfileEditRequest:
    target: str
    op: str
    value: str | float | None = None
    parent: str = ""
    weight: float | None = None


@dataclass(frozen=True)
class SavedItemRequest:
    list_kind: str
    source_platform: str
    content_id: str = ""
    content_url: str = ""
    content_type: str = "video"
    title: str = ""
    author_name: str = ""
    cover_url: str = ""
    note: str = ""


@dataclass(frozen=True)
class SavedRemoveRequest:
    list_kind: str
    item_key: str


@dataclass(frozen=True)
class SavedSyncRequest:
    list_kind: str
    allow_state_changing: bool = False
    item_keys: list[str] = field(default_factory=list)
