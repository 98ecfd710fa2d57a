"""Requests and responses as they cross the wire. A `Text` goes out in the caller's language."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len, min_len

from gateway.operations.config_shapes import Issue
from gateway.operations.limits import BOUNDED_LATER
from storage.records import LARGEST_INTEGER
from storage.wording import Text

MAX_EVENTS = 1000
_CLIENT_ID: list[Any] = [min_len(1), max_len(400)]
_ROW_ID = [ge(0), le(LARGEST_INTEGER)]


@frozen
class Nothing:
    pass


@frozen
class Done:
    ok: bool = True


@frozen
class Pong:
    degraded: bool
    issues: list[Issue]
    status: str = "ok"
    service: str = "openbiliclaw-api"
    degraded_reason: Text = field()

    @degraded_reason.default
    def _from_the_issues(self) -> Text:
        return Text.lines([issue.message for issue in self.issues if self.degraded])


@frozen
class Health:
    # With "warning" the feed works, but a model or an edit of the settings needs the user.
    status: Literal["ok", "warning", "degraded"]
    profile_ready: bool
    embedding_ready: bool
    issues: list[Issue]
    model_problems: list[Text]
    service: str = "openbiliclaw-api"
    lan_ip: str = ""


@frozen
class Work:
    kind: str
    message: Text
    fraction: float | None


@frozen
class RuntimeStatus:
    initialized: bool
    recommendation_count: int
    unread_count: int
    pool_available_count: int
    pool_target_count: int
    pool_pending_count: int
    last_replenished_count: int
    last_discovered_count: int
    recent_pool_topics: list[str]
    last_refresh_at: str
    manual_refresh_state: str
    sources_on: list[str]
    # Whether matching by meaning is working, in a sentence.
    embedding: Text
    work: list[Work]
    problems: list[Text]
    model_problems: list[Text]
    issues: list[Issue]


@frozen
class Actor:
    name: str
    depth: int
    state: str
    queue_depth: int
    restarts: int
    last_error: str


@frozen
class Actors:
    items: list[Actor]


@frozen
class Language:
    language: Literal["auto", "zh", "en"]


@frozen
class Adventure:
    # How many cards in ten explore.
    level: int = field(validator=[ge(0), le(5)])


@frozen
class Cited:
    basis: str
    subject: str
    event_id: int | None


@frozen
class Rec:
    id: int
    bvid: str
    item_key: str
    content_id: str
    source_platform: str
    platform_label: Text
    content_url: str
    content_type: str
    title: str
    cover_url: str
    body_text: str
    published_at: str
    published_label: str
    up_name: str
    up_mid: int
    duration: int
    view_count: int
    like_count: int
    comment_count: int
    share_count: int
    danmaku_count: int
    favorite_count: int
    expression: Text
    evidence: Cited
    why: list[Text]
    exploring: bool
    topic_label: str
    feedback_type: str
    presented: bool = True
    rating_score: float = 0.0
    rating_count: int = 0
    source_rank: int = 0
    # A model's score, or zero where none judged it.
    confidence: float = 0.0
    # Plain text from skills.
    remarks: list[str] = field(factory=list)
    # Whether /videos can read it.
    in_depth: bool = False


@frozen
class Recs:
    items: list[Rec]


@frozen
class PageRequest:
    # The size of the first batch, if one has to be served.
    limit: int = field(default=10, validator=[ge(1), le(100)])
    include_answered: bool = False


@frozen
class BatchRequest:
    limit: int = field(default=10, validator=[ge(1), le(100)])
    excluded_bvids: list[str] = field(factory=list, validator=max_len(5000))
    source_platform: str = ""
    # What suits the moment: nothing longer than this many minutes, and nothing that takes effort.
    minutes: int = field(default=0, validator=[ge(0), le(600)])
    light: bool = False


@frozen
class Availability:
    total_available: int
    by_platform: dict[str, int]


@frozen
class Refreshing:
    accepted: bool
    state: str
    reason: str
    ok: bool = True


@frozen
class FeedbackRequest:
    recommendation_id: int = field(validator=_ROW_ID)
    feedback_type: Literal["like", "dislike", "comment", "dismiss", "retraction"] = field()
    request_id: str = field(validator=_CLIENT_ID)
    note: str = ""


@frozen
class FeedbackReceipt:
    recommendation_id: int
    feedback_type: str
    event_id: int
    duplicate: bool
    ok: bool = True
    processing: str = "queued"


@frozen
class ClickRequest:
    request_id: str = field(validator=_CLIENT_ID)
    recommendation_id: int = field(default=0, validator=_ROW_ID)
    bvid: str = ""
    content_id: str = ""
    content_url: str = ""
    source_platform: str = ""
    title: str = ""
    up_name: str = ""
    watch_seconds: float | None = None
    video_duration_seconds: float | None = None


@frozen
class ClickReceipt:
    bvid: str
    event_id: int
    duplicate: bool
    ok: bool = True
    layers_updated: list[str] = field(factory=list)
    processing: str = "queued"


@frozen
class EventBatch:
    # Each is read on its own, so that a bad one is rejected alone.
    events: list[Any] = field(validator=max_len(MAX_EVENTS), metadata=BOUNDED_LATER)


@frozen
class WireEvent:
    type: str
    event_id: str = field(validator=_CLIENT_ID)
    timestamp: float = field(validator=[ge(0), le(10**14)])
    source_platform: str = ""
    url: str = ""
    title: str = field(default="", metadata=BOUNDED_LATER)
    context: dict[str, Any] = field(factory=dict)
    metadata: dict[str, Any] = field(factory=dict)
    watch_seconds: float | None = None
    video_duration_seconds: float | None = None


@frozen
class Rejection:
    index: int
    type: str
    reason: str


@frozen
class EventReceipt:
    index: int
    event_id: int
    event_type: str
    inserted: bool
    duplicate: bool


@frozen
class EventReceipts:
    accepted: int
    duplicates: int
    rejected: list[Rejection]
    receipts: list[EventReceipt]


@frozen
class InterestsRequest:
    interests: list[str] = field(validator=max_len(100))


@frozen
class InterestView:
    name: str
    weight: float
    typed: bool
    support: int
    evidence: Cited


@frozen
class Interests:
    items: list[InterestView]
    creators: list[InterestView]


@frozen
class ImportRequest:
    path: str
    name: str = ""
    # It was uploaded from another device.
    from_afar: bool = False


@frozen
class Imported:
    imported: int
    duplicates: int
    skipped: int
    status: Literal["complete", "partial", "empty"]
    notes: list[Text]


@frozen
class ExportRequest:
    cursor: str = ""


@frozen
class ExportPage:
    records: list[dict[str, Any]]
    next_cursor: str | None


@frozen
class RowId:
    id: int = field(validator=_ROW_ID)


@frozen
class DiscoverRequest:
    source: str = ""
    # If set, nothing is done while this many cards are ready and the taste has not moved.
    unless_ready: int = 0
    # Someone is waiting for cards, so a model is waited for briefly or not at all.
    hurried: bool = False


@frozen
class Discovered:
    found: int
    admitted: int
    available: int
    problems: list[Text]


@frozen
class Estimate:
    mean: float
    # The ends of the 95% interval.
    low: float
    high: float


@frozen
class MethodFigures:
    name: str
    label: Text
    # The share of other items that a liked one was put above, and how often it was among the top few.
    auc: Estimate
    hit_rate: Estimate
    # The trials in which it had something to go by.
    informed: int


@frozen
class Evaluation:
    enough_data: bool
    summary: Text
    predicted: Literal["liked", "watched"] = "liked"
    trials: int = 0
    top: int = 0
    methods: list[MethodFigures] = field(factory=list)
    notes: list[Text] = field(factory=list)


@frozen
class CheckRequest:
    live: bool = False


@frozen
class Check:
    name: str
    ok: bool
    detail: Text
    skipped: bool = False
    # What may be published of the detail.
    facts: str = ""


@frozen
class Checks:
    checks: list[Check]


@frozen
class RuleRequest:
    kind: Literal["word", "creator", "topic", "max_minutes", "min_minutes", "max_age_days"]
    value: str = field(validator=max_len(100))
    source: str = ""
    # Zero is for good.
    days: int = field(default=0, validator=[ge(0), le(3650)])


@frozen
class RuleAdded:
    id: int
    wording: Text


@frozen
class HiddenItem:
    item_key: str
    title: str
    url: str


@frozen
class RuleView:
    id: int
    kind: str
    value: str
    source: str
    until: str
    wording: Text
    hidden: list[HiddenItem]


@frozen
class Rules:
    items: list[RuleView]
