"""The commands and flags for lessons."""

from typing import Annotated, Literal

import typer

from gateway.cli.declaring import AsJson, group, help_text

lessons = group("什么管用、什么不管用。", "What worked, and what failed.")


@lessons.command(
    "list", help=help_text("列出经验，或查找相关的。", "List the lessons, or find those that fit.")
)
def list_lessons(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(help=help_text("要查找的词。", "What to look for."))
    ] = None,
    retired: Annotated[
        bool, typer.Option("--retired", help=help_text("连同不再适用的。", "With those that no longer hold."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import lesson_commands, session

    session.run(context.obj, as_json, lesson_commands.listing, " ".join(words or ()), retired)


@lessons.command("teach", help=help_text("教一条经验。", "Leave a lesson."))
def teach(
    context: typer.Context,
    text: str,
    about: Annotated[
        str,
        typer.Option(
            help=help_text("技能、工具、平台或 planner。", "A skill, a tool, a platform, or planner.")
        ),
    ] = "",
    kind: Literal["worked", "failed", "advice"] = "advice",
    impersonal: Annotated[
        bool,
        typer.Option(
            "--impersonal",
            help=help_text(
                "与你本人无关，可以分享给团队。", "It says nothing about you, so your team may have it."
            ),
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import lesson_commands, session

    session.run(context.obj, as_json, lesson_commands.teach, text, kind, about, not impersonal)


@lessons.command(
    "stale", help=help_text("按编号或 URI 停用一条经验。", "Retire a lesson, by its number or its URI.")
)
def report_stale(context: typer.Context, lesson: str, as_json: AsJson = False) -> None:
    from gateway.cli import lesson_commands, session

    session.run(context.obj, as_json, lesson_commands.report_stale, lesson)


@lessons.command("remove", help=help_text("按编号删除一条经验。", "Remove a lesson, by its number."))
def remove(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import lesson_commands, session

    session.run(context.obj, as_json, lesson_commands.remove, number)


@lessons.command("sharing", help=help_text("OpenViking 的连接情况。", "Whether OpenViking answers."))
def sharing(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import lesson_commands, session

    session.run(context.obj, as_json, lesson_commands.sharing)
