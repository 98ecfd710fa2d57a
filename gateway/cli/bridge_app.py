"""`bridge`. Its commands and flags are made from the skills, so they are parsed there.

The usual ways to spell it never get here: `openbiliclaw.__main__` takes them straight to the same function.
"""

import typer

from gateway.cli.declaring import help_text

top_level = typer.Typer()


@top_level.command(
    help=help_text("给其他智能体用的命令，输出 JSON。", "Commands for other agents, which answer in JSON."),
    add_help_option=False,
    context_settings={
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    },
)
def bridge(context: typer.Context) -> None:
    from gateway.cli import bridge_commands

    raise typer.Exit(bridge_commands.main(context.obj, context.args))
