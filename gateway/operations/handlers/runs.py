"""How the agent's runs went in one period, against another."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TypeAlias

from attrs import asdict, evolve

from actors.dialogue.run_report import compare, sum_up
from actors.tree import Tree
from gateway.operations import run_shapes as shapes
from gateway.operations.handlers.lessons import view
from storage import plans, runs
from storage.lessons import State
from storage.local_time import local_time
from storage.plans import PlanRun
from storage.wording import Refusal, Text

USUAL_DAYS = 7
MOST_LESSONS = 5

_Days: TypeAlias = tuple[date, date]

_NO_DATE = Text("“{day}”不是日期，请写成 2026-01-31 这样。", "“{day}” is not a date such as 2026-01-31.")
_BACKWARDS = Text(
    "起始日期 {since} 晚于结束日期 {until}。", "The first day, {since}, is after the last, {until}."
)


async def report(tree: Tree, request: shapes.ReportRequest) -> shapes.Report:
    world = tree.around.world
    period = _days(request.since, request.until, local_time(world.now()).date(), USUAL_DAYS)
    length = (period[1] - period[0]).days + 1
    against = _days(request.against_since, request.against_until, _earlier(period[0], 1), length)
    planned = await tree.around.database.read(plans.load)
    reporting = partial(_report, tree.home.runs, planned, period, against)
    await tree.lessons.review()
    failures = [
        lesson
        for lesson in await tree.lessons.every()
        if lesson.state is State.LIVE and lesson.kind == "failed" and _is_in(period, lesson.at_s)
    ]
    failures.sort(key=lambda lesson: -lesson.times)
    summed = await world.blocking(reporting, abandon_on_cancel=True)
    return evolve(summed, lessons=[*map(view, failures[:MOST_LESSONS])])


def _report(folder: Path, planned: Sequence[PlanRun], period: _Days, against: _Days) -> shapes.Report:
    (now, summed_now), (before, summed_before) = (
        _loaded(folder, planned, days) for days in (period, against)
    )
    compared = compare(now, before)
    return shapes.Report(compared.verdict, list(compared.reasons), summed_now, summed_before, [])


def _loaded(folder: Path, planned: Sequence[PlanRun], days: _Days) -> tuple[list[runs.Run], shapes.Period]:
    found, unreadable = runs.load(folder, *days)
    planned = [run for run in planned if _is_in(days, run.at_s)]
    return found, shapes.Period(
        days[0].isoformat(),
        days[1].isoformat(),
        unreadable,
        **asdict(sum_up(found)),
        plans=len(planned),
        plan_lesson_hits=sum(run.lesson_hits for run in planned),
        plan_lesson_characters=sum(run.lesson_characters for run in planned),
    )


def _is_in(days: _Days, at_s: float) -> bool:
    return days[0] <= local_time(at_s).date() <= days[1]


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
