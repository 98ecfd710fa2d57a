"""The commands and flags for the optional social service."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text
from gateway.cli.write_app import RequestId

social = group(
    "通过你自己提供的服务读写动态、翻唱歌曲（可选）。",
    "A feed and cover songs, through an optional service that you supply.",
)


class Part(StrEnum):
    FEED = "feed"
    COVER = "cover"


Address = Annotated[
    str | None, typer.Argument(help=help_text("如 http://127.0.0.1:9000", "Such as http://127.0.0.1:9000"))
]
AskKey = Annotated[bool, typer.Option("--key", help=help_text("询问密钥。", "Ask for a key."))]
AllowRemote = Annotated[
    bool | None,
    typer.Option(
        "--allow-remote/--local-only",
        help=help_text("允许内网以外的 https 地址。", "Allow an https address outside your own network."),
    ),
]
JobPath = Annotated[str | None, typer.Option(help=help_text("其中要有 {jobId}。", "With {jobId} in it."))]


@social.command(
    help=help_text("查看它是否可用，允许做什么。", "See whether it is available, and what is allowed.")
)
def status(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.status)


@social.command(
    help=help_text("设置或修改动态服务，并启用它。", "Set up or change the feed, and turn it on.")
)
def setup_feed(
    context: typer.Context,
    address: Address = None,
    account_id: str | None = None,
    read_path: str | None = None,
    publish_path: str | None = None,
    react_path: str | None = None,
    probe_path: str | None = None,
    allow_remote: AllowRemote = None,
    key: AskKey = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import model_commands, session, social_commands

    chosen = {
        "base_url": address,
        "account_id": account_id,
        "read_path": read_path,
        "publish_path": publish_path,
        "react_path": react_path,
        "probe_path": probe_path,
        "allow_remote": allow_remote,
    }
    typed = model_commands.ask_key() if key else None
    session.run(context.obj, as_json, social_commands.set_up, "feed", chosen, typed)


@social.command(
    help=help_text("设置或修改翻唱服务，并启用它。", "Set up or change cover songs, and turn them on.")
)
def setup_cover(
    context: typer.Context,
    address: Address = None,
    model: str | None = None,
    target_voice: str | None = None,
    submit_path: str | None = None,
    poll_path: JobPath = None,
    cancel_path: JobPath = None,
    probe_path: str | None = None,
    download_origin: Annotated[
        list[str] | None,
        typer.Option(
            help=help_text("还可以从哪里下载音频，可重复。", "Where else audio may come from. Repeatable.")
        ),
    ] = None,
    allow_remote: AllowRemote = None,
    key: AskKey = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import model_commands, session, social_commands

    chosen = {
        "base_url": address,
        "model": model,
        "target_voice": target_voice,
        "submit_path": submit_path,
        "poll_path": poll_path,
        "cancel_path": cancel_path,
        "probe_path": probe_path,
        # An empty one clears the list.
        "download_origins": [*filter(None, download_origin)] if download_origin else None,
        "allow_remote": allow_remote,
    }
    typed = model_commands.ask_key() if key else None
    session.run(context.obj, as_json, social_commands.set_up, "cover", chosen, typed)


@social.command(help=help_text("停用它，保留设置。", "Turn one off, and keep its settings."))
def off(context: typer.Context, part: Part, as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.turn_off, part.value)


@social.command("test", help=help_text("询问服务是否就绪。", "Ask the service whether it is ready."))
def try_out(context: typer.Context, part: Part, as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.probe, part.value)


@social.command(help=help_text("读一页动态。", "Read a page of the feed."))
def feed(
    context: typer.Context,
    cursor: str = "",
    limit: Annotated[int, typer.Option(min=1, max=20)] = 10,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.feed, cursor, limit)


@social.command(help=help_text("发布一条动态。", "Publish a post."))
def publish(context: typer.Context, text: str, request_id: RequestId = "", as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.publish, request_id, text)


@social.command(help=help_text("给一条动态点赞。", "Like a post."))
def like(context: typer.Context, post_id: str, request_id: RequestId = "", as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.react, request_id, post_id, "like", "")


@social.command(help=help_text("取消点赞。", "Take a like back."))
def unlike(context: typer.Context, post_id: str, request_id: RequestId = "", as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.react, request_id, post_id, "unlike", "")


@social.command(help=help_text("评论一条动态。", "Comment on a post."))
def comment(
    context: typer.Context, post_id: str, text: str, request_id: RequestId = "", as_json: AsJson = False
) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.react, request_id, post_id, "comment", text)


@social.command(help=help_text("存入一段音频，暂不发送。", "Store an audio file, and send nothing yet."))
def add(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.add, file)


@social.command(
    help=help_text("提交一个文件或已存的音频去翻唱。", "Submit a file, or stored audio, for a cover.")
)
def cover(
    context: typer.Context, file_or_id: str, request_id: RequestId = "", as_json: AsJson = False
) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.submit, request_id, file_or_id)


@social.command(
    help=help_text("查询一个任务，完成了就取回音频。", "Ask about a job, and fetch its audio if it is done.")
)
def poll(context: typer.Context, job: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.poll, job)


@social.command(help=help_text("请服务取消一个任务。", "Have the service cancel a job."))
def cancel(context: typer.Context, job: str, request_id: RequestId = "", as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.cancel, request_id, job)


@social.command(help=help_text("列出任务和已存的音频。", "List the jobs and the stored audio."))
def jobs(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.jobs)


@social.command(
    help=help_text(
        "从本机删除任务或音频，不会通知服务。", "Delete jobs or audio here. The service is not told."
    )
)
def remove(context: typer.Context, ids: list[str], as_json: AsJson = False) -> None:
    from gateway.cli import session, social_commands

    session.run(context.obj, as_json, social_commands.remove, ids)
