from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.library.reports.periods import EARLIEST, Period, period_keyed, period_named
from storage.wording import Refusal

# A Saturday of the year before's week 53.
TODAY = date(2027, 1, 2)


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("2027-01-02", ["", "today", " Today ", "今天", "今日"]),
        (
            "2027-01-01",
            ["yesterday", "昨天", "2027-1-1", "2027/01/01", "2027年1月1日", "２０２７－０１－０１"],
        ),
        ("2026-W53", ["this week", "本周", "这周", "2026-53", "2026w53"]),
        ("2026-W52", ["last week", "last-week", "上周", "2026-W52", "2026-52", "2026 年第 52 周"]),
        ("2026-W01", ["2026-1", "2026-W01"]),
    ],
)
def test_every_spelling_names_its_period(key, spellings):
    assert {words: period_named(words, TODAY).key for words in spellings} == dict.fromkeys(spellings, key)


def test_weeks_cross_the_ends_of_years():
    assert period_named("2027-01-01", TODAY, as_week=True).key == "2026-W53"
    first = period_named("2026-W01", TODAY)
    assert (first.first, first.last) == (date(2025, 12, 29), date(2026, 1, 4))
    assert first.label.en == "Week 1 of 2026 (29 Dec to 4 Jan)"
    assert period_named("2026-W53", TODAY).moved(1).key == "2027-W01"
    assert Period(TODAY).label.zh == "2027年1月2日 星期六"


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("2025-W53", "2025 has weeks 1 to 52"),
        ("2026-W00", "weeks 1 to 53"),
        ("2026-02-29", "calendar has no"),
        ("2027-01-03", "has not begun"),
        ("2027-W01", "has not begun"),
        ("9999-W52", "has not begun"),
        ("0000-W01", "1971"),
        ("0001-01-01", "1971"),
        ("2026年12", "names no day"),
        ("../../config.toml", "names no day"),
        ("{words}", "names no day"),
    ],
)
def test_a_bad_period_is_refused_with_its_cause(words, why):
    with pytest.raises(Refusal, match=why):
        period_named(words, TODAY)


@given(st.dates(EARLIEST, date(2999, 1, 1)))
def test_a_key_names_its_own_period(day):
    for period in (Period(day), Period.week_of(day)):
        assert period_keyed(period.key) == period
        assert period.first <= day <= period.last


@pytest.mark.parametrize(
    ("rule", "hours"),
    [
        ("EST5EDT,M3.2.0,M11.1.0", {"2026-03-08": 23, "2026-11-01": 25, "2026-W10": 167, "2026-W44": 169}),
        # Here the clocks change at midnight, so one day has no 00:00.
        ("CST5CDT,M3.2.0/0,M11.1.0/1", {"2026-03-07": 24, "2026-03-08": 23, "2026-11-01": 25}),
    ],
)
def test_a_day_lasts_as_long_as_the_clock_says(zone, rule, hours):
    zone(rule)
    periods = {key: period_keyed(key) for key in hours}
    assert {key: (one.until_s - one.since_s) / 3600 for key, one in periods.items()} == hours
