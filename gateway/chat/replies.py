"""What operations answer, as the plain text of a chat. A view here is what `perform` returned."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from attrs import frozen

from actors.taste.words import shortened
from storage.inbox import Attachment
from storage.outbox import Shown
from storage.turns import NO_WORDS, Enclosed
from storage.wording import Text

View: TypeAlias = Mapping[str, Any]

TITLE_WIDTH = 80
REASON_WIDTH = 160

HELP = Text(
    "可以直接和我聊，也可以发这些：\n"
    "• 推荐 / 精选 / 搜 手冲咖啡\n"
    "• 喜欢 1 / 不喜欢 2 / 跳过 3 / 收藏 1 / 稍后 2\n"
    "• 少推 美食 / 多推 天文 / 屏蔽 某个词 / 撤销\n"
    "• 猜猜，然后回答：对 1 / 不对 2 / 再说 3\n"
    "• 发链接就会存档：最近任务 / 状态 7 / 重试 7\n"
    "• 待补录 / 补正文 7 :: 正文\n"
    "• 日报 / 日报 昨天 / 周报 / 周报 2026-W52\n"
    "• 记住 … / 我的记忆 / 有用 3 / 忘记 3\n"
    "• 上下文：看看会发给模型什么\n"
    "• 状态\n"
    "5 秒内连发的消息会合在一起。以 .. 结尾我会等你说完，以 !! 结尾我马上回。",
    "Just talk to me, or send one of these:\n"
    "• picks / today / find pour-over coffee\n"
    "• like 1 / dislike 2 / skip 3 / save 1 / later 2\n"
    "• less food / more astronomy / block some word / undo\n"
    "• probes, then answer: yes 1 / no 2 / defer 3\n"
    "• a link, to archive it: recent / status 7 / retry 7\n"
    "• awaiting / supply 7 :: the text\n"
    "• daily / daily yesterday / weekly / weekly 2026-W52\n"
    "• remember … / my memories / useful 3 / forget 3\n"
    "• context, to see what a model would be sent\n"
    "• status\n"
    "Messages within 5 s are read as one. End with .. and I wait for more, or with !! and I answer at once.",
)
TODAY = Text("今天为你挑的：", "Today's picks:")
_HOW_TO_ANSWER = Text("回复“喜欢 1”“不喜欢 1”或“收藏 1”。", "Reply “like 1”, “dislike 1” or “save 1”.")
_UNREAD = Text(
    "和它一起发来的东西我没有看，要我看的话请单独发。",
    "I did not look at what came with it. Send that on its own if I should.",
)
_MINUTES = Text("{count} 分钟", "{count} min")
_NEXT_STEPS = {
    "pending": Text("稍后发“状态 {id}”查看。", "Send “status {id}” in a while."),
    "fetching": Text("稍后发“状态 {id}”查看。", "Send “status {id}” in a while."),
    "awaiting_manual_input": Text("发“补正文 {id} :: 正文”即可。", "Send “supply {id} :: the text”."),
    "failed": Text("发“重试 {id}”再试一次。", "Send “retry {id}” to try again."),
}


@frozen
class Answer:
    text: Text
    shown: Shown = Shown()
    # Of the conversation's turn that it comes from, if any.
    turn_id: str = ""


def paragraphs(texts: Sequence[Text]) -> Text:
    return Text.joined(texts, "\n\n", "\n\n")


def cards(heading: Text, views: Sequence[View], footing: Text = NO_WORDS) -> Answer:
    listed = [_card(number, view) for number, view in enumerate(views, 1)]
    text = paragraphs([heading, *listed, footing, _HOW_TO_ANSWER if views else NO_WORDS])
    return Answer(text, Shown(tuple(view["id"] for view in views)))


def problems(attachments: Sequence[Attachment]) -> Text:
    return Text.lines([*dict.fromkeys(one.problem for one in attachments if one.problem)])


def unread(attachments: Sequence[Attachment]) -> Text:
    """For what came with a command or a link. A quote only says which list is meant."""
    others = [one for one in attachments if one.kind not in (Enclosed.QUOTE, Enclosed.FACE)]
    return Text.lines([problems(others), _UNREAD if any(not one.problem for one in others) else NO_WORDS])


def task_line(task: View) -> Text:
    name = shortened(task["title"], TITLE_WIDTH) or task["url"]
    return Text.verbatim(f"#{task['id']} [{task['status_label']}] {name}")


def task(view: View) -> Text:
    next_step = _NEXT_STEPS.get(view["status"], NO_WORDS).fill(id=view["id"])
    return Text.lines(
        [task_line(view), Text.verbatim(view["summary"]), Text.verbatim(view["note"]), next_step]
    )


def _card(number: int, view: View) -> Text:
    byline = Text.verbatim(" · ".join(filter(None, (view["platform_label"], view["up_name"]))))
    if view["duration"]:
        length = _MINUTES.fill(count=max(1, round(view["duration"] / 60)))
        byline = Text.verbatim("{byline} · {length}").fill(byline=byline, length=length)
    title = Text.verbatim(f"{number}. {shortened(view['title'], TITLE_WIDTH)}")
    reason = Text.verbatim(shortened(view["expression"], REASON_WIDTH))
    return Text.lines([title, byline, reason, Text.verbatim(view["content_url"])])
