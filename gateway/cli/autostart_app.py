"""The commands for starting at login."""

import typer

from gateway.cli.declaring import AsJson, group, help_text

autostart = group("登录电脑时自动启动。", "Start when you log in to this computer.")


@autostart.command("on", help=help_text("从下次登录起自动启动。", "Start it at each login, from the next."))
def turn_on(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import autostart_commands, session

    session.run(context.obj, as_json, autostart_commands.switch, True)


@autostart.command("off", help=help_text("不再自动启动。", "Stop starting it at login."))
def turn_off(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import autostart_commands, session

    session.run(context.obj, as_json, autostart_commands.switch, False)


@autostart.command("status", help=help_text("看看登录时会启动什么。", "See what starts at login."))
def show_status(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import autostart_commands, session

    session.run(context.obj, as_json, autostart_commands.status)
