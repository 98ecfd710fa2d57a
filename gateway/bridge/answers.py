"""The `data` of each skill. They are the standard library's dataclasses, because Python hosts are handed them."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

from gateway.bridge.declaring import Json

T = TypeVar("T")


def picked(shape: type[T], response: Json, /, **instead: Any) -> T:
    """The fields of an operation's response that the protocol has too."""
    known = response | instead
    return shape(**{field.name: known[field.name] for field in fields(shape)})  # type: ignore[arg-type]


@dataclass(frozen=True)
class SyncAccountResponse:
    synced: bool
    new_event_count: int
    errors: list[str]


@dataclass(frozen=True)
class ProfileResponse:
    initialized: bool
    personality_portrait: str
    core_traits: list[str]
    deep_needs: list[str]
    top_interests: list[str]


@dataclass(frozen=True)
class CapabilitiesResponse:
    protocol_version: str
    adapter_version: str
    host_names: list[str]
    skill_names: list[str]


@dataclass(frozen=True)
class _Content:
    item_key: str
    content_id: str
    source_platform: str
    bvid: str
    title: str
    content_url: str
    cover_url: str
    content_type: str
    body_text: str
    published_at: str
    published_label: str
    view_count: int
    like_count: int
    comment_count: int
    danmaku_count: int
    favorite_count: int
    rating_count: int
    source_rank: int
    rating_score: float


@dataclass(frozen=True)
class RecommendationItem(_Content):
    recommendation_id: int
    author_name: str
    up_name: str
    expression: str
    reason: str
    topic_label: str
    confidence: float
    presented: bool
    feedback_type: str
    duration: int
    up_mid: int


@dataclass(frozen=True)
class RecommendationResponse:
    items: list[RecommendationItem]


@dataclass(frozen=True)
class FeedbackResponse:
    ok: bool
    recommendation_id: int
    feedback_type: str
    event_id: int
    duplicate: bool
    processing: str


@dataclass(frozen=True)
class DelightItem(_Content):
    delight_reason: str
    delight_hook: str
    delight_score: float


@dataclass(frozen=True)
class DelightResponse:
    item: DelightItem | None


@dataclass(frozen=True)
class DelightFeedbackResponse:
    ok: bool
    action: str
    bvid: str
    reply: str
    event_id: int
    duplicate: bool
    processing: str


@dataclass(frozen=True)
class RuntimeStatusResponse:
    initialized: bool
    recommendation_count: int
    pending_signal_events: int
    unread_count: int
    pool_available_count: int
    pool_target_count: int
    last_discovered_count: int
    llm_refill_active: int
    llm_refill_waiting: int
    llm_maintenance_active: int
    llm_maintenance_waiting: int
    llm_refill_priority_active: bool
    inventory_priority_state: str
    last_refresh_at: str
    last_account_sync_at: str
    last_account_sync_error: str


@dataclass(frozen=True)
class ActivityFeedItem:
    id: str
    kind: str
    summary: str
    detail: str
    created_at: str
    tone: str


@dataclass(frozen=True)
class ActivityFeedResponse:
    live_summary: str
    headline: str
    items: list[ActivityFeedItem]
    has_more: bool
    next_cursor: str


@dataclass(frozen=True)
class PlatformAvailabilityResponse:
    total_available: int
    by_platform: dict[str, int]


@dataclass(frozen=True)
class ChatResponse:
    reply: str
    session: str
    scope: str
    turn_id: str
    status: str


@dataclass(frozen=True)
class ChatTurnItem:
    turn_id: str
    session: str
    scope: str
    subject_id: str
    subject_title: str
    reply_to_turn_id: str
    message: str
    reply: str
    status: str
    error: str
    payload: Json
    created_at: str
    updated_at: str


@dataclass(frozen=True)
class ChatHistoryResponse:
    items: list[ChatTurnItem]


@dataclass(frozen=True)
class _Probe:
    domain: str
    reason: str
    confidence: float
    weight: float
    experience_mode: str
    entry_load: str
    specifics: list[str]
    question: str


@dataclass(frozen=True)
class InterestProbeItem(_Probe):
    category: str


@dataclass(frozen=True)
class InterestProbeResponse:
    probe: InterestProbeItem | None


@dataclass(frozen=True)
class AvoidanceProbeItem(_Probe):
    source_mode: str
    source_signal: str


@dataclass(frozen=True)
class AvoidanceProbeResponse:
    probe: AvoidanceProbeItem | None


@dataclass(frozen=True)
class _ProbeResult:
    ok: bool
    action: str
    domain: str
    reply: str
    deferred_until: str
    defer_count: int


@dataclass(frozen=True)
class InterestProbeFeedbackResponse(_ProbeResult):
    pass


@dataclass(frozen=True)
class AvoidanceProbeFeedbackResponse(_ProbeResult):
    pass


@dataclass(frozen=True)
class ProfileEditStateResponse:
    initialized: bool
    fields: Json


@dataclass(frozen=True)
class ProfileEditResponse:
    ok: bool
    target: str
    op: str
    edit_state: Json


@dataclass(frozen=True)
class SavedItemResponse:
    saved: bool
    list_kind: str
    item_key: str
    sync_status: str
    sync_task_id: str


@dataclass(frozen=True)
class SavedRemoveResponse:
    removed: bool
    list_kind: str
    item_key: str


@dataclass(frozen=True)
class SavedRow:
    list_kind: str
    item_key: str
    source_platform: str
    content_id: str
    content_url: str
    content_type: str
    title: str
    author_name: str
    cover_url: str
    note: str
    added_at: str
    created_at: str
    updated_at: str
    sync_status: str
    sync_task_id: str
    requested_action: str
    resolved_action: str
    resolved_target: str
    last_error_code: str
    last_error_message: str
    last_attempt_at: str | None
    synced_at: str | None


@dataclass(frozen=True)
class SavedListResponse:
    list_kind: str
    items: list[SavedRow]
    total: int


@dataclass(frozen=True)
class SavedSyncItem:
    item_key: str
    status: str
    resolved_action: str
    resolved_target: str
    error_code: str
    error_message: str


@dataclass(frozen=True)
class SavedSyncResponse:
    task_id: str
    items: list[SavedSyncItem]
