"""Which reports are due. Times are compared as the wall clock reads, so a change of clocks needs no care."""

from datetime import date, time

from actors.library.reports.periods import DAY, Period, local_s
from storage.local_time import local_time

# An account's history can arrive days late, so this many days are looked at again each time.
REVISED_DAYS = 7
FIRST_CATCH_UP_DAYS = 28
LONGEST_CATCH_UP_DAYS = 366


def due_day(reports_at: str, now_s: float) -> date:
    """The last day on which the time for reports has come. All that ended before it is due."""
    now = local_time(now_s)
    return now.date() if now.time() >= time.fromisoformat(reports_at) else now.date() - DAY


def next_due_s(reports_at: str, due: date) -> float:
    return local_s(due + DAY, time.fromisoformat(reports_at))


def reached(noted: date | None, due: date) -> date:
    """The due day of the last round. One that lies well ahead was noted under a wrong clock."""
    return due - FIRST_CATCH_UP_DAYS * DAY if noted is None or noted > due + 2 * DAY else noted


def periods_to_write(since: date, due: date) -> list[Period]:
    """Oldest first."""
    count = min(max((due - since).days, REVISED_DAYS), LONGEST_CATCH_UP_DAYS)
    days = [due - back * DAY for back in range(count, 0, -1)]
    weeks = {Period.week_of(day): None for day in days}
    return [*map(Period, days), *(week for week in weeks if week.last < due)]
