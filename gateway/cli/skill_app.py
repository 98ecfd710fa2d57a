"""The commands and flags for skills."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

skills = group("查看、新建和启用技能。", "See, make and enable skills.")


@skills.command("list", help=help_text("列出技能和它们的状态。", "List the skills, and how each is doing."))
def list_skills(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, skill_commands

    session.run(context.obj, as_json, skill_commands.listing)


@skills.command("new", help=help_text("用模板新建一个技能。", "Make a skill from a template."))
def new_skill(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, skill_commands

    session.run(context.obj, as_json, skill_commands.new, name)


@skills.command(
    "enable",
    help=help_text(
        "启用技能，或重新载入它。第三方技能以你的权限运行。",
        "Enable a skill, or load it afresh. A third party's runs with your rights.",
    ),
)
def enable_skill(
    context: typer.Context,
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help=help_text("不再询问。", "Do not ask first."))] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import skill_commands

    skill_commands.enable(context.obj, name, is_sure=yes, as_json=as_json)


@skills.command("disable", help=help_text("停用技能。", "Disable a skill."))
def disable_skill(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, skill_commands

    session.run(context.obj, as_json, skill_commands.switch, name, False)
