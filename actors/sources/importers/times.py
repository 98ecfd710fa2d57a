"""Times as programs write them. One that cannot be read is unknown."""

import re
from datetime import UTC, datetime

# The year 2286. Nothing later is a real time in seconds.
LATEST_S = 10**10
_UNIX = re.compile(r"\d{9,16}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_LONGEST_DATE = 60


def from_iso(written: str) -> float | None:
    """A time with no zone is UTC."""
    try:
        moment = datetime.fromisoformat(written.strip().upper())
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def from_unix(written: str) -> float | None:
    """Seconds, milliseconds or microseconds since 1970, told apart by size. Zero stands for no date."""
    try:
        count = float(written)
    except ValueError:
        return None
    return next((count / unit for unit in (1, 10**3, 10**6) if 0 < count / unit < LATEST_S), None)


def from_cell(written: str) -> float | None:
    """A time in a table, which a spreadsheet may have rewritten. 01/02/2024 could be two days, so is unknown."""
    if not written or len(written) > _LONGEST_DATE:
        return None
    if _UNIX.fullmatch(digits := re.sub(r"[,'\s]", "", written)):
        return from_unix(digits)
    written = written.upper().removesuffix("UTC").strip()
    return from_iso(written) or from_iso(_as_iso(re.sub("[年月]", "/", written).replace("日", " ")))


def _as_iso(written: str) -> str:
    from dateutil import parser  # Slow to import, and most files need none of it.

    # The two readings differ if the day and month may be swapped, or if either or the year is missing.
    defaults = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)
    day_first = "." in written[:3], not _YEAR_FIRST.match(written)
    try:
        one, other = (
            parser.parse(written, default=default, dayfirst=first, tzinfos=_stated_offset)
            for default, first in zip(defaults, day_first, strict=True)
        )
        return one.isoformat() if one == other else ""
    except (ValueError, ArithmeticError):
        return ""


def _stated_offset(zone: str | None, offset_s: int | None) -> int:
    if zone and offset_s is None:
        raise ValueError("zones' names are ambiguous")
    return offset_s or 0
