"""`discover`, `recommend`, `feedback` and `adventure`."""

import uuid

from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text


async def discover(session: Session, source: str) -> Outcome:
    result = await session.call_with_progress(table.DISCOVER, source=source)
    summary = Text(
        "看了 {found} 条，留下 {admitted} 条，现在有 {available} 条可推荐。",
        "Looked at {found}, kept {admitted}; {available} are ready.",
    ).fill(**result)
    problems = result["problems"]
    if problems and not result["found"] and not result["available"]:
        return Outcome(result, problems[1:], failure=problems[0])
    return Outcome(result, [*problems, summary])


async def recommend(session: Session, limit: int, refresh: bool, minutes: int, light: bool) -> Outcome:
    problems = []
    if (await session.call(table.STATUS))["sources_on"]:
        discovered = await session.call_with_progress(
            table.DISCOVER, unless_ready=0 if refresh else limit, hurried=True
        )
        for problem in (problems := discovered["problems"]):
            session.terminal.tell(problem)
    result = await session.call(table.APPEND, limit=limit, minutes=minutes, light=light)
    nothing = Text(
        "暂时没有可推荐的。可以添加兴趣（init --interest），或打开一个来源（sources list）。",
        "Nothing to recommend yet. Add an interest (init --interest) or turn on a source (sources list).",
    )
    if problems:
        nothing = Text(
            "暂时没有可推荐的，原因见上。doctor --live 可以检查每个来源。",
            "Nothing to recommend, for the reason above. `doctor --live` checks each source.",
        )
    if (minutes or light) and (await session.call(table.STATUS))["pool_available_count"]:
        nothing = Text(
            "现在没有合适的。试试放宽 --minutes，或者去掉 --light。",
            "Nothing that is ready suits that. Allow more --minutes, or leave out --light.",
        )
    return Outcome(result, [in_lines(card) for card in result["items"]] or [nothing])


async def feedback(session: Session, number: int, verdict: str) -> Outcome:
    result = await session.call(
        table.FEEDBACK, recommendation_id=number, feedback_type=verdict, request_id=uuid.uuid4().hex
    )
    return Outcome(result, [Text("记下了，下一批就会不同。", "Noted. The next batch will reflect it.")])


async def adventure(session: Session, level: int | None) -> Outcome:
    if level is None:
        result = await session.call(table.ADVENTURE)
    else:
        result = await session.call(table.SET_ADVENTURE, level=level)
    share = Text("每十张卡片里有 {level} 张用来探索。", "Of every ten cards, {level} will explore.")
    return Outcome(result, [share.fill(**result)])


def in_lines(card: Json) -> str:
    byline = " · ".join(filter(None, (card["up_name"], card["platform_label"], card["topic_label"])))
    details = filter(None, (byline, *card["remarks"], card["expression"], card["content_url"]))
    return "\n".join((f"{card['id']:>4}  {card['title']}", *(f"      {line}" for line in details), ""))
