"""Requests and responses about what models have cost, and what was sent to them."""

from attrs import field, frozen
from attrs.validators import ge, le

from storage.wording import Text


@frozen
class UsageRequest:
    days: int = field(default=7, validator=[ge(1), le(3650)])


@frozen
class Spent:
    calls: int
    # The cached tokens are part of the input.
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float


@frozen
class UsageRow:
    day: str
    job: str
    job_label: Text
    spent: Spent


@frozen
class Usage:
    today_tokens: int
    daily_tokens: int
    # Where background work stops, leaving the rest for dialogue.
    background_tokens: int
    summary: Text
    total: Spent
    items: list[UsageRow]


@frozen
class TracesRequest:
    limit: int = field(default=20, validator=[ge(1), le(200)])


@frozen
class Call:
    id: int
    at: str
    job: str
    job_label: Text
    instance: str
    model: str
    outcome: str
    outcome_label: Text
    seconds: float
    spent: Spent


@frozen
class Traces:
    items: list[Call]


@frozen
class Section:
    name: str
    text: str
    tokens: int


@frozen
class Trimmed:
    name: str
    why: str
    count: int
    tokens: int
    message: Text


@frozen
class Trace:
    call: Call
    sections: list[Section]
    trimmed: list[Trimmed]
    reply: str
    problem: Text | None
