"""Requests and responses about how discovery is doing."""

from attrs import frozen

from storage.wording import Text


@frozen
class Tally:
    name: str
    label: Text
    queries: int
    found: int
    admitted: int
    served: int
    hits: int
    misses: int
    # None while there are too few cards to tell.
    hit_rate: float | None


@frozen
class Search:
    source: str
    source_label: Text
    origin: str
    origin_label: Text
    tally: Tally


@frozen
class PastQuery:
    at: str
    source: str
    source_label: Text
    strategy: str
    strategy_label: Text
    label: Text
    interest: str
    origin: str
    origin_label: Text
    state: str
    state_label: Text


@frozen
class TrackedCreator:
    source: str
    source_label: Text
    # The least time between two checks.
    every_hours: int
    checked_at: str
    tally: Tally


@frozen
class Review:
    days: int
    sources: list[Tally]
    strategies: list[Tally]
    origins: list[Tally]
    queries: list[Search]
    recent: list[PastQuery]
    creators: list[TrackedCreator]
    # What went wrong in the searches of the last plan.
    inspiration_problems: list[Text]


@frozen
class Upload:
    title: str
    content_url: str
    up_name: str
    platform_label: Text
    published_at: str
    is_read: bool


@frozen
class Uploads:
    unread: int
    items: list[Upload]


@frozen
class DryRunRequest:
    # False follows the setting.
    inspiration: bool = False


@frozen
class Look:
    place: Text
    titles: list[str]
    problem: Text | None


@frozen
class Probe:
    interest: str
    text: str
    flaw: str | None
    flaw_label: Text | None
    looks: list[Look]


@frozen
class Draft:
    source: str
    source_label: Text
    text: str
    # Empty for one that serves no single interest.
    interest: str
    origin: str
    origin_label: Text
    # One with a flaw would not be run.
    flaw: str | None
    flaw_label: Text | None


@frozen
class DryRun:
    # "rules", "model" or "inspiration".
    mode: str
    probes: list[Probe]
    queries: list[Draft]
