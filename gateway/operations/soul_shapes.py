"""The profile, probes, set-up and forgetting as they cross the wire. `events` are journal positions."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from storage.records import LARGEST_INTEGER
from storage.wording import Text


@frozen
class SummaryRequest:
    limit: int = field(default=3, validator=[ge(1), le(20)])
    cursor: str = field(default="", validator=max_len(18))


@frozen
class Said:
    text: Text
    events: list[int]
    # "user", "rules" or "model".
    author: str
    confidence: float
    degree: float
    claim: int | None


@frozen
class Topic:
    """One target of the profile, with what is said under it."""

    target: str
    label: Text
    # "text", "scalar" or "list" for what can be edited, and "" for the rest.
    type: str
    edited: bool
    statements: list[Said]
    # Of a proposal: what opens it in the conversation.
    ref: str = ""


@frozen
class Specific:
    name: str
    weight: float
    events: list[int]
    user_added: bool


@frozen
class Domain:
    domain: Text
    field: str
    weight: float
    specifics: list[Specific]
    events: list[int]
    user_added: bool


@frozen
class Probe:
    domain: Text
    reason: Text
    confidence: float
    status: str
    probe_mode: str
    challenge: bool
    source_mode: str
    source_signal: Text
    category: Text
    confirmation_count: int
    confirmation_threshold: int
    events: list[int]
    specifics: list[str] = field(factory=list)


@frozen
class Update:
    id: int
    summary: Text
    reasoning: Text
    source: str
    source_label: Text
    created_at: str
    events: list[int]
    undone: bool
    context_line: str = ""
    impact: str = ""
    evidence: str = ""
    expand_hint: str = "summary_only"


@frozen
class Insight:
    claim: int
    hypothesis: Text
    evidence: list[Text]
    events: list[int]
    confidence: float
    validated: bool
    created_at: str
    # What opens it in the conversation. Empty if it does not wait for a verdict.
    ref: str


@frozen
class Awareness:
    claim: int | None
    date: str
    observation: Text
    trend: str
    emotion_guess: str
    events: list[int]


@frozen
class Summary:
    initialized: bool
    learning: bool
    topics: list[Topic]
    # Parts of the portrait that wait for the user's word.
    proposals: list[Topic]
    likes: list[Domain]
    dislikes: list[Domain]
    speculative_interests: list[Probe]
    speculative_avoidances: list[Probe]
    active_insights: list[Insight]
    recent_awareness: list[Awareness]
    recent_cognition_updates: list[Update]
    has_more_cognition_updates: bool
    next_cognition_cursor: str
    # The rest repeat `topics` under the names that older clients know.
    personality_portrait: Text
    life_stage: Text
    current_phase: Text
    exploration_openness: float
    core_traits: list[Text]
    deep_needs: list[Text]
    values: list[Text]
    motivational_drivers: list[Text]
    cognitive_style: list[Text]
    favorite_up_users: list[Text]
    mbti: dict[str, Any]
    style: dict[str, Any]
    context: dict[str, Any]
    overrides: dict[str, Any]


@frozen
class EditState:
    initialized: bool
    fields: dict[str, Any]


@frozen
class EditRequest:
    target: str = field(validator=max_len(100))
    op: str = field(validator=max_len(20))
    value: Any = None
    parent: str = field(default="", validator=max_len(100))
    weight: float | None = None


@frozen
class Edited:
    target: str
    op: str
    edit_state: EditState
    ok: bool = True


@frozen
class VerdictRequest:
    claim: int = field(validator=[ge(0), le(LARGEST_INTEGER)])
    agrees: bool = field()


@frozen
class ReflectRequest:
    # Also if nothing has changed since the last time.
    again: bool = False


@frozen
class Reflected:
    problems: list[Text]


@frozen
class EvidenceRequest:
    # Separated by commas.
    events: str = field(validator=max_len(2000))


@frozen
class Happening:
    id: int
    at: str
    did: Text
    subject: str
    url: str
    origin: str
    satisfaction: str


@frozen
class Happenings:
    items: list[Happening]


@frozen
class Series:
    field: str
    label: Text
    # Its share of each period, or null for a period with nothing in it.
    shares: list[float | None]


@frozen
class Timeline:
    # When each period begins.
    periods: list[str]
    series: list[Series]


@frozen
class PendingUpdate:
    item: dict[str, Any] | None


@frozen
class Seen:
    id: str
    ok: bool = True


@frozen
class Probes:
    items: list[Probe]


@frozen
class ProbeResponse:
    domain: str = field(validator=max_len(200))
    response: Literal["confirm", "reject", "defer", "chat"] = field()
    message: str = field(default="", validator=max_len(2000))
    # The surface that a chat is noted as coming from.
    session: str = field(default="popup", validator=max_len(400))


@frozen
class ProbeAnswer:
    ok: bool
    action: str
    domain: str
    deferred_until: str = ""
    defer_count: int = 0
    reply: Text | None = None


@frozen
class InitRequest:
    force: bool = False
    reset_cognition: bool = False
    sources: list[str] = field(factory=list, validator=max_len(50))


@frozen
class InitStage:
    n: int
    label: Text
    status: str
    detail: Text | None
    fraction: float | None


@frozen
class InitStatus:
    run_id: str
    initialized: bool
    running: bool
    completed: bool
    current_stage: int
    total_stages: int
    stages: list[InitStage]
    can_start: bool
    reason: Text


@frozen
class ForgetRequest:
    events: list[Any] = field(factory=list, validator=max_len(1000))
    # ISO 8601. A bare date is a local day, and `until` includes it.
    since: str = field(default="", validator=max_len(40))
    until: str = field(default="", validator=max_len(40))
    source: str = field(default="", validator=max_len(100))
    matching: str = field(default="", repr=False)


@frozen
class Forgotten:
    events: int
    items: int
    claims: int
    cards: int
    saved: int
    archives: int
    # Automatic ones, and what restores replaced.
    backups: int
    examples: list[Happening]
    # The user's own rules and subscriptions that hold the text, which stay.
    kept: list[str]


@frozen
class Origins:
    counts: dict[str, int]


@frozen
class Learning:
    on: bool
