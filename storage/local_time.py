"""A moment as this computer's clock reads it."""

from datetime import datetime

# Windows has no local time before the second day of 1970.
_EARLIEST_S = 86_400.0


def local_time(at_s: float) -> datetime:
    return datetime.fromtimestamp(max(at_s, _EARLIEST_S))  # noqa: DTZ006 (the user's own clock is meant)


def local_day(at_s: float) -> str:
    return local_time(at_s).date().isoformat()
