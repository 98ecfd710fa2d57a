"""Reading one video in depth."""

from collections.abc import Sequence

from actors.contracts.videos import Line, Part, Remark, RemarkPage, Video
from actors.library.videos import covering, excerpts
from actors.library.videos.excerpts import clock
from actors.library.videos.material import ADVICE
from actors.tree import Tree
from gateway.operations import video_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from storage.records import Item
from storage.wording import system_language


async def details(tree: Tree, request: shapes.VideoRequest) -> shapes.Video:
    opened = await tree.library.viewer.open(request.video, request.part)
    video, part = opened.video, opened.part
    chapters = _timed(await tree.library.viewer.chapters(opened), part)
    return shapes.Video(
        _listed(video.item), part.number, _parts(video), chapters, covering.details(video, part)
    )


async def home_feed(tree: Tree, request: shapes.HomeRequest) -> shapes.HomeFeed:
    page, label = await tree.library.viewer.home_page(request.page, request.platform)
    items = [_listed(item) for item in page.items]
    return shapes.HomeFeed(
        items, page.is_personal, page.left_out, request.page + 1, covering.home(page, label)
    )


async def subtitles(tree: Tree, request: shapes.SubtitlesRequest) -> shapes.Subtitles:
    opened = await tree.library.viewer.open(request.video, request.part)
    read = await tree.library.viewer.transcript(opened, request.track)
    shown = excerpts.stretch(read.lines, request.start, request.from_seconds, request.limit)
    return shapes.Subtitles(
        part=opened.part.number,
        coverage=read.coverage.value,
        track=read.track.language if read.track else "",
        tracks=[shapes.Track(one.language, one.label, one.is_machine) for one in read.tracks],
        total=len(read.lines),
        start=shown.first,
        lines=_timed(shown.lines, opened.part),
        next_start=shown.following or None,
        covers=covering.subtitles(read, shown),
    )


async def comments(tree: Tree, request: shapes.CommentsRequest) -> shapes.Comments:
    viewer = tree.library.viewer
    identity = (await viewer.named(request.video)).identity
    return _comments(await viewer.comments(identity, request.cursor, newest=request.order == "newest"))


async def replies(tree: Tree, request: shapes.RepliesRequest) -> shapes.Comments:
    identity = (await tree.library.viewer.named(request.video)).identity
    return _comments(await tree.library.viewer.replies(identity, request.thread, request.cursor))


async def storyboard(tree: Tree, request: shapes.StoryboardRequest) -> shapes.Storyboard:
    opened = await tree.library.viewer.open(request.video, request.part)
    board, part = await tree.library.viewer.storyboard(opened), opened.part
    frames = [
        shapes.Frame(
            f.at_s, clock(f.at_s), part.url_at(f.at_s), f.sheet_url, f.left, f.top, f.width, f.height
        )
        for f in excerpts.frames_between(
            board.frames, request.from_seconds, request.to_seconds, request.count
        )
    ]
    covers = covering.frames(board, len(frames))
    return shapes.Storyboard(part.number, board.coverage.value, len(board.frames), frames, covers)


async def worth_it(tree: Tree, request: shapes.WorthRequest) -> shapes.Worth:
    opened = await tree.library.viewer.open(request.video, request.part)
    language = request.language or tree.around.settings.value.language_or(system_language())
    review, part = await tree.library.viewer.review(opened, language, by_rule=request.by_rule), opened.part
    return shapes.Worth(
        video=_listed(opened.video.item),
        part=part.number,
        parts=_parts(opened.video),
        verdict=review.verdict.advice,
        verdict_label=ADVICE[review.verdict.advice],
        reasons=list(review.verdict.reasons),
        summary=review.summary,
        moments=[
            shapes.Moment(one.at_s, clock(one.at_s), part.url_at(one.at_s), one.text, one.basis, one.quote)
            for one in review.moments
        ],
        chapters=_timed(review.chapters, part),
        comments=[_comment(one) for one in review.comments],
        made_by="model" if review.by_model else "rule",
        method=review.method,
        rests_on=list(review.rests_on),
        not_seen=list(review.not_seen),
    )


def _listed(item: Item) -> shapes.Listed:
    return shapes.Listed(
        item_key=item.key,
        platform=item.identity.platform,
        url=item.identity.url,
        title=item.title,
        description=item.text,
        category=item.topic,
        author=item.author,
        author_id=item.author_id,
        cover_url=item.cover_url,
        published_at=timestamp(item.published_s),
        duration_seconds=item.duration_s or 0,
        counters=dict(item.counters),
    )


def _parts(video: Video) -> list[shapes.Part]:
    return [shapes.Part(one.number, one.title, one.duration_s, one.url) for one in video.parts]


def _timed(lines: Sequence[Line], part: Part) -> list[shapes.Timed]:
    return [shapes.Timed(x.from_s, x.to_s, clock(x.from_s), part.url_at(x.from_s), x.text) for x in lines]


def _comments(page: RemarkPage) -> shapes.Comments:
    head, items = _comment(page.head) if page.head else None, [_comment(one) for one in page.remarks]
    return shapes.Comments(
        page.coverage.value, page.total, head, items, page.next_cursor, covering.remarks(page)
    )


def _comment(remark: Remark) -> shapes.Comment:
    return shapes.Comment(
        id=remark.id,
        thread=remark.thread,
        author=remark.author,
        author_id=remark.author_id,
        text=remark.text,
        likes=remark.likes,
        replies=remark.replies,
        posted_at=timestamp(remark.at_s),
        pinned=remark.is_pinned,
    )
