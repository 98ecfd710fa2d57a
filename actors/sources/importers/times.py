"""Times as programs write them. One that cannot be read is unknown."""

from datetime import UTC, datetime

# The year 2286. Nothing later is a real time in seconds.
_LATEST_S = 10**10


def from_iso(written: str) -> float | None:
    """A time with no zone is UTC."""
    try:
        moment = datetime.fromisoformat(written.strip().upper())
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def from_unix(written: str) -> float | None:
    """Seconds, milliseconds or microseconds since 1970, told apart by size. Zero stands for no date."""
    try:
        count = float(written)
    except ValueError:
        return None
    return next((count / unit for unit in (1, 10**3, 10**6) if 0 < count / unit < _LATEST_S), None)
