"""The commands and flags for recall."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

memory = group("搜索你的记录、画像和对话。", "Search your history, profile and chats.")


@memory.command(help=help_text("找出含有全部这些词的记录。", "Find what holds all of these words."))
def search(
    context: typer.Context,
    text: list[str],
    limit: Annotated[int, typer.Option(min=1, max=100)] = 10,
    any_word: Annotated[
        bool,
        typer.Option(
            "--any-word",
            help=help_text(
                "用一整句话来找，含有其中的关键词即可。", "Take a whole sentence, and match any telling word."
            ),
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.search, " ".join(text), limit, any_word)
