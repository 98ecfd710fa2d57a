"""The command line and its everyday commands. The work is in the modules that each imports."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gateway.cli import (
    access_app,
    archive_app,
    autostart_app,
    backup_app,
    bridge_app,
    channel_app,
    chat_app,
    completion_app,
    console_app,
    extension_app,
    history_app,
    keyword_app,
    lesson_app,
    mcp_app,
    memory_app,
    model_app,
    profile_app,
    report_app,
    rule_app,
    saved_app,
    skill_app,
    social_app,
    source_app,
    video_app,
    write_app,
)
from gateway.cli.declaring import AsJson, group, help_text
from gateway.cli.process import prepare_process

app = group(
    "在你电脑上运行的内容朋友。不带命令时直接启动。",
    "A content friend that runs on your computer. With no command, it starts.",
)
interests = group(
    "查看或删除兴趣。用 init --interest 添加。", "See or remove interests. Add them with init --interest."
)
app.add_typer(chat_app.top_level)
app.add_typer(extension_app.top_level)
app.add_typer(history_app.top_level)
app.add_typer(model_app.top_level)
app.add_typer(model_app.models, name="models")
app.add_typer(model_app.config, name="config")
app.add_typer(profile_app.profile, name="profile")
app.add_typer(profile_app.top_level)
app.add_typer(rule_app.rules, name="rules")
app.add_typer(saved_app.saved, name="saved")
app.add_typer(memory_app.memory, name="memory")
app.add_typer(write_app.writes, name="writes")
app.add_typer(social_app.social, name="social")
app.add_typer(video_app.video, name="video")
app.add_typer(archive_app.top_level)
app.add_typer(archive_app.archives, name="archives")
app.add_typer(report_app.top_level)
app.add_typer(backup_app.top_level)
app.add_typer(bridge_app.top_level)
app.add_typer(mcp_app.top_level)
app.add_typer(completion_app.top_level)
app.add_typer(lesson_app.lessons, name="lessons")
app.add_typer(skill_app.skills, name="skills")
app.add_typer(source_app.sources, name="sources")
app.add_typer(channel_app.channels, name="channels")
app.add_typer(keyword_app.keywords, name="keywords")
app.add_typer(access_app.access, name="access")
app.add_typer(autostart_app.autostart, name="autostart")
app.add_typer(console_app.actors, name="actors")
app.add_typer(interests, name="interests")

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help=help_text("默认 8420。", "8420 unless set."))
]
NoBrowser = Annotated[
    bool, typer.Option("--no-browser", help=help_text("不打开浏览器。", "Do not open a browser."))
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
    host: Annotated[
        str | None,
        typer.Option(help=help_text("本机以外的地址需要密码。", "Beyond loopback, it needs a password.")),
    ] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    from gateway.cli import serving

    serving.serve(context.obj, host, port, open_browser=not no_browser)


@app.command(help=help_text("停止正在运行的后台服务。", "Stop the running daemon."))
def stop(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import stopping

    stopping.stop(context.obj, as_json)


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
    "import",
    help=help_text(
        "导入书签、浏览器历史、Takeout、Reddit、X、Pocket、链接清单、OPML 或本程序的导出文件。",
        "Import bookmarks, browser history, Takeout, Reddit, X, Pocket, links, OPML or our own export.",
    ),
)
def import_files(context: typer.Context, files: list[Path], as_json: AsJson = False) -> None:
    from gateway.cli import data, session

    session.run(context.obj, as_json, data.import_files, files)


@app.command(help=help_text("把你的全部数据以 JSON Lines 输出。", "Print everything you own, as JSON Lines."))
def export(
    context: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=help_text(
                "写入文件。在 PowerShell 里请用它代替 >。", "Write a file. Use it instead of > in PowerShell."
            ),
        ),
    ] = None,
) -> None:
    from gateway.cli import data, session

    session.run(context.obj, False, data.export, output)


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
    minutes: Annotated[
        int,
        typer.Option(min=0, max=600, help=help_text("每条不超过这么多分钟。", "Nothing longer than this.")),
    ] = 0,
    light: Annotated[
        bool, typer.Option("--light", help=help_text("只要轻松的。", "Only what takes no effort."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import cards, session

    session.run(context.obj, as_json, cards.recommend, limit, refresh, minutes, light)


@app.command(help=help_text("今天的精选、惊喜和专题。", "Today's picks, delights and collections."))
def today(
    context: typer.Context,
    now: Annotated[
        bool,
        typer.Option("--now", help=help_text("不等到点，现在就选。", "Pick now, before the usual time.")),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session
    from gateway.cli import today as delivered

    session.run(context.obj, as_json, delivered.today, now)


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
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=help_text("写一份可以公开的报告。", "Write a report that is safe to publish."),
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import doctor as checking

    checking.doctor(context.obj, live=live, report=report, as_json=as_json)


@interests.command("list", help=help_text("列出兴趣和权重。", "List interests and their weights."))
def list_interests(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, set_up

    session.run(context.obj, as_json, set_up.list_interests)


@interests.command("remove", help=help_text("删除一个你填写过的兴趣。", "Remove an interest that you typed."))
def remove_interest(context: typer.Context, text: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, set_up

    session.run(context.obj, as_json, set_up.remove_interest, text)


def main() -> None:
    prepare_process()
    completion_app.listen_for_tab()
    # On Windows typer would put file names and variables into any text that has a *, a ? or a %.
    app(prog_name="openbiliclaw", windows_expand_args="import" in sys.argv)
