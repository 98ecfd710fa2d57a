"""The commands and flags for what is sent in the user's name."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

writes = group(
    "以你的名义发出的内容：许可、回执和核对。", "What is sent in your name: permissions, receipts and checks."
)

RequestId = Annotated[
    str,
    typer.Option(
        "--request-id",
        help=help_text("用同一个编号重试不会发两次。", "Trying again with the same id never sends twice."),
    ),
]


@writes.command("list", help=help_text("列出发过的内容，最新的在前。", "List what was sent, newest first."))
def list_writes(
    context: typer.Context,
    unknown: Annotated[
        bool,
        typer.Option("--unknown", help=help_text("只列出结果未知的。", "Only those with no known outcome.")),
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 20,
    offset: Annotated[int, typer.Option(min=0)] = 0,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.listing, "unknown" if unknown else "", limit, offset)


@writes.command(help=help_text("查看每个账号允许做什么。", "See what each account is allowed to do."))
def permissions(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.permissions)


@writes.command(
    help=help_text("允许已连接的账号做这些操作。", "Allow these actions on the connected account.")
)
def allow(context: typer.Context, platform: str, actions: list[str], as_json: AsJson = False) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.permit, platform, actions, True)


@writes.command(help=help_text("不再允许这些操作。", "Stop allowing these actions."))
def deny(context: typer.Context, platform: str, actions: list[str], as_json: AsJson = False) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.permit, platform, actions, False)


@writes.command(
    help=help_text("到平台上核对一条结果未知的记录。", "Look on the platform for an unknown write.")
)
def check(context: typer.Context, write_id: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.check, write_id)


@writes.command(
    help=help_text(
        "确认一条结果未知的记录没有送达，之后可以重发。",
        "Declare that an unknown write did not arrive, so that it can be sent again.",
    )
)
def undelivered(context: typer.Context, write_id: str, as_json: AsJson = False) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.declare_undelivered, write_id)


@writes.command(help=help_text("在视频下发表评论或回复。", "Post a comment or a reply under a video."))
def comment(
    context: typer.Context,
    video: str,
    text: str,
    thread: Annotated[
        str,
        typer.Option(help=help_text("要回复的那一楼的评论编号。", "The id of the comment to reply under.")),
    ] = "",
    reply_to: Annotated[
        str, typer.Option(help=help_text("要回复的楼中楼的编号。", "The id of the reply there to answer."))
    ] = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.comment, request_id, video, text, thread, reply_to)


@writes.command(help=help_text("给一个 UID 发私信或视频链接。", "Send a message or a video's link to a UID."))
def message(
    context: typer.Context,
    uid: str,
    text: Annotated[str, typer.Argument()] = "",
    video: str = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, write_commands

    session.run(context.obj, as_json, write_commands.message, request_id, uid, text, video)
