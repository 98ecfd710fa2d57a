"""The commands and flags for the running daemon's actors."""

import typer

from gateway.cli.declaring import AsJson, group, help_text

actors = group("查看或重启后台服务的各个组件。", "See or restart the parts of the running daemon.")


@actors.command("list", help=help_text("列出各组件的状态。", "List the actors, and how each stands."))
def list_actors(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import console_commands, session

    console_commands.need_daemon(context.obj, as_json)
    session.run(context.obj, as_json, console_commands.listing)


@actors.command(help=help_text("按名称重启一个组件。", "Restart one actor, by its name."))
def restart(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import console_commands, session

    console_commands.need_daemon(context.obj, as_json)
    session.run(context.obj, as_json, console_commands.restart, name)
