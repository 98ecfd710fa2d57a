"""The daemon's timestamps as this computer's clock shows them, which is also how a typed date is read."""

from datetime import UTC, datetime

# Windows has no local time before this.
_EARLIEST = datetime(1970, 1, 2, tzinfo=UTC)


def local_time(at: str, form: str = "%Y-%m-%d %H:%M") -> str:
    return at and max(datetime.fromisoformat(at), _EARLIEST).astimezone().strftime(form)


def local_day(at: str) -> str:
    return local_time(at, "%Y-%m-%d")
