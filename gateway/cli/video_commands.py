"""The `video` commands."""

from collections.abc import Iterable, Sequence

from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome, harmless
from gateway.operations import table
from storage.wording import Text

_CHAPTERS = Text("章节", "Chapters")
_MORE = Text("加上 {flag} 接着看。", "Add {flag} to go on.")
_MINUTES = Text("{minutes} 分钟", "{minutes} min")
_COMMENT = Text(
    "{id}  {author}（{likes} 赞，{replies} 回复）", "{id}  {author} ({likes} likes, {replies} replies)"
)


async def worth(session: Session, video: str, part: int, by_rule: bool) -> Outcome:
    language = session.terminal.language
    result = await session.call_with_progress(
        table.WORTH_IT, video=video, part=part, by_rule=by_rule, language=language
    )
    lines = [
        *_heading(result["video"]),
        *_under(result["verdict_label"], result["reasons"]),
        *(["", result["summary"]] if result["summary"] else []),
        *_under(Text("要点", "Key moments"), _linked(result["moments"])),
        *_under(_CHAPTERS, _linked(result["chapters"])),
        *_under(
            Text("热门评论", "Top comments"), [f"{c['author']}: {c['text']}" for c in result["comments"]]
        ),
        *_under(Text("依据", "It rests on"), result["rests_on"]),
        *_under(Text("没有看到的", "Not seen"), result["not_seen"]),
        "",
        result["method"],
    ]
    return _outcome(session, result, lines)


async def show(session: Session, video: str, part: int) -> Outcome:
    result = await session.call(table.VIDEO, video=video, part=part)
    parts = [f"{one['number']:>3}. {one['title']}" for one in result["parts"]]
    lines = [
        *_heading(result["video"]),
        *(["", result["video"]["description"]] if result["video"]["description"] else []),
        *_under(Text("分 P", "Parts"), parts if len(parts) > 1 else []),
        *_under(_CHAPTERS, _linked(result["chapters"])),
    ]
    return _covered(session, result, lines)


async def subtitles(session: Session, request: Json) -> Outcome:
    result = await session.call(table.SUBTITLES, **request)
    lines = [f"{one['clock']:>7}  {one['text']}" for one in result["lines"]]
    return _covered(session, result, lines, result["next_start"] and f"--start {result['next_start']}")


async def comments(session: Session, video: str, order: str, cursor: str) -> Outcome:
    return _comments(
        session, await session.call(table.VIDEO_COMMENTS, video=video, order=order, cursor=cursor)
    )


async def replies(session: Session, video: str, thread: str, cursor: str) -> Outcome:
    return _comments(
        session, await session.call(table.VIDEO_REPLIES, video=video, thread=thread, cursor=cursor)
    )


async def frames(session: Session, request: Json) -> Outcome:
    result = await session.call(table.STORYBOARD, **request)
    lines = ["{clock:>7}  {sheet_url}  {width}x{height}+{left}+{top}".format_map(f) for f in result["frames"]]
    return _covered(session, result, lines)


async def home(session: Session, page: int) -> Outcome:
    result = await session.call(table.HOME_FEED, page=page)
    lines = [line for one in result["items"] for line in _heading(one)]
    return _covered(session, result, lines, f"--page {result['next_page']}")


def _comments(session: Session, result: Json) -> Outcome:
    lines = [line for one in result["items"] for line in (_COMMENT.fill(**one), f"  {one['text']}")]
    return _covered(session, result, lines, result["next_cursor"] and f"--cursor {result['next_cursor']}")


def _heading(video: Json) -> list[str | Text]:
    length = _MINUTES.fill(minutes=max(round(video["duration_seconds"] / 60), 1))
    return [video["title"], Text.verbatim("  {author} · {length} · {url}").fill(length=length, **video)]


def _linked(timed: Iterable[Json]) -> list[str]:
    return [f"{one['clock']}  {one['text']}\n    {one['url']}" for one in timed]


def _under(heading: str | Text, rows: Sequence[str]) -> list[str | Text]:
    return ["", heading, *(f"  {row}" for row in rows)] if rows else []


def _covered(
    session: Session, result: Json, lines: Sequence[str | Text], onward: str | None = None
) -> Outcome:
    ending: list[str | Text] = [result["covers"], *([_MORE.fill(flag=onward)] if onward else [])]
    return _outcome(session, result, [*lines, *([""] if lines else []), *ending])


def _outcome(session: Session, result: Json, lines: Sequence[str | Text]) -> Outcome:
    return Outcome(result, [harmless(session.terminal.said(line)) for line in lines])
