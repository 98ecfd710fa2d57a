"""Turns as lines of text."""

from collections.abc import Sequence

from gateway.cli.terminal import Json, Terminal, harmless
from storage.wording import Text

PROMPT = "> "

_DEEDS = {
    "done": Text("✓ {summary}", "✓ {summary}"),
    "offered": Text("要这样做吗？{summary}（回答“好”或“不”）", "Shall I? {summary} (say “yes” or “no”)"),
    "undone": Text("未生效：{summary}", "Not in effect: {summary}"),
}
_UNDOABLE = Text("✓ {summary}（说“撤销”可以撤回）", "✓ {summary} (say “undo” to take it back)")
_VERDICTS = {
    "confirmed": Text("已确认：{title}", "Confirmed: {title}"),
    "rejected": Text("已否定：{title}", "Rejected: {title}"),
    "revised": Text("已修正：{title}", "Revised: {title}"),
    "resolved": Text("已了结：{title}", "Settled: {title}"),
    "deferred": Text("先放一放：{title}", "Set aside: {title}"),
}
_HOW_TO_ANSWER = {
    "card": Text("回答“是”“不是”或“以后再说”。", "Answer “yes”, “no” or “later”."),
    "question": Text("输入编号来回答，或者说“以后再说”。", "Answer with a number, or say “later”."),
}
_ADD_A_MODEL = Text(
    "添加模型的方法见 openbiliclaw models --help。", "`openbiliclaw models --help` shows how to add a model."
)
_FROM_APP = {"wechat": Text("（来自微信）", "(From WeChat)"), "qq": Text("（来自 QQ）", "(From QQ)")}
_FAILED = Text("{error}（/retry 可以重试）", "{error} (/retry tries again)")


def show(terminal: Terminal, lines: Sequence[str | Text]) -> None:
    for line in lines:
        print(harmless(terminal.said(line)), flush=True)


def whole(turn: Json, *, is_anchor: bool = False) -> list[str | Text]:
    """Only the anchor can be answered by a bare word, so no other card says how."""
    payload = turn["payload"]
    if payload["type"] != "message":
        return verdict(turn) or [turn["reply"], *(_to_answer(payload) if is_anchor else ())]
    said = "…" if turn["status"] == "pending" else payload["text"]
    return [*asked(turn), *filter(None, [said]), *under_reply(turn), *failure(turn)]


def asked(turn: Json) -> list[str | Text]:
    """Every line that was passed on has a bar before it, so that none can pass for the user's own."""
    lines: list[str | Text] = [_FROM_APP[turn["session"]]] if turn["session"] in _FROM_APP else []
    for one in turn["payload"]["enclosures"]:
        heading = " · ".join(filter(None, (one["label"], one["author"])))
        lines += [f"  │ {line}" for line in f"[{heading}] {one['text']}".splitlines()]
    return [*lines, PROMPT + turn["message"]] if turn["message"] else lines


def under_reply(turn: Json) -> list[str | Text]:
    payload = turn["payload"]
    cards = [_card(number, card) for number, card in enumerate(payload["items"], 1)]
    return [*cards, *deeds(turn), *([_ADD_A_MODEL] if payload["needs_model"] else [])]


def deeds(turn: Json) -> list[Text]:
    return [_deed(deed) for deed in turn["payload"].get("deeds", ())]


def verdict(turn: Json) -> list[str | Text]:
    """Nothing for a message, or for a card that is still open."""
    words = _VERDICTS.get(turn["payload"].get("state"))
    return [words.fill(title=turn["subject_title"])] if words else []


def failure(turn: Json) -> list[Text]:
    return [_FAILED.fill(error=turn["error"])] if turn["status"] == "failed" else []


def topics(items: Sequence[Json]) -> list[str | Text]:
    heading = Text("想和你聊的（/open 编号）：", "Things to talk about (/open NUMBER):")
    return [heading, *(f"{n:>3}. {item['title']}" for n, item in enumerate(items, 1))] if items else []


def _deed(deed: Json) -> Text:
    if deed["sending"]:
        return Text.verbatim(deed["sending"]["told"])
    return (_UNDOABLE if deed["can_undo"] else _DEEDS[deed["outcome"]]).fill(**deed)


def _to_answer(payload: Json) -> list[str | Text]:
    evidence = [f"   · {label}" for label in payload["evidence_refs"]]
    answers = [f"{n:>3}. {answer['label']}" for n, answer in enumerate(payload.get("answers", ()), 1)]
    return [*evidence, *answers, _HOW_TO_ANSWER[payload["type"]]]


def _card(number: int, card: Json) -> str:
    byline = " · ".join(filter(None, (card["up_name"], card["platform_label"])))
    details = filter(None, (byline, card["expression"], card["content_url"]))
    return "\n".join((f"{number:>3}. {card['title']}", *(f"     {line}" for line in details)))
