"""The request and the response for a report on the agent's runs."""

from attrs import frozen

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


@frozen
class Report:
    # PASS, WARN, FAIL or N/A.
    verdict: str
    reasons: list[Text]
    period: Period
    against: Period
