"""The agent's tools for a video. Those that would speak for the user return a wish, which is only ever offered."""

from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import field, frozen

from actors.contracts.surroundings import Surroundings
from actors.contracts.videos import Line, Remark, RemarkPage
from actors.dialogue.tools import AgentTool, Errand, Toolkit
from actors.library import composing
from actors.library.videos import covering, excerpts
from actors.library.videos.excerpts import clock
from actors.library.videos.recent import Recent
from actors.library.videos.viewer import Opened
from actors.library.wiring import Library
from actors.llm.orders import harmless
from actors.taste.clipping import clipped
from storage.turns import Action, Wish
from storage.wording import Cause, Refusal, Text

SUBTITLE_LINES = 80
FRAMES = 6
MOST_LISTED = 20
COMMENT_WIDTH = 120

_INSTRUCTIONS = (
    "`video` is a link, an id or a card's number. To judge or sum one up, read its verdict, and give times. "
    "You never watch a video: say what you read, and what you could not. "
    "Write only what they themselves asked for. It is sent only when they press Send, so never say that it was."
)
_UNREAD = Text.verbatim("read the comments first, and give the id of one of them.")
_NO_OUTLET = Text.verbatim("no platform can send that.")


@frozen
class _Read:
    video: str
    what: Literal["verdict", "details", "subtitles", "comments", "replies", "frames"] = "verdict"
    part: int = field(default=0, metadata={"minimum": 0})
    resume: str = ""


@frozen
class _Home:
    page: int = field(default=1, metadata={"minimum": 0})


@frozen
class _Comment:
    video: str
    text: str = field(metadata={"maxLength": 1000})
    reply_to: str = ""


@frozen
class _Message:
    uid: str
    text: str = field(default="", metadata={"maxLength": 1000})
    video: str = ""


def video_kit(around: Surroundings, library: Library) -> Toolkit:
    tools, drafting = _Tools(library), Text("正在起草…", "Drafting…")
    return Toolkit(
        "video",
        "Read or sum up one video (subtitles, comments, frames), see the home feed, comment, reply, message, share.",
        [
            AgentTool(
                "read_video",
                'part 0 is the usual. resume is "" or what a result gave; for replies, first a comment\'s id.',
                Text("正在细读视频…", "Reading the video…"),
                _Read,
                tools.read,
            ),
            AgentTool(
                "home_feed", "The platform's own picks.", Text("正在看首页…", "Looking…"), _Home, tools.home
            ),
            AgentTool(
                "comment",
                'Offer a comment. reply_to is "" or a comment\'s id.',
                drafting,
                _Comment,
                tools.comment,
            ),
            AgentTool(
                "message",
                'Offer a private message. video is "" or one to share.',
                drafting,
                _Message,
                tools.message,
            ),
        ],
        _INSTRUCTIONS,
    )


