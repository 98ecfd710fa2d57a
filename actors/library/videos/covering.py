"""What each result covers, in a sentence. The pages, the commands and the agent all get these same words."""

from actors.contracts.videos import Coverage, HomePage, Part, RemarkPage, Storyboard, Transcript, Video
from actors.library.videos.excerpts import Stretch, clock
from storage.wording import Text

_NO_SUBTITLES = {
    Coverage.NONE: Text(
        "这个视频没有字幕，所以不知道里面说了什么。这不代表它没有内容。",
        "This video has no subtitles, so what is said in it is unknown. That does not make it empty.",
    ),
    Coverage.LOGIN_NEEDED: Text(
        "字幕要登录后才能读取，所以还不知道里面说了什么。请在“设置 → 兴趣与来源”里登录，已登录的话请重新登录。",
        "Subtitles are given only after a login, so what is said is unknown. Log in, or log in again, "
        "under Settings, Interests and sources.",
    ),
    Coverage.NOT_READY: Text(
        "平台列出了字幕，但这次没有给出内容。请稍后再试。",
        "The platform lists subtitles, but did not hand them over. Try again later.",
    ),
}
_NO_REMARKS = {
    Coverage.CLOSED: Text(
        "评论区已关闭，所以看不到观众怎么说。", "Comments are closed, so what viewers think is unknown."
    ),
    Coverage.NONE: Text("还没有人留言。", "Nobody has commented yet."),
    Coverage.NOT_READY: Text(
        "平台说有 {total} 条，但这次一条也没有给出。", "The platform counts {total}, but gave none this time."
    ),
}
_NO_FRAMES = {
    Coverage.NONE: Text("平台没有这个视频的预览图。", "The platform has no preview pictures of this video."),
    Coverage.NOT_READY: Text(
        "预览图的时间点还没准备好，请稍后再试。",
        "The times of the preview pictures are not ready. Try again shortly.",
    ),
}


def details(video: Video, part: Part) -> Text:
    said = Text(
        "这是作者填写的资料，不是视频本身的内容。",
        "This is what the uploader wrote, not what is in the video.",
    )
    which = Text("{said}章节属于第 {n} P（共 {all} P）。", "{said} Chapters are of part {n} of {all}.")
    return which.fill(said=said, n=part.number, all=len(video.parts)) if len(video.parts) > 1 else said


def no_subtitles(transcript: Transcript) -> Text:
    return _NO_SUBTITLES[transcript.coverage]


def track(transcript: Transcript) -> Text:
    assert transcript.track
    machine = Text("{label}，机器生成，可能有错", "{label}, machine-made and may be wrong")
    label = transcript.track.label
    return machine.fill(label=label) if transcript.track.is_machine else Text.verbatim(label)


def subtitles(transcript: Transcript, shown: Stretch) -> Text:
    if transcript.coverage is not Coverage.FOUND:
        return no_subtitles(transcript)
    if not shown.lines:
        past = Text(
            "字幕共 {all} 行，在这之前已经结束。", "The {all} lines of subtitles end before that point."
        )
        return past.fill(all=len(transcript.lines))
    return Text(
        "字幕第 {first}–{last} 行（共 {all} 行），{since} 到 {until}（{track}）。不含画面。",
        "Subtitle lines {first} to {last} of {all}, from {since} to {until} ({track}). Nothing of the picture.",
    ).fill(
        first=shown.first,
        last=shown.first + len(shown.lines) - 1,
        all=len(transcript.lines),
        since=clock(shown.lines[0].from_s),
        until=clock(shown.lines[-1].to_s),
        track=track(transcript),
    )


def remarks(page: RemarkPage) -> Text:
    if page.coverage is not Coverage.FOUND:
        return _NO_REMARKS[page.coverage].fill(total=page.total)
    more = Text("后面还有。", "More follow.")
    return Text(
        "这一页有 {count} 条，平台统计共 {total} 条（含回复）。{end}这些是观众的说法，未经核实。",
        "{count} on this page, of {total} by the platform's count, replies included. {end} "
        "These are viewers' words, unchecked.",
    ).fill(
        count=len(page.remarks),
        total=max(page.total, len(page.remarks)),
        end=more if page.next_cursor else Text("平台没有给出更多。", "The platform gives no more."),
    )


def frames(board: Storyboard, count: int) -> Text:
    if board.coverage is not Coverage.FOUND:
        return _NO_FRAMES[board.coverage]
    if not count:
        elsewhere = Text(
            "平台的 {all} 张预览图都不在这段时间里，它们从 {since} 到 {until}。",
            "None of the platform's {all} preview pictures is from that stretch. They run from {since} to {until}.",
        )
        times_s = [one.at_s for one in board.frames]
        return elsewhere.fill(
            all=len(times_s), since=clock(min(times_s, default=0)), until=clock(max(times_s, default=0))
        )
    return Text(
        "从平台的 {all} 张预览图里均匀取了 {count} 张。只是静止的采样，不等于看过视频。",
        "{count} of the platform's {all} preview pictures, evenly spaced. They are still samples: "
        "nobody has watched the video.",
    ).fill(count=count, all=len(board.frames))


def home(page: HomePage, platform: Text) -> Text:
    whose = (
        Text("给你账号的", "for your account")
        if page.is_personal
        else Text("给未登录访客的", "for any visitor")
    )
    return Text(
        "{platform}首页{whose}推荐，已去掉 {count} 条广告和非视频内容。没有按你的口味和屏蔽规则筛选。",
        "{platform}'s own picks {whose}, less {count} adverts and non-videos. "
        "Your taste and rules were not applied.",
    ).fill(platform=platform, whose=whose, count=page.left_out)
