"""How long a site asks to be left alone."""

from actors.contracts.source import Fetched
from actors.contracts.world import DAY_S
from actors.sources.dates import read_date


def stated_wait_s(answer: Fetched, now_s: float) -> float:
    """Retry-After is seconds or a date. Zero if there is none."""
    stated = answer.headers.get("retry-after", "").strip()
    return float(stated) if stated.isdecimal() else (read_date(stated) or now_s) - now_s


def retry_after_s(answer: Fetched, now_s: float, *, least_s: float) -> float:
    """What is stated can lengthen our own cool-down, up to a day."""
    return max(least_s, min(stated_wait_s(answer, now_s), DAY_S))


def cool_down_s(answer: Fetched, now_s: float, *, usual_s: float) -> float:
    """How long a server that limits requests asks to be left alone, between a minute and a day."""
    reset = answer.headers.get("x-rate-limit-reset", "")
    asked_s = stated_wait_s(answer, now_s) or (float(reset) - now_s if reset.isdecimal() else 0)
    return min(max(asked_s, 60), DAY_S) if asked_s > 0 else usual_s
