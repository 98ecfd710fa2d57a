"""The commands and flags for reading a video."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

video = group("细读一个视频。", "Read a video in depth.")

Video = Annotated[
    str, typer.Argument(help=help_text("链接、分享文字或编号。", "A link, share text or an id."))
]
Part = Annotated[
    int,
    typer.Option(min=0, help=help_text("第几 P。默认按链接。", "Which part. By default, the link's own.")),
]
Cursor = Annotated[str, typer.Option(help=help_text("上一页给出的值。", "What the page before gave."))]
Since = Annotated[
    int, typer.Option("--from", min=0, help=help_text("从第几秒开始。", "From this second on."))
]


@video.command(
    help=help_text("值不值得看？带时间点的总结。", "Is it worth your time? A summary with timestamps.")
)
def worth(
    context: typer.Context,
    video: Video,
    part: Part = 0,
    by_rule: Annotated[
        bool, typer.Option("--by-rule", help=help_text("不用模型。", "Use no model."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, video_commands

    session.run(context.obj, as_json, video_commands.worth, video, part, by_rule)


@video.command(help=help_text("资料、分 P 和章节。", "Its details, parts and chapters."))
def show(context: typer.Context, video: Video, part: Part = 0, as_json: AsJson = False) -> None:
    from gateway.cli import session, video_commands

    session.run(context.obj, as_json, video_commands.show, video, part)


@video.command(
    help=help_text("带时间的字幕，可以续读。", "Its subtitles with their times, a page at a time.")
)
def subtitles(
    context: typer.Context,
    video: Video,
    part: Part = 0,
    track: Annotated[
        str, typer.Option(help=help_text("语言，如 zh 或 en。", "A language, such as zh or en."))
    ] = "",
    start: Annotated[
        int, typer.Option(min=1, help=help_text("从第几行续读。", "The line to resume at."))
    ] = 1,
    since: Since = 0,
    limit: Annotated[int, typer.Option(min=1, max=2000)] = 200,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, video_commands

    request = {"video": video, "part": part, "track": track, "start": start, "from_seconds": since}
    session.run(context.obj, as_json, video_commands.subtitles, request | {"limit": limit})


@video.command(help=help_text("一页评论。", "A page of its comments."))
def comments(
    context: typer.Context,
    video: Video,
    newest: Annotated[
        bool, typer.Option("--newest", help=help_text("最新的在前。", "Newest first."))
    ] = False,
    cursor: Cursor = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, video_commands

    session.run(context.obj, as_json, video_commands.comments, video, "newest" if newest else "hot", cursor)


@video.command(help=help_text("一条评论下的一页回复。", "A page of the replies to one comment."))
def replies(
    context: typer.Context,
    video: Video,
    comment: Annotated[str, typer.Argument(help=help_text("评论的编号。", "The comment's id."))],
    cursor: Cursor = "",
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, video_commands

    session.run(context.obj, as_json, video_commands.replies, video, comment, cursor)


@video.command(help=help_text("预览图采样及其时间。", "Samples of its preview pictures, with their times."))
def frames(
    context: typer.Context,
    video: Video,
    part: Part = 0,
    count: Annotated[int, typer.Option(min=1, max=100)] = 6,
    since: Since = 0,
    until: Annotated[
        int, typer.Option("--to", min=0, help=help_text("到第几秒。", "Up to this second."))
    ] = 0,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import session, video_commands

    request = {"video": video, "part": part, "count": count, "from_seconds": since, "to_seconds": until}
    session.run(context.obj, as_json, video_commands.frames, request)


@video.command(
    help=help_text("平台自己的首页推荐，不含广告。", "The platform's own home feed, without adverts.")
)
def home(
    context: typer.Context, page: Annotated[int, typer.Option(min=1)] = 1, as_json: AsJson = False
) -> None:
    from gateway.cli import session, video_commands

    session.run(context.obj, as_json, video_commands.home, page)
