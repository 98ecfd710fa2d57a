"""The `history` command and its flags."""

from typing import Annotated, Literal

import typer

from gateway.cli.declaring import AsJson, help_text

top_level = typer.Typer()


@top_level.command(
    help=help_text(
        "最近 30 天点开过、出现过或移除了的内容。", "What was opened, shown or removed in the last 30 days."
    )
)
def history(
    context: typer.Context,
    category: Annotated[Literal["clicked", "shown", "removed"], typer.Argument()] = "shown",
    limit: Annotated[int, typer.Option(min=1, max=50)] = 20,
    cursor: Annotated[
        str, typer.Option(help=help_text("从上一页结束的地方继续。", "Go on from where the last page ended."))
    ] = "",
    restore: Annotated[
        str | None,
        typer.Option(
            metavar="ITEM_KEY", help=help_text("恢复移除了的一条。", "Put back one that was removed.")
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import history_commands, session

    if restore is None:
        session.run(context.obj, as_json, history_commands.listing, category, limit, cursor)
    else:
        session.run(context.obj, as_json, history_commands.restore, restore)