class _Tools:
    def __init__(self, library: Library) -> None:
        self._viewer, self._ledger = library.viewer, library.ledger
        # So that the user is shown whom a reply would go to, from the platform's word and not the model's.
        self._remarks = Recent[Remark](200)

    async def read(self, errand: Errand, asked: _Read) -> str:
        given = _named(errand, asked.video)
        if asked.what in ("comments", "replies"):
            return await self._comments(given, asked)
        opened = await self._viewer.open(given, asked.part)
        match asked.what:
            case "details":
                return await self._details(opened)
            case "subtitles":
                return await self._subtitles(opened, asked.resume)
            case "frames":
                board = await self._viewer.storyboard(opened)
                times = [clock(one.at_s) for one in excerpts.evenly(board.frames, FRAMES)]
                unseen = (
                    f"At {', '.join(times)}. You cannot see them; they can, under Library." if times else ""
                )
                return _lines([covering.frames(board, len(times)).en, unseen])
            case _:
                return await self._verdict(opened)

    async def home(self, _: Errand, asked: _Home) -> str:
        page, label = await self._viewer.home_page(max(asked.page, 1))
        rows = (
            f"{one.identity.content_id} {clipped(one.title, 60)} ({one.author}, {clock(one.duration_s or 0)})"
            for one in page.items[:MOST_LISTED]
        )
        return _lines([covering.home(page, label).en, *harmless(rows)])

    async def comment(self, errand: Errand, asked: _Comment) -> Wish:
        item = await self._viewer.item_named(_named(errand, asked.video))
        if not asked.reply_to:
            return Wish(
                Action.SEND, outlet=item.identity.platform, intent=composing.comment(item, asked.text)
            )
        if (to := self._remarks.get((item.key, asked.reply_to.strip()))) is None:
            raise Refusal(_UNREAD, Cause.MISSING)
        intent = composing.comment(item, asked.text, thread=to.thread, reply_to=to.id)
        return Wish(Action.SEND, f"@{to.author}", outlet=item.identity.platform, intent=intent)

    async def message(self, errand: Errand, asked: _Message) -> Wish:
        if asked.video:
            item = await self._viewer.item_named(_named(errand, asked.video))
            intent = composing.share(asked.uid, item, asked.text)
        else:
            intent = composing.message(asked.uid, asked.text)
        able = [name for name, outlet in self._ledger.outlets.items() if intent.action in outlet.actions]
        if len(able) != 1:
            raise Refusal(_NO_OUTLET)
        return Wish(Action.SEND, f"UID {intent.target}", outlet=able[0], intent=intent)

    async def _details(self, opened: Opened) -> str:
        video, item = opened.video, opened.video.item
        counts = ", ".join(f"{count} {name}" for name, count in item.counters.items())
        parts = [f"Part {p.number} {clipped(p.title, 40)} {clock(p.duration_s)}" for p in video.parts]
        rows = [
            f"{item.title} ({item.author}, UID {item.author_id}; {item.topic}; {clock(item.duration_s or 0)})",
            counts,
            clipped(item.text, 400),
            *(parts[:MOST_LISTED] if len(parts) > 1 else ()),
            *_timed(excerpts.evenly(await self._viewer.chapters(opened), MOST_LISTED)),
        ]
        return _lines([covering.details(video, opened.part).en, *harmless(rows)])

    async def _subtitles(self, opened: Opened, resume: str) -> str:
        read = await self._viewer.transcript(opened)
        start = int(resume) if resume.isdecimal() and len(resume) < 9 else 1
        shown = excerpts.stretch(read.lines, max(start, 1), 0, SUBTITLE_LINES)
        onward = f"resume: {shown.following}" if shown.following else ""
        said = harmless(_timed(excerpts.passages(shown.lines)))
        return _lines([covering.subtitles(read, shown).en, onward, *said])

    async def _comments(self, given: str, asked: _Read) -> str:
        identity, prefix = (await self._viewer.named(given)).identity, ""
        if asked.what == "comments":
            page = await self._viewer.comments(identity, asked.resume)
        else:
            thread, _, cursor = asked.resume.strip().partition("/")
            page, prefix = await self._viewer.replies(identity, thread, cursor), f"{thread}/"
        for remark in page.remarks:
            self._remarks.keep((identity.key, remark.id), remark)
        onward = f"resume: {prefix}{page.next_cursor}" if page.next_cursor else ""
        return _lines([covering.remarks(page).en, onward, *harmless(_remarks(page))])

    async def _verdict(self, opened: Opened) -> str:
        review = await self._viewer.review(opened, "en")
        rows = [
            f"{opened.video.item.title} ({clock(opened.part.duration_s)})",
            f"Advice: {review.verdict.advice}. {' '.join(one.en for one in review.verdict.reasons)}",
            review.summary.en,
            *(f"{clock(one.at_s)} {one.text}" for one in review.moments),
        ]
        return _lines(
            [
                f"Rests on: {'; '.join(one.en for one in review.rests_on)}.",
                f"Not seen: {' '.join(one.en for one in review.not_seen)}",
                "" if review.by_model else "Made by rule.",
                *harmless(rows),
            ]
        )


def _named(errand: Errand, video: str) -> str:
    is_card = video.isdecimal() and len(video) < 3
    return errand.card(int(video)).identity.url if is_card else video


def _remarks(page: RemarkPage) -> Iterable[str]:
    for one in page.remarks:
        replies = f", {one.replies} replies" if one.replies else ""
        yield f"{one.id} {one.author} ({one.likes} likes{replies}): {clipped(one.text, COMMENT_WIDTH)}"


def _timed(lines: Sequence[Line]) -> list[str]:
    return [f"{clock(one.from_s)} {one.text}" for one in lines]


def _lines(rows: Iterable[str]) -> str:
    """What it covers comes first, since a long result is cut from its end."""
    return "\n".join(filter(None, rows))
