"""The `backup` and `restore` commands and their flags."""

from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, help_text

top_level = typer.Typer()


@top_level.command(
    help=help_text(
        "把数据库、设置和你的文件备份成一个文件。运行中也可以。",
        "Back up the database, settings and your files as one file, even while running.",
    )
)
def backup(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            show_default=False,
            help=help_text(
                "文件或文件夹。默认放在当前文件夹。", "A file or a folder; this folder unless given."
            ),
        ),
    ] = Path(),
    with_secrets: Annotated[
        bool, typer.Option("--with-secrets", help=help_text("包括登录和密钥。", "Include logins and keys."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import backup_commands, session

    session.run(context.obj, as_json, backup_commands.backup, file, with_secrets)


@top_level.command(
    help=help_text("恢复到一份备份，被替换的内容会保留。", "Go back to a backup, keeping what it replaces.")
)
def restore(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    from gateway.cli import backup_commands

    backup_commands.restore(context.obj, file, as_json)
