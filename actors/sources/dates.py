"""A date as a feed spells it, to seconds since 1970."""

import re
from datetime import UTC, datetime

_ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "JST": 9, "KST": 9},
}
_CHINESE_DAY = re.compile(r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*日")
# A weekday may be in any language, and dateutil reads "GMT+8" as eight hours behind.
_MISLEADING = re.compile(r"^[^\W\d]+\.?,|(?:GMT|UTC)(?=[+-])|\(.*\)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_date(written: str) -> float | None:
    """None if it cannot be read, or is a placeholder such as 1970. With no zone, it is taken as UTC."""
    if not written:
        return None
    from dateutil import parser  # Slow to import, and most commands read no feed.

    tidied = _MISLEADING.sub("", _CHINESE_DAY.sub(r"\1-\2-\3 ", written[:100].strip()))
    try:
        moment = parser.parse(tidied, default=_EPOCH, tzinfos=_offset_s)
        return moment.timestamp() if moment.year > _EPOCH.year else None
    except (ValueError, ArithmeticError):
        return None


def _offset_s(zone: str | None, stated_s: int | None) -> int:
    return _ZONE_HOURS.get(zone or "", 0) * 3600 if stated_s is None else stated_s
