"""The commands and flags for what is searched for."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

keywords = group("预览搜索词，查看它们的效果。", "Preview the searches, and see how they have done.")


@keywords.command(
    "dry-run", help=help_text("现在拟一次搜索词，只显示，不保存。", "Plan searches now, and only show them.")
)
def dry_run(
    context: typer.Context,
    inspiration: Annotated[
        bool,
        typer.Option(
            "--inspiration",
            help=help_text(
                "这一次用灵感模式，会真的搜索几次。", "Use inspiration mode, which really searches."
            ),
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import keyword_commands, session

    session.run(context.obj, as_json, keyword_commands.dry_run, inspiration)


@keywords.command(help=help_text("最近 30 天的搜索效果。", "How the last 30 days' searches did."))
def report(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import keyword_commands, session

    session.run(context.obj, as_json, keyword_commands.report)
