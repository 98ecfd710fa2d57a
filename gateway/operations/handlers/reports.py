"""Daily and weekly reports."""

from attrs import astuple

from actors.library.reports.folder import file_name
from actors.library.reports.periods import EARLIEST, period_named
from actors.library.reports.rendering import as_markdown, as_plain_text
from actors.library.reports.report import Section
from actors.tree import Tree
from gateway.operations import report_shapes as shapes
from gateway.operations.shapes import Nothing
from storage.local_time import local_time
from storage.wording import Text


async def listing(tree: Tree, _: Nothing) -> shapes.Reports:
    periods = await tree.library.reporter.written()
    listed = [shapes.Listed(one.key, one.kind, one.label, one.first.isoformat()) for one in periods]
    return shapes.Reports(listed, tree.around.settings.value.library.reports_at)


async def write(tree: Tree, request: shapes.ReportRequest) -> shapes.Report:
    today = local_time(tree.around.world.now()).date()
    period = period_named(request.period, today, as_week=request.week)
    written = await tree.library.reporter.write(period)
    report = written.report
    return shapes.Report(
        period=period.key,
        kind=period.kind,
        label=period.label,
        first_day=period.first.isoformat(),
        last_day=period.last.isoformat(),
        previous=period.moved(-1).key if period.first > EARLIEST else "",
        next="" if report.is_running else period.moved(1).key,
        summary=report.summary,
        is_running=report.is_running,
        is_quiet=report.is_quiet,
        sections=[*map(_section, report.sections)],
        markdown=Text(as_markdown(report, "zh"), as_markdown(report, "en")),
        text=Text(as_plain_text(report, "zh"), as_plain_text(report, "en")),
        file="" if report.is_quiet or written.problem else file_name(period),
        problem=written.problem,
    )


def _section(section: Section) -> shapes.Section:
    lines = [shapes.Line(*astuple(one, recurse=False)) for one in section.lines]
    movements = [shapes.Movement(*astuple(one, recurse=False)) for one in section.movements]
    return shapes.Section(section.name, section.heading, section.remark, section.total, lines, movements)
