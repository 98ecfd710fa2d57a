"""The commands and flags for the profile and for forgetting."""

from typing import Annotated, Literal

import typer

from gateway.cli.declaring import AsJson, group, help_text

profile = group(
    "查看和修改画像。不带命令时显示画像。", "See and correct your profile. With no command, it is shown."
)
# Its commands join the top level.
top_level = typer.Typer()


@profile.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    refresh: Annotated[
        bool,
        typer.Option(
            "--refresh", help=help_text("先让模型重新想一遍。", "Have your model think again first.")
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand is None:
        from gateway.cli import profile_commands, session

        session.run(context.obj, as_json, profile_commands.show, refresh)


@profile.command(
    help=help_text("按编号查看作为证据的记录。", "Show the events that a claim cites, by number.")
)
def evidence(context: typer.Context, events: list[int], as_json: AsJson = False) -> None:
    from gateway.cli import profile_commands, session

    session.run(context.obj, as_json, profile_commands.evidence, events)


@profile.command(
    help=help_text(
        "修改画像，如：profile edit dislikes add 剧透", "Edit it, as in: profile edit dislikes add spoilers"
    )
)
def edit(
    context: typer.Context,
    target: str,
    op: Literal["add", "remove", "set", "reset"],
    value: Annotated[str, typer.Argument()] = "",
    parent: Annotated[str, typer.Option(help=help_text("所属的领域。", "The field that it is under."))] = "",
    weight: Annotated[float | None, typer.Option(min=0, max=1)] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import profile_commands, session

    request = {"target": target, "op": op, "value": value, "parent": parent, "weight": weight}
    session.run(context.obj, as_json, profile_commands.edit, request)


@profile.command(help=help_text("按编号确认或否定一条判断。", "Confirm or reject a claim, by its number."))
def verdict(
    context: typer.Context, claim: int, answer: Literal["confirm", "reject"], as_json: AsJson = False
) -> None:
    from gateway.cli import profile_commands, session

    session.run(context.obj, as_json, profile_commands.verdict, claim, answer == "confirm")


@profile.command(help=help_text("回答一个猜测。", "Answer a guess."))
def guess(
    context: typer.Context, name: str, answer: Literal["confirm", "reject", "defer"], as_json: AsJson = False
) -> None:
    from gateway.cli import profile_commands, session

    session.run(context.obj, as_json, profile_commands.answer_guess, name, answer)


@profile.command(help=help_text("列出最近的改动和原因。", "List what has changed lately, and why."))
def changes(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import profile_commands, session

    session.run(context.obj, as_json, profile_commands.changes)


@profile.command(help=help_text("按编号撤销一次改动。", "Undo a change, by its number."))
def undo(context: typer.Context, change: int, as_json: AsJson = False) -> None:
    from gateway.cli import profile_commands, session

    session.run(context.obj, as_json, profile_commands.undo, change)


@top_level.command(
    help=help_text("删除记录和由它得出的一切。", "Delete events, and all that rested on them.")
)
def forget(
    context: typer.Context,
    matching: Annotated[
        str, typer.Option(help=help_text("含有这段文字的。", "Those that hold this text."))
    ] = "",
    event: Annotated[
        list[int] | None,
        typer.Option(help=help_text("记录的编号，可重复。", "An event's number; repeatable.")),
    ] = None,
    since: Annotated[
        str, typer.Option(help=help_text("从这一天起，如 2026-01-31。", "From this day, as 2026-01-31."))
    ] = "",
    until: Annotated[
        str, typer.Option(help=help_text("到这一天为止。", "Up to and including this day."))
    ] = "",
    source: Annotated[
        str, typer.Option(help=help_text("来自这个来源或平台的。", "From this source or platform."))
    ] = "",
    yes: Annotated[
        bool,
        typer.Option("--yes", help=help_text("真的删除，而不只是预览。", "Delete, and do not only preview.")),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import profile_commands, session

    selection = {
        "matching": matching,
        "events": event or [],
        "since": since,
        "until": until,
        "source": source,
    }
    session.run(context.obj, as_json, profile_commands.forget, selection, yes)


@top_level.command(help=help_text("暂停或恢复学习。", "Pause or resume learning."))
def learning(context: typer.Context, switch: Literal["pause", "resume"], as_json: AsJson = False) -> None:
    from gateway.cli import profile_commands, session

    session.run(context.obj, as_json, profile_commands.set_learning, switch == "resume")
