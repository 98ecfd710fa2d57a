"""Requests and responses of daily and weekly reports."""

from attrs import field, frozen
from attrs.validators import max_len

from storage.wording import Text


@frozen
class Listed:
    period: str
    # daily or weekly.
    kind: str
    label: Text
    first_day: str


@frozen
class Reports:
    # Newest first.
    items: list[Listed]
    # When they are written unasked. Empty if never.
    reports_at: str


@frozen
class ReportRequest:
    # 2026-12-25, 2026-W52, 2026-52, today, yesterday, this week, last week, or their Chinese.
    period: str = field(default="today", validator=max_len(100))
    # Take a day for the week that holds it.
    week: bool = False


@frozen
class Line:
    title: Text
    url: str
    byline: Text
    summary: str


@frozen
class Movement:
    field: Text
    share: float
    share_before: float | None
    # rising, falling or empty.
    trend: str
    sentence: Text


@frozen
class Section:
    # kept, liked, interests or profile.
    name: str
    heading: Text
    remark: Text
    total: int
    lines: list[Line]
    movements: list[Movement]


@frozen
class Report:
    period: str
    kind: str
    label: Text
    first_day: str
    last_day: str
    # Periods, or empty where there is none.
    previous: str
    next: str
    summary: Text
    is_running: bool
    is_quiet: bool
    sections: list[Section]
    markdown: Text
    text: Text
    # Its name among the home's reports. A quiet period has none, nor has one with a problem.
    file: str
    problem: Text | None
