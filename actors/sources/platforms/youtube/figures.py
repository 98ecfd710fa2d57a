"""Counts, ages and lengths, from the English text in which a page shows them."""

import re

from actors.contracts.world import DAY_S, HOUR_S

_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_UNITS_S = {
    "second": 1,
    "minute": 60,
    "hour": HOUR_S,
    "day": DAY_S,
    "week": 7 * DAY_S,
    "month": 30 * DAY_S,
    "year": 365 * DAY_S,
}


def count(text: str) -> int | None:
    """67, 390,201, 607K or 2.9m."""
    shown = re.fullmatch(
        r"([0-9]{1,15}(?:\.[0-9]{1,2})?)(?:([kmb])n?)?", text.replace(",", "").strip().lower()
    )
    return round(float(shown[1]) * _MULTIPLES[shown[2] or ""]) if shown else None


def views(text: str) -> dict[str, int]:
    """The counters. Those watching a live stream are not its views."""
    shown = re.search(r"(\S{1,20}) views?\b", text)
    number = count(shown[1]) if shown else None
    return {} if number is None else {"views": number}


def published_s(text: str, now_s: float) -> float | None:
    """Only as exact as "9 months ago" is."""
    age = re.search(rf"\b([0-9]{{1,2}}) ({'|'.join(_UNITS_S)})s? ago", text)
    return now_s - int(age[1]) * _UNITS_S[age[2]] if age else None


def seconds(clock: str) -> int | None:
    if not re.fullmatch(r"[0-9]{1,6}(:[0-9]{2}){1,2}", clock):
        return None
    return sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":")))) or None
