"""The tools that read a video, keep and read links, and give reports."""

from attrs import field, frozen
from attrs.validators import ge

from gateway.bridge.declaring import Json
from gateway.bridge.mcp.tool import Asker, of_operation
from gateway.operations import table
from gateway.operations.archive_shapes import TaskRequest

CHARACTERS_PER_PART = 20_000

_VIDEO = {"video": "A Bilibili link, share text or BV id."}
_PART = {**_VIDEO, "part": "From 1. 0 is the one that the link names."}
_CURSOR = {"cursor": "The `next_cursor` of the page before."}


@frozen
class _Part(TaskRequest):
    offset: int = field(default=0, validator=ge(0))


async def _archive(asker: Asker, asked: Json) -> Json:
    return await asker.call(table.ARCHIVE, link=asked["link"], wait=True, public_only=True)


async def _read_archive(asker: Asker, asked: Json) -> Json:
    page, end = await asker.call(table.ARCHIVED, id=asked["id"]), asked["offset"] + CHARACTERS_PER_PART
    return {
        "task": page["task"],
        "markdown": page["markdown"][asked["offset"] : end],
        "next_offset": end if end < len(page["markdown"]) else None,
    }


async def _report(asker: Asker, asked: Json) -> Json:
    report = await asker.call(table.REPORT, **asked)
    return {key: report[key] for key in ("period", "is_running", "is_quiet", "markdown")}


TOOLS = (
    of_operation(
        "video_details",
        "A video's title, author, counts, parts and chapters. Every video tool's `covers` says what its answer holds "
        "and lacks: do not claim more.",
        table.VIDEO,
        _PART,
        reaches_outside=True,
    ),
    of_operation(
        "video_subtitles",
        "What is said in a video, with times. No subtitles does not mean that nothing is said.",
        table.SUBTITLES,
        {
            **_PART,
            "track": "The `language` of one of `tracks`.",
            "start": "A line's number, such as `next_start`.",
            "from_seconds": "",
            "limit": "",
        },
        reaches_outside=True,
    ),
    of_operation(
        "video_comments",
        "A page of a video's comments.",
        table.VIDEO_COMMENTS,
        {**_VIDEO, "order": "", **_CURSOR},
        reaches_outside=True,
    ),
    of_operation(
        "video_replies",
        "A page of the replies to one comment.",
        table.VIDEO_REPLIES,
        {**_VIDEO, "thread": "The comment's `thread`.", **_CURSOR},
        reaches_outside=True,
    ),
    of_operation(
        "video_storyboard",
        "Times of preview frames, each a rectangle of a picture sheet. These are samples, not the video watched.",
        table.STORYBOARD,
        {**_PART, "count": "", "from_seconds": "", "to_seconds": "0 is the end."},
        reaches_outside=True,
    ),
    of_operation(
        "video_worth_it",
        "Whether a video is worth this user's time: a verdict, reasons, a summary and moments with timestamps.",
        table.WORTH_IT,
        {**_PART, "by_rule": "Spend none of the user's model tokens."},
        reaches_outside=True,
    ),
    of_operation(
        "archive_link",
        "Fetch a public web page and keep a clean copy, when the user wants it kept. It counts as an interest. "
        "Check `status`: only archived means that there is a copy.",
        table.ARCHIVE,
        {"link": "An address, a bare domain or share text."},
        view=_archive,
        reaches_outside=True,
    ),
    of_operation(
        "list_archives",
        "Archived links, newest first, with topic, summary and status.",
        table.ARCHIVES,
        {"query": "Words that must all occur.", "status": "", "limit": "", "offset": ""},
    ),
    of_operation(
        "read_archive",
        "An archived page as Markdown.",
        table.ARCHIVED,
        {"id": "From list_archives.", "offset": "The `next_offset` of a long page."},
        request=_Part,
        view=_read_archive,
    ),
    of_operation(
        "get_report",
        "What the user kept and liked in a day or ISO week, and how their interests moved, as Markdown. "
        "It is also saved among their reports.",
        table.REPORT,
        {
            "period": "2026-12-25, 2026-W52, today, yesterday, this week or last week.",
            "week": "Take a day for the week that holds it.",
        },
        view=_report,
        is_repeatable=True,
    ),
    of_operation("list_reports", "The days and weeks whose report has been written.", table.REPORTS, {}),
)
