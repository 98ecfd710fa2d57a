"""Every command and flag. The work is in the modules that each imports."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gateway.cli import profile_app
from gateway.cli.declaring import AsJson, group, help_text

app = group(
    "在你电脑上运行的内容朋友。不带命令时直接启动。",
    "A content friend that runs on your computer. With no command, it starts.",
)
sources = group("管理内容来源。", "Choose where to look.")
interests = group(
    "查看或删除兴趣。用 init --interest 添加。", "See or remove interests. Add them with init --interest."
)
rules = group(
    "屏蔽词、作者或主题，限制时长和新旧。", "Block words, creators or topics; limit length and age."
)
models = group("管理语言模型（可选）。", "Set up language models, which are optional.")
config = group("查看或修改设置。", "See or change the settings.")
app.add_typer(models, name="models")
app.add_typer(config, name="config")
app.add_typer(profile_app.profile, name="profile")
app.add_typer(profile_app.top_level)
app.add_typer(rules, name="rules")
app.add_typer(sources, name="sources")
app.add_typer(interests, name="interests")

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help=help_text("默认 8420。", "8420 unless set."))
]
NoBrowser = Annotated[
    bool, typer.Option("--no-browser", help=help_text("不打开浏览器。", "Do not open a browser."))
]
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


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    home: Annotated[
        Path | None, typer.Option(help=help_text("数据文件夹。", "The folder that holds your data."))
    ] = None,
) -> None:
    context.obj = home
    if context.invoked_subcommand is None:
        serve(context)


@app.command(help=help_text("启动后台服务并打开页面。", "Run the daemon and open its page."))
def serve(
    context: typer.Context,
    host: Annotated[str | None, typer.Option(help=help_text("本机地址。", "A loopback address."))] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    from gateway.cli import serving

    serving.serve(context.obj, host, port, open_browser=not no_browser)


@app.command(
    help=help_text(
        "用示例内容离线试用，不碰你的数据。", "Try it offline on samples, leaving your data alone."
    )
)
def demo(port: Port = None, no_browser: NoBrowser = False) -> None:
    from gateway.cli import serving

    serving.demo(port, open_browser=not no_browser)


@app.command(help=help_text("引导设置。给出选项时不再提问。", "Guided set-up. With flags, it asks nothing."))
def init(
    context: typer.Context,
    interest: Annotated[
        list[str] | None, typer.Option(help=help_text("一个兴趣，可重复。", "An interest; repeatable."))
    ] = None,
    source: Annotated[
        list[str] | None, typer.Option(help=help_text("要打开的来源。", "A source to turn on."))
    ] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, set_up

    if interest or source or as_json:
        session.run(context.obj, as_json, set_up.from_flags, interest or [], source or [])
    else:
        set_up.guided(context.obj)


@app.command(
    "import", help=help_text("导入观看记录、书签或 OPML。", "Import a watch history, bookmarks or OPML.")
)
def import_files(context: typer.Context, files: list[Path], as_json: AsJson = False) -> None:
    from gateway.cli import data, session

    session.run(context.obj, as_json, data.import_files, files)


@app.command(help=help_text("把你的全部数据以 JSON Lines 输出。", "Print everything you own, as JSON Lines."))
def export(context: typer.Context) -> None:
    from gateway.cli import data, session

    session.run(context.obj, False, data.export)


@app.command(help=help_text("现在就去各个来源找内容。", "Look through your sources now."))
def discover(
    context: typer.Context,
    source: Annotated[str, typer.Option(help=help_text("只用这个来源。", "Only this source."))] = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import cards, session

    session.run(context.obj, as_json, cards.discover, source)


@app.command(help=help_text("给出一批新的推荐。", "Show a new batch of recommendations."))
def recommend(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=100)] = 10,
    refresh: Annotated[
        bool, typer.Option("--refresh", help=help_text("先去找新内容。", "Discover first."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import cards, session

    session.run(context.obj, as_json, cards.recommend, limit, refresh)


@app.command(help=help_text("按编号评价一条推荐。", "Say what you made of a recommendation, by its number."))
def feedback(
    context: typer.Context,
    number: int,
    verdict: Literal["like", "dislike", "dismiss", "retraction"],
    as_json: AsJson = False,
) -> None:
    from gateway.cli import cards, session

    session.run(context.obj, as_json, cards.feedback, number, verdict)


@app.command(
    help=help_text(
        "每十张卡片里有几张用来探索：0 最熟悉，5 最大胆。",
        "How many cards in ten explore: 0 is familiar, 5 adventurous.",
    )
)
def adventure(
    context: typer.Context,
    level: Annotated[int | None, typer.Argument(min=0, max=5)] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import cards, session

    session.run(context.obj, as_json, cards.adventure, level)


@app.command(
    help=help_text(
        "用排序器为文件里每个人的候选条目排序。", "Rank each person's candidates, from JSON Lines files."
    )
)
def rank(items: Path, users: Path) -> None:
    from gateway.cli import rank as ranking

    ranking.rank(items, users)


@app.command(
    help=help_text(
        "看看排序器能否预测你过去的喜好。", "See how well the ranker would have predicted your likes."
    )
)
def evaluate(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import evaluate as evaluating
    from gateway.cli import session

    session.run(context.obj, as_json, evaluating.evaluate)


@app.command(
    help=help_text("检查安装、数据、来源和模型。", "Check the set-up, your data, sources and models.")
)
def doctor(
    context: typer.Context,
    live: Annotated[
        bool,
        typer.Option("--live", help=help_text("实际访问每个已打开的来源。", "Try each source that is on.")),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import doctor as checking

    checking.doctor(context.obj, live=live, as_json=as_json)


@interests.command("list", help=help_text("列出兴趣和权重。", "List interests and their weights."))
def list_interests(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, set_up

    session.run(context.obj, as_json, set_up.list_interests)


@interests.command("remove", help=help_text("删除一个你填写过的兴趣。", "Remove an interest that you typed."))
def remove_interest(context: typer.Context, text: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, set_up

    session.run(context.obj, as_json, set_up.remove_interest, text)


@sources.command("list", help=help_text("列出来源及其状态。", "List sources and how they are."))
def list_sources(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.listing)


@sources.command(
    help=help_text("添加订阅源、网站或本地目录文件。", "Add a feed, a site or a local catalogue file.")
)
def add(
    context: typer.Context,
    url_or_file: str,
    platform: Annotated[
        str, typer.Option(help=help_text("目录里的 id 属于哪个平台。", "Whose ids a catalogue holds."))
    ] = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.add, url_or_file, platform)


@sources.command(help=help_text("按编号删除订阅源或目录。", "Remove a feed or catalogue, by its number."))
def remove(context: typer.Context, number: int, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.remove, number)


@sources.command(help=help_text("打开一个来源。", "Turn a source on."))
def enable(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.switch, name, True)


@sources.command(help=help_text("关闭一个来源。", "Turn a source off."))
def disable(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.switch, name, False)


@sources.command(
    help=help_text("扫码登录，并读取历史、收藏和关注。", "Log in by QR code, and read the account's lists.")
)
def login(
    context: typer.Context,
    name: str,
    cookie: Annotated[
        bool, typer.Option("--cookie", help=help_text("改为粘贴 Cookie。", "Paste a cookie instead."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, source_commands

    pasted = source_commands.ask_cookie() if cookie else None
    session.run(context.obj, as_json, source_commands.login, name, pasted)


@sources.command(help=help_text("退出登录并删除 Cookie。", "Log out, and delete the cookie."))
def logout(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.log_out, name)


@sources.command(help=help_text("现在读取账号的新记录。", "Read what is new in the account now."))
def sync(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, source_commands

    session.run(context.obj, as_json, source_commands.sync, name)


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


@app.command(help=help_text("按天和用途查看模型用量和费用。", "Show tokens and cost, by day and job."))
def usage(
    context: typer.Context, days: Annotated[int, typer.Option(min=1, max=3650)] = 7, as_json: AsJson = False
) -> None:
    from gateway.cli import session, usage_commands

    session.run(context.obj, as_json, usage_commands.usage, days)


@app.command(
    help=help_text(
        "列出最近的模型调用，或按编号查看发送的原文。", "List calls to models, or show one exactly as sent."
    )
)
def traces(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(min=0)] = None,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 20,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, usage_commands

    if number is None:
        session.run(context.obj, as_json, usage_commands.latest_calls, limit)
    else:
        session.run(context.obj, as_json, usage_commands.one_call, number)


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


def main() -> None:
    # Our arrays are small, and idle BLAS threads cost memory and CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # httpx loads its own command line, and so rich and pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(prog_name="openbiliclaw")
