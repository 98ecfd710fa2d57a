"""The command that gets the browser extension ready."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, help_text

top_level = typer.Typer()


@top_level.command(
    help=help_text(
        "准备好浏览器扩展，并说明怎样加载。", "Get the browser extension ready, and say how to load it."
    )
)
def extension(
    context: typer.Context,
    firefox: Annotated[
        bool, typer.Option("--firefox", help=help_text("给 Firefox 用的版本。", "The one for Firefox."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import extension_commands

    extension_commands.run(context.obj, "firefox" if firefox else "chromium", as_json)
