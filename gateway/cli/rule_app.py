"""The commands and flags for hard rules."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

rules = group(
    "屏蔽词、作者或主题，限制时长和新旧。", "Block words, creators or topics; limit length and age."
)


@rules.command("add", help=help_text("添加一条规则。", "Add one rule."))
def add_rule(
    context: typer.Context,
    block_word: str | None = None,
    block_creator: str | None = None,
    block_topic: str | None = None,
    max_minutes: int | None = None,
    min_minutes: int | None = None,
    max_age_days: int | None = None,
    source: Annotated[
        str, typer.Option(help=help_text("只针对这个来源或平台。", "Only this source or platform."))
    ] = "",
    days: Annotated[
        int, typer.Option(min=0, max=3650, help=help_text("只屏蔽这么多天。", "Mute for this many days."))
    ] = 0,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import rule_commands, session

    flags = {
        "word": block_word,
        "creator": block_creator,
        "topic": block_topic,
        "max_minutes": max_minutes,
        "min_minutes": min_minutes,
        "max_age_days": max_age_days,
    }
    given = [(kind, str(value)) for kind, value in flags.items() if value is not None]
    if len(given) != 1:
        raise typer.BadParameter(
            help_text(
                "请只给出一个 --block、--max 或 --min 选项。",
                "Give exactly one --block, --max or --min flag.",
            )
        )
    session.run(context.obj, as_json, rule_commands.add, *given[0], source, days)


@rules.command("list", help=help_text("列出规则。", "List the rules."))
def list_rules(
    context: typer.Context,
    hidden: Annotated[
        bool, typer.Option("--hidden", help=help_text("连同拦下的内容。", "With what each has hidden."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import rule_commands, session

    session.run(context.obj, as_json, rule_commands.listing, hidden)


@rules.command("remove", help=help_text("按编号删除规则。", "Remove a rule, by its number."))
def remove_rule(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import rule_commands, session

    session.run(context.obj, as_json, rule_commands.remove, number)
