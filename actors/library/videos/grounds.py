"""What a review rests on, and what it did not see."""

from actors.contracts.videos import RemarkPage, Transcript
from actors.library.videos import covering
from actors.library.videos.material import Material
from storage.wording import Text

_DETAILS = Text("标题、分类和简介", "The title, category and description")
_CHAPTERS = Text("{count} 个章节标题", "{count} chapter titles")
_ALL_SAID = Text("全部 {count} 行字幕（{track}）", "All {count} lines of subtitles ({track})")
_SOME_SAID = Text(
    "约 {share}% 的字幕，从头到尾均匀抽取（{track}）",
    "About {share}% of the subtitles, sampled evenly ({track})",
)
_REST_SAID = Text("其余的字幕：模型没有读到。", "The rest of the subtitles, which the model was not shown.")
_COMMENTS = Text("{count} 条热门评论（共 {total} 条）", "{count} top comments, of {total}")
_FRAMES = Text("{count} 张静止的预览图", "{count} still preview pictures")
_UNWATCHED = Text("没有人看过或听过视频本身。", "Nobody has watched or heard the video itself.")
_NO_PICTURE = Text("没有看任何画面，也没有听声音。", "No picture was looked at, and no sound was heard.")
_OTHER_PARTS = Text("只读了第 {number} P，共 {count} P。", "Only part {number} of {count} was read.")
_SUBTITLES_FAILED = Text("字幕没能读取：{why}", "The subtitles could not be read: {why}")
_COMMENTS_FAILED = Text("评论没能读取：{why}", "The comments could not be read: {why}")
_FRAMES_FAILED = Text("预览图没能读取。", "The preview pictures could not be had.")


def grounds(
    material: Material, *, share_said: float, chapters: int, comments: int, frames: int
) -> tuple[list[Text], list[Text]]:
    """The figures are of what was used, which may be less than was fetched."""
    seen = [_DETAILS, *([_CHAPTERS.fill(count=chapters)] if chapters else [])]
    unseen = [_UNWATCHED if frames else _NO_PICTURE]
    match material.transcript:
        case Text() as why:
            unseen.append(_SUBTITLES_FAILED.fill(why=why))
        case Transcript(lines=()) as transcript:
            unseen.append(covering.no_subtitles(transcript))
        case transcript if share_said == 1:
            seen.append(_ALL_SAID.fill(count=len(transcript.lines), track=covering.track(transcript)))
        case transcript:
            share = min(round(100 * share_said), 99)
            seen.append(_SOME_SAID.fill(share=share or "<1", track=covering.track(transcript)))
            unseen.append(_REST_SAID)
    match material.comments:
        case Text() as why:
            unseen.append(_COMMENTS_FAILED.fill(why=why))
        case RemarkPage(remarks=()) as page:
            unseen.append(covering.remarks(page))
        case page if comments:
            seen.append(_COMMENTS.fill(count=comments, total=max(page.total, len(page.remarks))))
    if frames:
        seen.append(_FRAMES.fill(count=frames))
    elif isinstance(material.storyboard, Text):
        unseen.append(_FRAMES_FAILED)
    if (count := len(material.video.parts)) > 1:
        unseen.append(_OTHER_PARTS.fill(number=material.part.number, count=count))
    return seen, unseen
