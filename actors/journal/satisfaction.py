"""What the time spent on something says about how it was received."""

from enum import StrEnum

from storage.records import Event

QUICK_EXIT_S = 5
# A video satisfies after this long and this share of it. Text, or a video of unknown length, takes longer.
WATCHED_S, WATCHED_SHARE = 15, 0.3
READ_S = 30
# Only these saw the user leave. A row of history never counts against anything.
_WITNESSES = ("client", "feed")


class Satisfaction(StrEnum):
    UNKNOWN = "unknown"
    QUICK_EXIT = "quick_exit"
    SATISFIED = "satisfied"


def satisfaction(event: Event) -> Satisfaction:
    # Where there is a player, only what it played counts. Time on the page is for what is read.
    dwell_s = _seconds(event, "dwell_seconds")
    spent_s = _seconds(event, "watch_seconds") if "watch_seconds" in event.details else dwell_s
    length_s = _seconds(event, "video_duration_seconds") or (event.item and event.item.duration_s) or 0
    if spent_s >= (min(length_s, max(WATCHED_S, WATCHED_SHARE * length_s)) if length_s else READ_S):
        return Satisfaction.SATISFIED
    # A tab that was put aside has not been left.
    was_left = event.origin in _WITNESSES and not event.details.get("unfinished")
    if was_left and spent_s > 0 and max(spent_s, dwell_s) < QUICK_EXIT_S:
        return Satisfaction.QUICK_EXIT
    return Satisfaction.UNKNOWN


def _seconds(event: Event, name: str) -> float:
    value = event.details.get(name)
    return value if isinstance(value, int | float) and value > 0 else 0
