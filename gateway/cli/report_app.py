"""The commands and flags for reports."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, help_text

top_level = typer.Typer()

_PERIOD = help_text(
    "2026-12-25、2026-W52、今天、昨天、本周或上周。默认是今天。",
    "2026-12-25, 2026-W52, today, yesterday, this week or last week. Today unless given.",
)


@top_level.command(
    help=help_text(
        "日报或周报：留下的、喜欢的和兴趣的变化。",
        "A day's or week's report: what you kept and liked, and how interests moved.",
    )
)
def report(
    context: typer.Context,
    period: Annotated[list[str] | None, typer.Argument(help=_PERIOD)] = None,
    week: Annotated[
        bool, typer.Option("--week", help=help_text("那一天所在的一周。", "The week that holds that day."))
    ] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help=help_text("输出 Markdown。", "Print Markdown."))
    ] = False,
    listing: Annotated[
        bool, typer.Option("--list", help=help_text("列出已写好的报告。", "List those that are written."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import report_commands, session

    if listing:
        session.run(context.obj, as_json, report_commands.listing)
    else:
        session.run(context.obj, as_json, report_commands.show, " ".join(period or ()), week, markdown)
