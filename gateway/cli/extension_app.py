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
    test: Annotated[
        str | None,
        typer.Option(
            metavar="SITE",
            help=help_text(
                "改为测试这个网站上的记录是否正常。", "Instead, test that capture works on this site."
            ),
        ),
    ] = None,
    url: Annotated[
        str,
        typer.Option(
            help=help_text("测试用的页面，默认是首页。", "The page to test on, if not its home page.")
        ),
    ] = "",
    as_json: AsJson = False,
) -> None:
    if test is not None:
        from gateway.cli import capture_test, session

        session.run(context.obj, as_json, capture_test.run, test, url)
    else:
        from gateway.cli import extension_commands

        extension_commands.run(context.obj, "firefox" if firefox else "chromium", as_json)
