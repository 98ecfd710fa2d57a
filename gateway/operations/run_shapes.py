"""The request and the response for a report on the agent's runs."""

from attrs import frozen

from gateway.operations.lesson_shapes import Lesson
from storage.wording import Text


@frozen
class ReportRequest:
    # Local days as YYYY-MM-DD, both ends included. Unless given: the last week, against as many days before it.
    since: str = ""
    until: str = ""
    against_since: str = ""
    against_until: str = ""


@frozen
class Period:
    since: str
    until: str
    unreadable_files: int
    runs: int
    failures: int
    stalls: int
    trimmed: int
    tool_failures: int
    tokens: int
    tokens_a_run: int
    median_s: float
    lesson_hits: int
    lesson_characters: int
    # The planner's runs, which count in nothing above.
    plans: int
    plan_lesson_hits: int
    plan_lesson_characters: int


@frozen
class Report:
    # PASS, WARN, FAIL or N/A.
    verdict: str
    reasons: list[Text]
    period: Period
    against: Period
    # What runs learned from failing in the period, the most frequent first.
    lessons: list[Lesson]
