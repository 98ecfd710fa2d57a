"""The commands and flags for recall, and for what is remembered on request."""

from typing import Annotated, Literal, TypeAlias

import typer

from gateway.cli.declaring import AsJson, group, help_text

memory = group(
    "搜索你的记录、画像、对话和存档，或者记下一件事。",
    "Search your history, profile, chats and archives, or remember something.",
)

_Time: TypeAlias = Annotated[
    Literal["current", "past", "all", "as_of"],
    typer.Option(
        help=help_text(
            "仍然成立的、已不成立的、全部，或 --as-of 那天成立的。",
            "What holds, what has ceased to, both, or what held on the day of --as-of.",
        )
    ),
]
_AsOf: TypeAlias = Annotated[
    str,
    typer.Option(metavar="DATE", help=help_text("那一天结束时成立的。", "What held at the end of that day.")),
]


@memory.command(help=help_text("按字词和含义搜索。", "Search by words and by meaning."))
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
    mode: Annotated[
        Literal["auto", "lexical", "hybrid"],
        typer.Option(
            help=help_text(
                "lexical 只看字词，hybrid 也看含义。", "lexical is words alone; hybrid adds meaning."
            )
        ),
    ] = "auto",
    time: _Time = "current",
    as_of: _AsOf = "",
    kind: Literal["any", "event", "note", "claim", "chat", "archive", "memory"] = "any",
    diverse: Annotated[
        bool,
        typer.Option("--diverse", help=help_text("少一些彼此相似的结果。", "Fewer hits that are alike.")),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import memory_commands, session

    how = {"limit": limit, "any_word": any_word, "mode": mode, "time": time, "as_of": as_of, "kind": kind}
    session.run(
        context.obj, as_json, memory_commands.search, how | {"text": " ".join(text), "diverse": diverse}
    )


@memory.command("open", help=help_text("查看一条结果的概要或全文。", "Show a hit's overview or full text."))
def open_one(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID")],
    full: Annotated[bool, typer.Option("--full", help=help_text("全文。", "All of its text."))] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.open_one, name, full)


@memory.command(help=help_text("列出与这些结果有关联的记录。", "List what is linked to some hits."))
def links(
    context: typer.Context,
    seeds: Annotated[list[str], typer.Argument(metavar="ID...")],
    depth: Annotated[int, typer.Option(min=0, max=2)] = 1,
    limit: Annotated[int, typer.Option(min=16, max=1000)] = 1000,
    time: _Time = "current",
    as_of: _AsOf = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import memory_commands, session

    request = {"seeds": seeds, "depth": depth, "limit": limit, "time": time, "as_of": as_of}
    session.run(context.obj, as_json, memory_commands.links, request)


@memory.command(help=help_text("索引覆盖了多少内容。", "How much of what is stored can be searched."))
def status(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.status)


@memory.command(help=help_text("让已有的内容可以按含义搜索。", "Make what is stored searchable by meaning."))
def prepare(
    context: typer.Context,
    server: Annotated[
        str,
        typer.Option(
            help=help_text(
                "同意把内容发送给这个向量服务。内置模型不需要。",
                "Agree to send it to this embedding server. The built-in model needs none.",
            )
        ),
    ] = "",
    stop: Annotated[
        bool, typer.Option("--stop", help=help_text("停止，并撤回同意。", "Stop, and withdraw any consent."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.prepare, not stop, server)


@memory.command(
    help=help_text(
        "最近的搜索找到了什么，哪些交给了模型。", "What searches found, and what a model was given."
    )
)
def log(
    context: typer.Context, limit: Annotated[int, typer.Option(min=1, max=50)] = 5, as_json: AsJson = False
) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.log, limit)


@memory.command("list", help=help_text("列出记下的事。", "List what is remembered."))
def listing(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.listing)


@memory.command(help=help_text("记下一件事。", "Remember something."))
def remember(
    context: typer.Context,
    text: list[str],
    agent: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help=help_text("这是别的助手写的，不是你的原话。", "An agent is writing this, not the user."),
        ),
    ] = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.remember, " ".join(text), agent)


@memory.command(help=help_text("彻底忘掉记下的一件事。", "Forget one remembered thing for good."))
def forget(context: typer.Context, number: str, as_json: AsJson = False) -> None:
    from gateway.cli import memory_commands, session

    session.run(context.obj, as_json, memory_commands.forget, number)
