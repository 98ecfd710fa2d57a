"""The `chat` command and its flags."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, help_text

top_level = typer.Typer()


@top_level.command(
    help=help_text(
        "聊聊你想看什么。不给消息时持续对话。",
        "Talk about what you want. With no message, it keeps listening.",
    )
)
def chat(
    context: typer.Context,
    message: Annotated[
        str | None, typer.Argument(help=help_text("只说这一句。", "Say only this, then exit."))
    ] = None,
    as_json: AsJson = False,
) -> None:
    if message is None and as_json:
        raise typer.BadParameter(help_text("--json 需要一条消息。", "--json needs a message."))
    from gateway.cli import chat_exchange, chat_loop, session

    if message is None:
        chat_loop.converse(context.obj)
    else:
        session.run(context.obj, as_json, chat_exchange.once, message, not as_json)
