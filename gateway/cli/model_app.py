"""The commands and flags for models, what they cost, and the settings."""

from datetime import datetime
from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

models = group("管理语言模型（可选）。", "Set up language models, which are optional.")
config = group("查看或修改设置。", "See or change the settings.")
# Its commands join the top level.
top_level = typer.Typer()

Provider = Annotated[
    str | None,
    typer.Option(
        help="deepseek, moonshot, openai, anthropic, gemini, openrouter, ollama, llama.cpp. "
        + help_text("其他兼容服务用 openai。", "Any other compatible server is openai.")
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(help=help_text("不填则用服务商的默认地址。", "The provider's usual address unless set.")),
]
Day = Annotated[
    datetime | None,
    typer.Option(
        formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help_text("用于 report。", "For a report.")
    ),
]


@top_level.command(help=help_text("按天和用途查看模型用量和费用。", "Show tokens and cost, by day and job."))
def usage(
    context: typer.Context, days: Annotated[int, typer.Option(min=1, max=3650)] = 7, as_json: AsJson = False
) -> None:
    from gateway.cli import session, usage_commands

    session.run(context.obj, as_json, usage_commands.usage, days)


@top_level.command(
    help=help_text(
        "列出最近的模型调用，或按编号查看发送的原文。traces report 汇总助手的运行情况。",
        "List calls to models, or show one exactly as sent. `traces report` sums up the agent's runs.",
    )
)
def traces(
    context: typer.Context,
    which: Annotated[str | None, typer.Argument(metavar="[NUMBER|report]")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 20,
    since: Day = None,
    until: Day = None,
    against_since: Day = None,
    against_until: Day = None,
    strict: Annotated[
        bool,
        typer.Option(
            "--strict", help=help_text("WARN 和 N/A 也算失败。", "A report fails on WARN and N/A too.")
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, usage_commands

    given = {"since": since, "until": until, "against_since": against_since, "against_until": against_until}
    days = {name: day.date().isoformat() for name, day in given.items() if day}
    if any(
        first and last and first > last for first, last in ((since, until), (against_since, against_until))
    ):
        raise typer.BadParameter(help_text("起始日期晚于结束日期。", "The first day is after the last."))
    if which == "report":
        session.run(context.obj, as_json, usage_commands.report, days, strict)
    elif days or strict:
        raise typer.BadParameter(
            help_text(
                "日期和 --strict 只用于 traces report。", "Dates and --strict are only for `traces report`."
            )
        )
    elif which is None:
        session.run(context.obj, as_json, usage_commands.latest_calls, limit)
    elif which.isdecimal() and len(which) < 20:
        session.run(context.obj, as_json, usage_commands.one_call, int(which))
    else:
        raise typer.BadParameter(
            help_text("请给出调用的编号，或 report。", "Give a call's number, or `report`.")
        )


@models.command(
    "list", help=help_text("按使用顺序列出模型。", "List your models, in the order that they are tried.")
)
def list_models(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import model_commands, session

    session.run(context.obj, as_json, model_commands.listing)


@models.command("add", help=help_text("添加一个模型，并询问它的密钥。", "Add a model, and ask for its key."))
def add_model(
    context: typer.Context,
    name: str,
    model: Annotated[
        str, typer.Option(help=help_text("服务商给模型起的名字。", "The provider's name for it."))
    ],
    provider: Provider = None,
    base_url: BaseUrl = None,
    context_tokens: int | None = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import model_commands, session

    chosen = {"provider": provider, "model": model, "base_url": base_url, "context_tokens": context_tokens}
    session.run(context.obj, as_json, model_commands.add, name, chosen, model_commands.ask_key())


@models.command("set", help=help_text("修改一个模型。", "Change a model."))
def set_model(
    context: typer.Context,
    name: str,
    model: str | None = None,
    provider: Provider = None,
    base_url: BaseUrl = None,
    context_tokens: int | None = None,
    key: Annotated[
        bool, typer.Option("--key", help=help_text("询问新的密钥。", "Ask for a new key."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import model_commands, session

    chosen = {"provider": provider, "model": model, "base_url": base_url, "context_tokens": context_tokens}
    typed = model_commands.ask_key() if key else None
    session.run(context.obj, as_json, model_commands.change, name, chosen, typed)


@models.command("order", help=help_text("只用这些模型，并按这个顺序。", "Use these models, in this order."))
def order_models(context: typer.Context, names: list[str], as_json: AsJson = False) -> None:
    from gateway.cli import model_commands, session

    session.run(context.obj, as_json, model_commands.order, names)


@models.command("test", help=help_text("实际调用一次，看它能不能用。", "Make one real call to a model."))
def try_model(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import model_commands, session

    session.run(context.obj, as_json, model_commands.try_out, name)


@models.command(
    "offered", help=help_text("列出它的服务商提供的模型。", "List what a model's provider offers.")
)
def offered_models(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import model_commands, session

    session.run(context.obj, as_json, model_commands.on_offer, name)


@models.command("remove", help=help_text("删除一个模型和它的密钥。", "Remove a model and its key."))
def remove_model(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import model_commands, session

    session.run(context.obj, as_json, model_commands.remove, name)


@config.command(
    "show", help=help_text("显示正在使用的设置，不含密钥。", "Show the settings in use, without keys.")
)
def show_config(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import model_commands, session

    session.run(context.obj, as_json, model_commands.show_config)


@config.command(
    "set",
    help=help_text(
        "修改一项设置，如 llm.daily_tokens 100000。", "Change one, as in: llm.daily_tokens 100000"
    ),
)
def set_config(
    context: typer.Context,
    key: str,
    value: Annotated[str | None, typer.Argument()] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import model_commands, session

    if key.endswith(".api_key") != (value is None):
        raise typer.BadParameter(
            help_text(
                "请给出一个值；只有 api_key 不写值，它会另外询问。",
                "Give a value, except for an api_key, which is asked for.",
            )
        )
    typed = model_commands.ask_key() if value is None else value
    session.run(context.obj, as_json, model_commands.set_config, key, typed)
