"""One report, as every rendering of it sees it."""

from collections.abc import Sequence

from attrs import frozen

from actors.library.reports.periods import Period
from storage.wording import Text


@frozen
class Line:
    title: Text
    # A web address, or nothing.
    url: str = ""
    byline: Text = Text("", "")
    summary: str = ""


@frozen
class Movement:
    field: Text
    share: float
    # None if there is too little to compare.
    share_before: float | None
    # rising, falling or nothing.
    trend: str
    sentence: Text


@frozen
class Section:
    # kept, liked, interests or profile.
    name: str
    heading: Text
    # Said under the heading. It may be empty.
    remark: Text
    total: int = 0
    lines: Sequence[Line] = ()
    movements: Sequence[Movement] = ()


@frozen
class Report:
    period: Period
    title: Text
    summary: Text
    is_running: bool
    # A quiet period has none.
    sections: Sequence[Section]
    # The fingerprint of what it was drawn from.
    basis: str

    @property
    def is_quiet(self) -> bool:
        return not self.sections
