"""What the agent would say in the user's name. It is only ever offered, and the ledger alone says what became of it.

Each function that takes a connection is part of one transaction.
"""

from collections.abc import Sequence
from sqlite3 import Connection

from attrs import evolve

from actors.dialogue.granting import TITLE_WIDTH
from actors.dialogue.jobs import Decision
from actors.library.social.covers import Covers
from actors.library.social.feed import Feed
from actors.soul.edits import Pen
from actors.taste.words import shortened
from storage import turns, writes
from storage.turns import NO_WORDS, Deed, Outcome, Status, Turn, Wish
from storage.wording import Cause, Refusal, Text
from storage.writes import State

_SUMMARIES = {
    "comment": Text("在《{title}》下公开评论：“{text}”", "Comment in public on “{title}”: “{text}”"),
    "reply": Text("在《{title}》下公开回复 {to}：“{text}”", "Reply in public to {to} on “{title}”: “{text}”"),
    "message": Text("私信 {to}：“{text}”", "Message {to}: “{text}”"),
    "share": Text("把《{title}》私信给 {to}：“{text}”", "Send “{title}” to {to}: “{text}”"),
}
_SOCIAL_SUMMARIES = {
    "publish": Text("在社交动态里发布：“{text}”", "Publish on your social feed: “{text}”"),
    "like": Text("给动态 {to} 点赞", "Like the post {to} on your social feed"),
    "unlike": Text("取消给动态 {to} 的赞", "Take back your like of the post {to} on your social feed"),
    "comment": Text("评论动态 {to}：“{text}”", "Comment on the post {to} on your social feed: “{text}”"),
    "submit": Text("上传《{title}》，用 {text} 翻唱", "Upload “{title}”, to be covered by {text}"),
    "cancel": Text("取消《{title}》的翻唱", "Cancel the cover of “{title}”"),
}
_OUTCOMES = {
    State.SENT: Outcome.DONE,
    State.REFUSED: Outcome.FAILED,
    State.UNDELIVERED: Outcome.FAILED,
}
_RECEIPT = Text("平台已确认收到（{receipt}）。", "The platform has confirmed it ({receipt}).")
_NOT_SENT = Text("没有发出。{why}", "Not sent. {why}")
_UNKNOWN = Text(
    "不会自动重发。可以到“资料库 → 代发记录”里核对。",
    "It will not be sent again. You can check it under Library, Receipts.",
)
_UNDELIVERED = Text("你已确认它没有送达。", "You declared that it did not arrive.")
_SAY_SEND = Text(
    "这会以你的名义发出，而且不能撤回。要发的话，请点“发送”，或者回复“发送”。",
    "That would go out in your name, for good. If you want it to, press Send, or say “send”.",
)
_TOO_EARLY = Text(
    "请等回答结束，看过内容之后再确认。", "Wait for the reply to end, and read what would be sent first."
)
_GONE_OUT = Text("已经交给平台的内容不能撤回。", "What has been handed to the platform cannot be taken back.")
_TOLD = {
    Outcome.OFFERED: Text(
        "要发送吗？{what}（回复“{word}”或“不”）", "Shall I send this? {what} (say “{word}” or “no”)"
    ),
    Outcome.UNDONE: Text("没有发送：{what}", "Not sent: {what}"),
    Outcome.SENDING: Text("正在发送：{what}", "Sending: {what}"),
    Outcome.DONE: Text("✓ 已发送：{what}", "✓ Sent: {what}"),
    Outcome.FAILED: Text("没有送达：{what}", "Not delivered: {what}"),
    Outcome.UNKNOWN: Text("不知道是否送达：{what}", "It may or may not have arrived: {what}"),
}
INTERRUPTED = Text("发送被中断了。", "It was interrupted.")


def decided(pen: Pen, turn: Turn, before: Deed | None, decision: Decision) -> Deed:
    """Whatever is decided about a new wish, it becomes an offer."""
    if before is None:
        # Its id is made once, so however often it is accepted, it arrives once at most.
        write_id = f"chat:{pen.new_id()}"
        return Deed(
            decision.wish, Outcome.OFFERED, _summary(decision.wish), write_id=write_id, at_s=pen.now_s
        )
    before = as_it_stands(pen.db, before)
    is_open = before.outcome in (Outcome.OFFERED, Outcome.UNDONE)
    if decision.outcome is Outcome.UNDONE:
        if not is_open:
            raise Refusal(_GONE_OUT, Cause.CONFLICT)
        return evolve(before, outcome=Outcome.UNDONE, note=NO_WORDS)
    if decision.outcome is not Outcome.DONE or not is_open:
        return before
    if decision.confirmed_s is None:
        raise Refusal(_SAY_SEND, Cause.FORBIDDEN)
    if turn.status is not Status.COMPLETED or decision.confirmed_s < before.at_s:
        raise Refusal(_TOO_EARLY, Cause.CONFLICT)
    return evolve(before, outcome=Outcome.SENDING, note=NO_WORDS, at_s=pen.now_s)


def conclude(pen: Pen, turn_id: str, write_id: str, why: Text) -> None:
    """`why` is for a write that never began."""
    if turn := turns.find(pen.db, turn_id):
        deeds = tuple(
            evolve(_by_the_ledger(pen.db, deed, why), at_s=pen.now_s) if deed.write_id == write_id else deed
            for deed in turn.deeds
        )
        turns.update(pen.db, turn_id, pen.now_s, deeds=deeds)


def as_it_stands(db: Connection, deed: Deed) -> Deed:
    """An unknown write may have been settled since, on another page."""
    is_unsettled = deed.outcome is Outcome.UNKNOWN and writes.get(db, deed.write_id)
    return _by_the_ledger(db, deed, NO_WORDS) if is_unsettled else deed


def told(deed: Deed, among: Sequence[Deed] = ()) -> Text:
    """For a surface that shows only text."""
    ids = [one.write_id for one in among if one.write_id]
    number = f" {ids.index(deed.write_id) + 1}" if len(ids) > 1 else ""
    word = Text(f"发送{number}", f"send{number}")
    return Text.lines([_TOLD[deed.outcome].fill(what=deed.summary, word=word), deed.note])


def _by_the_ledger(db: Connection, deed: Deed, why: Text) -> Deed:
    write = writes.get(db, deed.write_id)
    if write is None or write.state is State.NOT_SENT:
        why = why if why != NO_WORDS or write is None else write.why or NO_WORDS
        return evolve(deed, outcome=Outcome.OFFERED, note=_NOT_SENT.fill(why=why))
    notes = {
        State.SENT: _RECEIPT.fill(receipt=write.receipt),
        State.REFUSED: write.why or NO_WORDS,
        State.UNDELIVERED: _UNDELIVERED,
    }
    return evolve(
        deed, outcome=_OUTCOMES.get(write.state, Outcome.UNKNOWN), note=notes.get(write.state, _UNKNOWN)
    )


def _summary(wish: Wish) -> Text:
    """With every word that would be sent."""
    assert wish.intent
    title = shortened(wish.intent.title, TITLE_WIDTH) or wish.intent.url
    summaries = _SOCIAL_SUMMARIES if wish.outlet in (Feed.name, Covers.name) else _SUMMARIES
    return summaries[wish.intent.action].fill(title=title, to=wish.subject, text=wish.intent.text)
