"""The dates in Takeout's HTML, which are written in the account's language and time zone."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache

# How each month's name begins in English, French, Spanish, Portuguese, Italian, German, Dutch, Turkish
# and Russian.
_MONTHS = (
    "jan|ene|gen|oca|янв",
    "feb|fév|fev|şub|фев",
    "mar|mär|mrt|мар",
    "apr|avr|abr|nis|апр",
    "may|mai|mag|mei|мая|май",
    "jun|juin|giu|haz|июн",
    "jul|juil|lug|tem|июл",
    "aug|aoû|ago|ağu|авг",
    "sep|set|eyl|сен",
    "oct|out|ott|okt|eki|окт",
    "nov|kas|ноя",
    "dec|déc|dic|dez|ara|дек",
)
_MONTH = re.compile(r"\b(?:" + "|".join(f"({names})" for names in _MONTHS) + ")", re.IGNORECASE)
_ZONES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET",
    -4: "AST EDT CLT VET",
    -3.5: "NST",
    -3: "ADT ART BRT CLST UYT",
    -2.5: "NDT",
    0: "UTC GMT WET WEZ Z",
    1: "CET MEZ BST WEST WESZ WAT",
    2: "CEST MESZ EET OEZ SAST CAT",
    3: "EEST OESZ MSK TRT EAT IDT",
    4: "GST",
    5: "PKT",
    5.5: "IST",
    5.75: "NPT",
    7: "ICT WIB",
    8: "HKT SGT MYT PHT AWST WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_ZONES = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
# The time is the last three numbers before the zone. Some languages separate them with dots.
_PARTS = re.compile(
    r"(?P<day>.*)(?<![\d:.+−-])(?P<hour>\d\d?)[:.](?P<minute>\d\d)[:.](?P<second>\d\d)(?!\d)"
    r"\s*(?:(?P<half>[ap])\.?\s?m\b\.?)?\s*(?P<zone>.*)",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?:GMT|UTC)?\s*([+−-])(\d\d?)(?::?(\d\d))?")
_MORNING = re.compile("凌晨|清晨|早上|上午|午前|오전")
_AFTERNOON = re.compile("下午|傍晚|晚上|午後|오후")
_LONGEST_DATE = 80


def read_date(written: str) -> float | None:
    """None unless both the day and the zone are certain."""
    parts = _PARTS.fullmatch(" ".join(written.split())) if len(written) <= _LONGEST_DATE else None
    if parts is None:
        return None
    half = (parts["half"] or "").lower()
    day, offset_s = _day(parts["day"], twelve_hour=bool(half)), _offset_s(parts["zone"], "年" in written)
    if day is None or offset_s is None:
        return None
    hour = _hour(int(parts["hour"]), half, parts["day"])
    try:
        return (
            datetime(*day, hour, int(parts["minute"]), int(parts["second"]), tzinfo=UTC).timestamp()
            - offset_s
        )
    except ValueError:
        return None


# A history has many rows for each day.
@lru_cache(16)
def _day(written: str, *, twelve_hour: bool) -> tuple[int, int, int] | None:
    numbers = [int(number) for number in re.findall(r"\d{1,4}", written)]
    named = _MONTH.search(written)
    match numbers:
        case [day, year] if named and named.lastindex and year > 1970:
            return year, named.lastindex, day
        case [year, month, day] if year > 1970:
            return year, month, day
        # With a twelve-hour clock, 01/02/2024 may be American.
        case [day, month, year] if year > 1970 and not (twelve_hour and day <= 12):
            return year, month, day
    return None


def _hour(hour: int, half: str, words: str) -> int:
    if hour > 12:
        return hour
    if half == "a" or _MORNING.search(words):
        return hour % 12
    if "中午" in words:
        return hour if hour >= 11 else hour + 12
    return hour % 12 + 12 if half == "p" or _AFTERNOON.search(words) else hour


def _offset_s(zone: str, chinese: bool) -> float | None:
    # Very old exports name no zone, and are in UTC.
    if not zone:
        return 0
    if offset := _OFFSET.fullmatch(zone):
        seconds = int(offset[2]) * 3600 + int(offset[3] or 0) * 60
        return seconds if offset[1] == "+" else -seconds
    # Names such as CST and IST mean different things in different places.
    if chinese and zone == "CST":
        return 8 * 3600
    if zone in time.tzname:
        return -(time.timezone if zone == time.tzname[0] else time.altzone)
    return _ZONES[zone] * 3600 if zone in _ZONES else None
