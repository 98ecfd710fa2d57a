"""The commands and flags for the saved lists."""

from enum import StrEnum
from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

saved = group("收藏和稍后再看。", "Favourites and watch-later.")

Later = Annotated[
    bool,
    typer.Option("--later", help=help_text("稍后再看，而不是收藏。", "Watch-later instead of favourites.")),
]


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


@saved.command("list", help=help_text("列出保存的内容，最新的在前。", "List what is saved, newest first."))
def list_saved(
    context: typer.Context,
    later: Later = False,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 50,
    offset: Annotated[int, typer.Option(min=0)] = 0,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import saved_commands, session

    session.run(context.obj, as_json, saved_commands.listing, _kind(later), limit, offset)


@saved.command(
    "add",
    help=help_text("保存一个网址、分享文字或视频编号。", "Save an address, share text or a video's id."),
)
def add_saved(
    context: typer.Context,
    url: list[str],
    later: Later = False,
    title: str = "",
    note: str = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import saved_commands, session

    # Share text that was pasted without quotes comes in pieces.
    session.run(context.obj, as_json, saved_commands.add, _kind(later), " ".join(url), title, note)


@saved.command(
    "remove", help=help_text("按网址或 item_key 移除。", "Remove one, by its address or item_key.")
)
def remove_saved(context: typer.Context, item: str, later: Later = False, as_json: AsJson = False) -> None:
    from gateway.cli import saved_commands, session

    session.run(context.obj, as_json, saved_commands.remove, _kind(later), item)


@saved.command(
    "sync",
    help=help_text(
        "存进你在对应平台上的账号。不指定内容时，同步所有还没同步的。",
        "Save entries in your accounts on their platforms: those named, or all that are not synced yet.",
    ),
)
def sync_saved(
    context: typer.Context,
    items: Annotated[
        list[str] | None, typer.Argument(help=help_text("网址或 item_key。", "Addresses or item_keys."))
    ] = None,
    later: Later = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import saved_commands, session

    session.run(context.obj, as_json, saved_commands.sync, _kind(later), items or [])


@saved.command(
    "auto-sync",
    help=help_text("查看或开关“保存时自动同步”。", "Show or switch whether every new save is synced."),
)
def auto_sync(
    context: typer.Context, switch: Annotated[Switch | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    from gateway.cli import saved_commands, session

    enabled = None if switch is None else switch is Switch.ON
    session.run(context.obj, as_json, saved_commands.automatic, enabled)


def _kind(later: bool) -> str:
    return "watch_later" if later else "favorite"
