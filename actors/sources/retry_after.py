"""How long a site asks to be left alone."""

import re

from actors.contracts.source import Fetched
from actors.contracts.world import DAY_S
from actors.sources.dates import read_date


def retry_after_s(fetched: Fetched, now_s: float, *, least_s: float) -> float:
    """Retry-After is seconds or a date. It can lengthen our own cool-down, up to a day."""
    stated = fetched.headers.get("retry-after", "").strip()
    asked_s = float(stated) if re.fullmatch(r"[0-9]+", stated) else (read_date(stated) or now_s) - now_s
    return max(least_s, min(asked_s, DAY_S))
