"""The commands and flags for archives."""

from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

top_level = typer.Typer()
archives = group("查看和处理存档任务。", "See and settle archive tasks.")

Limit = Annotated[int, typer.Option(min=1, max=200)]
Offset = Annotated[int, typer.Option(min=0)]


@top_level.command(
    help=help_text("立即存档一个网址、域名或分享文字。", "Archive a link, a domain or share text now.")
)
def archive(context: typer.Context, url: list[str], as_json: AsJson = False) -> None:
    from gateway.cli import archive_commands, session

    # Share text that was pasted without quotes comes in pieces.
    session.run(context.obj, as_json, archive_commands.add, " ".join(url))


@archives.command(
    "list", help=help_text("最近的存档；给出文字则搜索。", "The latest, or those that hold some words.")
)
def list_archives(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument()] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import archive_commands, session

    session.run(context.obj, as_json, archive_commands.listing, "", " ".join(words or ()), limit, offset)


@archives.command(help=help_text("等你补正文的链接。", "The links that wait for you to paste their text."))
def awaiting(context: typer.Context, limit: Limit = 20, offset: Offset = 0, as_json: AsJson = False) -> None:
    from gateway.cli import archive_commands, session

    session.run(context.obj, as_json, archive_commands.listing, "awaiting_manual_input", "", limit, offset)


@archives.command(help=help_text("一个任务的状态。", "How one task stands."))
def status(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import archive_commands, session

    session.run(context.obj, as_json, archive_commands.status, number)


@archives.command(help=help_text("打印存下的正文。", "Print the text that was kept."))
def read(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import archive_commands, session

    session.run(context.obj, as_json, archive_commands.read, number)


@archives.command(help=help_text("现在再试一次。", "Try one again now."))
def retry(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import archive_commands, session

    session.run(context.obj, as_json, archive_commands.retry, number)


@archives.command(
    help=help_text("从文件或标准输入补上正文。", "Supply the text, from a file or standard input.")
)
def paste(
    context: typer.Context,
    number: int,
    file: Annotated[Path | None, typer.Argument()] = None,
    title: str = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import archive_commands

    archive_commands.paste(context.obj, as_json, number, file, title)


@archives.command(help=help_text("删除一个存档和它的文件。", "Remove one, with its files."))
def remove(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import archive_commands, session

    session.run(context.obj, as_json, archive_commands.remove, number)
