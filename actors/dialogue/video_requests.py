"""Messages about a video that are understood by rule: a question about a link, and the word that sends an offer."""

import re
from functools import partial

from actors.dialogue.agent import Outfit
from actors.dialogue.jobs import Decision
from actors.dialogue.outgoing import told
from actors.dialogue.pasted import without_shared_titles
from actors.dialogue.request_words import plain
from actors.dialogue.stage import Draft
from actors.library.videos.excerpts import clock
from actors.library.videos.material import ADVICE
from actors.library.videos.viewer import Viewer
from storage import turns
from storage.turns import Action, Outcome, Turn
from storage.wording import Refusal, Text

# "Yes" may have come between, or a try that was not allowed yet.
SEND_REACHES = 4

_SEND = re.compile(r"(?:(?:确认)?发送吧?|send(?: it)?) ?([1-9])?[.。!]?")
_WEIGH = (
    r"值不值|值得.{0,4}[吗么?]|好不好看|好看吗|总结|概括|摘要|[讲说]了?(?:些|的是?)?(?:什么|啥)"
    r"|\b(?:worth .*\?|is (?:it|this|that) worth|summar"
    r"|sum (?:it |this )?up|tl;?dr|any good|what(?:'s| is) (?:it|this) about)"
)
_OTHER = (
    r"字幕|评论|回复|私信|分享给|发给|章节"
    r"|\b(?:subtitles?|comments?|reply|chapters?|(?:send|share)\b.{0,200}\bto)\b"
)
_WHICH = Text(
    "有好几条等着发送。请说明是哪一条，比如“发送 1”。", "Several are waiting. Say which, as in “send 1”."
)
_MORE = Text(
    "字幕、评论和画面在“资料库 → 值不值得看”里。",
    "Its subtitles, comments and frames are under Library, “Worth my time?”.",
)


def asks_about_video(message: str, *, has_model: bool) -> bool:
    """Any other message with a link means “more like this”."""
    own_words = plain(re.sub(r"https?://[!-~]+", "", without_shared_titles(message)))
    return re.search(f"{_WEIGH}|{_OTHER}" if has_model else _WEIGH, own_words) is not None


async def weigh_by_rule(outfit: Outfit, viewer: Viewer, turn: Turn) -> Text:
    outfit.stage.show(Draft(turn.turn_id, activity=Text("正在细读视频…", "Reading the video…")))
    try:
        opened = await viewer.open(turn.message)
        review = await viewer.review(opened, "en", by_rule=True)
    except Refusal as refusal:
        return refusal.text
    heading = Text("《{title}》：{advice}。", "“{title}”: {advice}.")
    return Text.lines(
        [
            heading.fill(title=opened.video.item.title, advice=ADVICE[review.verdict.advice]),
            *review.verdict.reasons,
            *(Text.verbatim(f"{clock(one.at_s)} {one.text}") for one in review.moments),
            *review.not_seen,
            review.method,
            _MORE,
        ]
    )


async def send_if_told(outfit: Outfit, turn: Turn) -> Text | None:
    """A plain "yes" may answer anything, so only this word sends. None if it was not said, or nothing waits."""
    if (said := _SEND.fullmatch(plain(turn.message).strip())) is None:
        return None
    earlier = await outfit.around.database.read(partial(turns.latest, limit=SEND_REACHES, before=turn.number))
    offering = next((one for one in reversed(earlier) if any(deed.write_id for deed in one.deeds)), None)
    if offering is None:
        return None
    sendings = [deed for deed in offering.deeds if deed.wish.action is Action.SEND]
    number = int(said[1] or (1 if len(sendings) == 1 else 0))
    if not 0 < number <= len(sendings):
        return _WHICH
    decision = Decision(sendings[number - 1].wish, Outcome.DONE, is_users=True, confirmed_s=turn.created_s)
    try:
        return told(await outfit.settler.decide(offering.turn_id, decision), sendings)
    except Refusal as refusal:
        return refusal.text
