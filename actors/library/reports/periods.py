"""A day or an ISO week by this computer's clock, and the words that name one."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from attrs import frozen

from storage.records import clean_text
from storage.wording import Refusal, Text

DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)
# Windows cannot place a local time before 1970, and a report looks eight weeks further back.
EARLIEST = date(1971, 1, 4)

_DAYS_BACK = {"today": 0, "今天": 0, "今日": 0, "yesterday": 1, "昨天": 1, "昨日": 1, "前天": 2}
_WEEKS_BACK = {
    **dict.fromkeys(("thisweek", "本周", "这周", "这一周", "本星期", "这星期", "这个星期"), 0),
    **dict.fromkeys(("lastweek", "上周", "上一周", "上星期", "上个星期"), 1),
    "上上周": 2,
}
_A_DAY = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号]?", re.ASCII)
_A_WEEK = re.compile(r"(\d{4})(?:-w?|w|年第?(?=\d+周))(\d\d?)周?", re.ASCII)

_UNREADABLE = Text(
    "看不懂“{words}”。请写成 2026-12-25、2026-W52、今天、昨天、本周或上周。",
    "“{words}” names no day or week. Write 2026-12-25, 2026-W52, today, yesterday, this week or last week.",
)
_NO_SUCH_DAY = Text("日历上没有 {words} 这一天。", "The calendar has no {words}.")
_NO_SUCH_WEEK = Text("{year} 年只有第 1 到 {last} 周。", "{year} has weeks 1 to {last}.")
_AHEAD = Text("{key} 还没到。", "{key} has not begun yet.")
_TOO_EARLY = Text("报告最早从 1971 年开始。", "Reports go back to 1971.")


@frozen
class Period:
    first: date
    is_week: bool = False

    @classmethod
    def week_of(cls, day: date) -> "Period":
        return cls(day - day.weekday() * DAY, is_week=True)

    @property
    def kind(self) -> str:
        return "weekly" if self.is_week else "daily"

    @property
    def key(self) -> str:
        year, week, _ = self.first.isocalendar()
        return f"{year}-W{week:02}" if self.is_week else self.first.isoformat()

    @property
    def last(self) -> date:
        return self.moved(1).first - DAY

    @property
    def since_s(self) -> float:
        return local_s(self.first)

    @property
    def until_s(self) -> float:
        """The next midnight as the clock reads, so a day can last 23 or 25 hours."""
        return self.moved(1).since_s

    @property
    def label(self) -> Text:
        year, week, weekday = self.first.isocalendar()
        if self.is_week:
            return Text(
                "{year} 年第 {week} 周（{first}至{last}）", "Week {week} of {year} ({first} to {last})"
            ).fill(year=year, week=week, first=_in_its_year(self.first), last=_in_its_year(self.last))
        return Text("{year}年{day} 星期{weekday}", "{weekday} {day} {year}").fill(
            year=self.first.year,
            day=_in_its_year(self.first),
            weekday=Text("一二三四五六日"[weekday - 1], self.first.ctime()[:3]),
        )

    def moved(self, steps: int) -> "Period":
        return Period(self.first + steps * (WEEK if self.is_week else DAY), self.is_week)


def local_s(day: date, clock: time = time.min) -> float:
    return datetime.combine(day, clock).timestamp()


def period_named(words: str, today: date, *, as_week: bool = False) -> Period:
    """`as_week` takes a day for the week that holds it."""
    period = _read("".join(unicodedata.normalize("NFKC", words).casefold().split()) or "today", today)
    if period is None:
        raise Refusal(_UNREADABLE.fill(words=clean_text(words, 40)))
    if period.first < EARLIEST:
        raise Refusal(_TOO_EARLY)
    if as_week:
        period = Period.week_of(period.first)
    if period.first > today:
        raise Refusal(_AHEAD.fill(key=period.key))
    return period


def period_keyed(key: str) -> Period | None:
    """The reverse of `Period.key`."""
    with suppress(Refusal):
        period = period_named(key, date.max)
        return period if period.key == key else None
    return None


def _read(words: str, today: date) -> Period | None:
    if words in _DAYS_BACK:
        return Period(today).moved(-_DAYS_BACK[words])
    if (bare := re.sub("[-_]", "", words)) in _WEEKS_BACK:
        return Period.week_of(today).moved(-_WEEKS_BACK[bare])
    if found := _A_DAY.fullmatch(words):
        try:
            return Period(date(*map(int, found.groups())))
        except ValueError:
            raise Refusal(_NO_SUCH_DAY.fill(words=words)) from None
    if found := _A_WEEK.fullmatch(words):
        return _week(*map(int, found.groups()))
    return None


def _week(year: int, week: int) -> Period:
    if year < EARLIEST.year:
        raise Refusal(_TOO_EARLY)
    # 28 December is always in a year's last week.
    last = date(year, 12, 28).isocalendar().week
    if not 1 <= week <= last:
        raise Refusal(_NO_SUCH_WEEK.fill(year=year, last=last))
    return Period(date.fromisocalendar(year, week, 1), is_week=True)


def _in_its_year(day: date) -> Text:
    # Unlike `strftime`, `ctime` is English in every locale.
    return Text(f"{day.month}月{day.day}日", f"{day.day} {day.ctime()[4:7]}")
