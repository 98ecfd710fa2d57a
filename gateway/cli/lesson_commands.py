"""The `lessons` commands."""

import re

from gateway.cli import phrases
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

MOST_LISTED = 500

# As the list prints it, or as an MCP tool names it.
_NUMBER = re.compile(r"(?:lesson:)?0*([1-9]\d{0,17})\.?")
_NONE_YET = Text("还没有经验。", "No lessons yet.")
_NONE_FITS = Text("没有相关的经验。", "No lesson fits that.")
_COPIES = Text(
    "已发送 {sent} 条，待发送 {to_send} 条，待删除 {to_delete} 条。",
    "Sent: {sent}. To send: {to_send}. To delete: {to_delete}.",
)


async def listing(session: Session, words: str, retired: bool) -> Outcome:
    result = await session.call(table.LESSONS, query=words, retired=retired, limit=MOST_LISTED)
    return Outcome(result, [*map(line_of, result["items"])] or [_NONE_FITS if words else _NONE_YET])


async def teach(session: Session, text: str, kind: str, about: str, personal: bool) -> Outcome:
    result = await session.call(table.TEACH, text=text, kind=kind, about=about, personal=personal)
    return Outcome(result, [line_of(result)])


async def report_stale(session: Session, lesson: str) -> Outcome:
    number = _NUMBER.fullmatch(lesson)
    named = {"id": int(number[1])} if number else {"uri": lesson}
    result = await session.call(table.REPORT_STALE, **named)
    return Outcome(result, [line_of(result)])


async def remove(session: Session, number: int) -> Outcome:
    return Outcome(await session.call(table.REMOVE_LESSON, id=number), [phrases.REMOVED])


async def sharing(session: Session) -> Outcome:
    result = await session.call(table.SHARING)
    if result["state"] == "failing":
        return Outcome(result, [_COPIES.fill(**result)], Text.verbatim(result["message"].replace("\n", " ")))
    return Outcome(
        result, [result["message"], *([_COPIES.fill(**result)] if result["state"] != "off" else [])]
    )


def line_of(lesson: Json) -> str:
    name = f"{lesson['id']}." if lesson["id"] else lesson["uri"]
    about = f"({lesson['about']})" if lesson["about"] and lesson["learned_from"] == "taught" else ""
    times = f"×{lesson['times']}" if lesson["times"] > 1 else ""
    retired = f"[{lesson['retired']}]" if lesson["retired"] else ""
    return " ".join(filter(None, [name, about, lesson["text"], times, retired]))
