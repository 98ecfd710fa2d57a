"""How the agent's runs went in one period, against another."""

from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TypeAlias

from attrs import asdict

from actors.dialogue.run_report import compare, sum_up
from actors.tree import Tree
from gateway.operations import run_shapes as shapes
from storage import runs, usage
from storage.wording import Refusal, Text

USUAL_DAYS = 7

_Days: TypeAlias = tuple[date, date]

_NO_DATE = Text("“{day}”不是日期，请写成 2026-01-31 这样。", "“{day}” is not a date such as 2026-01-31.")
_BACKWARDS = Text(
    "起始日期 {since} 晚于结束日期 {until}。", "The first day, {since}, is after the last, {until}."
)


async def report(tree: Tree, request: shapes.ReportRequest) -> shapes.Report:
    world = tree.around.world
    period = _days(request.since, request.until, date.fromisoformat(usage.local_day(world.now())), USUAL_DAYS)
    length = (period[1] - period[0]).days + 1
    against = _days(request.against_since, request.against_until, _earlier(period[0], 1), length)
    return await world.blocking(partial(_report, tree.home.runs, period, against), abandon_on_cancel=True)


def _report(folder: Path, period: _Days, against: _Days) -> shapes.Report:
    (now, summed_now), (before, summed_before) = _loaded(folder, *period), _loaded(folder, *against)
    compared = compare(now, before)
    return shapes.Report(compared.verdict, list(compared.reasons), summed_now, summed_before)


def _loaded(folder: Path, first: date, last: date) -> tuple[list[runs.Run], shapes.Period]:
    found, unreadable = runs.load(folder, first, last)
    return found, shapes.Period(first.isoformat(), last.isoformat(), unreadable, **asdict(sum_up(found)))


def _days(since: str, until: str, usual_last: date, usual_length: int) -> _Days:
    last = _date(until) if until else usual_last
    first = _date(since) if since else _earlier(last, usual_length - 1)
    if first > last:
        raise Refusal(_BACKWARDS.fill(since=first, until=last))
    return first, last


def _date(day: str) -> date:
    try:
        return date.fromisoformat(day)
    except ValueError:
        raise Refusal(_NO_DATE.fill(day=day[:40])) from None


def _earlier(day: date, days: int) -> date:
    return day - min(timedelta(days=days), day - date.min)
