"""The commands and flags for sources and their accounts."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

sources = group("管理内容来源。", "Choose where to look.")


@sources.command("list", help=help_text("列出来源及其状态。", "List sources and how they are."))
def list_sources(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.listing)


@sources.command(
    help=help_text("添加订阅源、网站或本地目录文件。", "Add a feed, a site or a local catalogue file.")
)
def add(
    context: typer.Context,
    url_or_file: str,
    platform: Annotated[
        str, typer.Option(help=help_text("目录里的 id 属于哪个平台。", "Whose ids a catalogue holds."))
    ] = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.add, url_or_file, platform)


@sources.command(help=help_text("按编号删除订阅源或目录。", "Remove a feed or catalogue, by its number."))
def remove(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.remove, number)


@sources.command(help=help_text("打开一个来源。", "Turn a source on."))
def enable(
    context: typer.Context,
    name: str,
    use_program: Annotated[
        bool | None,
        typer.Option(
            help=help_text("是否允许它运行你装的程序。", "Whether it may run your own program for the site.")
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.enable, name, use_program)


@sources.command(help=help_text("关闭一个来源。", "Turn a source off."))
def disable(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.switch, name, False)


@sources.command(
    help=help_text("连接账号，并读取历史、收藏和关注。", "Connect an account, and read its lists.")
)
def login(
    context: typer.Context,
    name: str,
    cookie: Annotated[
        bool,
        typer.Option("--cookie", help=help_text("不扫码，改为粘贴。", "Paste instead of scanning a code.")),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import source_commands

    source_commands.login(context.obj, name, would_paste=cookie, as_json=as_json)


@sources.command(
    help=help_text("断开账号，并删除保存的登录信息。", "Disconnect an account, and delete its login.")
)
def logout(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.log_out, name)


@sources.command(help=help_text("现在读取账号的新记录。", "Read what is new in the account now."))
def sync(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.sync, name)
