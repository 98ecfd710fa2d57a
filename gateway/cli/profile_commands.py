"""`profile`, `forget` and `learning`."""

from collections.abc import Iterable, Iterator

from gateway.cli.local_time import local_day
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

EVENTS_SHOWN = 4
_DONE = Text("改好了。", "Done.")


async def show(session: Session, refresh: bool) -> Outcome:
    for problem in (await session.call_with_progress(table.REFLECT, again=refresh))["problems"]:
        session.terminal.tell(problem)
    summary = await session.call(table.PROFILE)
    nothing = Text(
        "我还不了解你。先添加兴趣（init --interest）或导入历史（import）。",
        "I know nothing about you yet. Add an interest (init --interest) or a history (import).",
    )
    key = Text(
        "\n方括号里是记录的编号，用 profile evidence 查看。",
        "\nThe numbers in brackets are events: see them with `profile evidence`.",
    )
    lines = list(_described(summary))
    return Outcome(summary, [*lines, key] if lines else [nothing])


async def evidence(session: Session, events: list[int]) -> Outcome:
    result = await session.call(table.EVIDENCE, events=",".join(map(str, events)))
    missing = None if result["items"] else Text("没有这些记录。", "There are no such events.")
    return Outcome(result, [_happening(one) for one in result["items"]], missing)


async def edit(session: Session, request: Json) -> Outcome:
    return Outcome(await session.call(table.EDIT_PROFILE, **request), [_DONE])


async def verdict(session: Session, claim: int, agrees: bool) -> Outcome:
    return Outcome(await session.call(table.VERDICT, claim=claim, agrees=agrees), [_DONE])


async def answer_guess(session: Session, name: str, answer: str) -> Outcome:
    result = await session.call(table.ANSWER_PROBE, domain=name, response=answer)
    if not result["ok"]:
        result = await session.call(table.ANSWER_AVOIDANCE, domain=name, response=answer)
    unknown = Text("没有叫“{name}”的猜测在等你回答。", "No guess called “{name}” is waiting.").fill(name=name)
    return Outcome(result, [_DONE]) if result["ok"] else Outcome(result, failure=unknown)


async def changes(session: Session) -> Outcome:
    listed = (await session.call(table.PROFILE, limit=20))["recent_cognition_updates"]
    line = "{id:>4}  {day}  {source_label}: {summary}{mark}\n      {reasoning}"
    lines = [
        Text.verbatim(line).fill(
            **one,
            day=local_day(one["created_at"]),
            mark=Text("（已撤销）", " (undone)") if one["undone"] else "",
        )
        for one in listed
    ]
    return Outcome({"items": listed}, lines or [Text("还没有改动。", "Nothing has changed yet.")])


async def undo(session: Session, change: int) -> Outcome:
    return Outcome(await session.call(table.UNDO, id=change), [Text("已撤销。", "Undone.")])


async def forget(session: Session, selection: Json, really: bool) -> Outcome:
    result = await session.call_with_progress(table.FORGET if really else table.PREVIEW_FORGET, **selection)
    counts = Text(
        "{events} 条记录、{items} 个条目、{claims} 条判断和 {cards} 张卡片",
        "{events} events, {items} items, {claims} claims and {cards} cards",
    ).fill(**result)
    if result["saved"]:
        too = Text(
            "{counts}，以及收藏和稍后再看里的 {saved} 条", "{counts}, with {saved} from your saved lists"
        )
        counts = too.fill(counts=counts, saved=result["saved"])
    if result["archives"]:
        too = Text("{counts}，以及 {archives} 个存档", "{counts}, and {archives} from your archive")
        counts = too.fill(counts=counts, archives=result["archives"])
    if result["backups"]:
        too = Text(
            "{counts}，还有全部 {backups} 份自动备份", "{counts}, and every automatic backup ({backups})"
        )
        counts = too.fill(counts=counts, backups=result["backups"])
    stays = Text("你自己添加的“{name}”没有动。", "Your own “{name}” is left as it is.")
    kept = [stays.fill(name=name) for name in result["kept"]]
    if really:
        theirs = Text(
            "你自己做的备份和导出文件没有动。", "Backups and exports that you made are left as they are."
        )
        return Outcome(
            result, [Text("已删除 {counts}。", "Forgot {counts}.").fill(counts=counts), *kept, theirs]
        )
    would = Text(
        "会删除 {counts}。加上 --yes 才会真的删除，删除后无法恢复。",
        "This would forget {counts}. Add --yes to do it; it cannot be undone.",
    )
    return Outcome(result, [*map(_happening, result["examples"]), *kept, would.fill(counts=counts)])


async def set_learning(session: Session, on: bool) -> Outcome:
    paused = Text(
        "已暂停学习。这期间你看的内容不会被记录。",
        "Learning is paused. What you watch meanwhile is not recorded.",
    )
    return Outcome(
        await session.call(table.SET_LEARNING, on=on),
        [Text("已恢复学习。", "Learning again.") if on else paused],
    )


def _described(summary: Json) -> Iterator[str | Text]:
    for topic in summary["topics"]:
        yield from _section(topic["label"], (_cited(one["text"], one) for one in topic["statements"]))
    for heading, key in ((Text("喜欢", "Likes"), "likes"), (Text("不喜欢", "Dislikes"), "dislikes")):
        yield from _section(heading, (_cited(_domain(domain), domain) for domain in summary[key]))
    notes = (_cited(f"{one['date']}  {one['observation']}", one) for one in summary["recent_awareness"])
    yield from _section(Text("最近的变化", "What is changing"), notes)
    insights = (
        _cited(f"#{one['claim']}  {one['hypothesis']} ({one['confidence']:.0%})", one)
        for one in summary["active_insights"]
    )
    held = (
        _cited(f"#{one['claim']}  {topic['label']}: {one['text']}", one)
        for topic in summary["proposals"]
        for one in topic["statements"]
    )
    yield from _section(
        Text("我的猜想（用 profile verdict 回答）", "Hypotheses (answer with `profile verdict`)"),
        (*insights, *held),
    )
    for heading, key in (
        (
            Text("也许你会喜欢（用 profile guess 回答）", "You might like (answer with `profile guess`)"),
            "speculative_interests",
        ),
        (Text("也许你不想看", "You might rather avoid"), "speculative_avoidances"),
    ):
        yield from _section(
            heading, (_cited(f"{one['domain']}: {one['reason']}", one) for one in summary[key])
        )


def _section(heading: str | Text, lines: Iterable[str]) -> list[str | Text]:
    indented = [f"  {line}" for line in lines]
    return [heading, *indented] if indented else []


def _domain(domain: Json) -> str:
    specifics = ", ".join(one["name"] for one in domain["specifics"][:8])
    return f"{domain['weight']:.2f}  {domain['domain']}{': ' if specifics else ''}{specifics}"


def _cited(text: str, claim: Json) -> str:
    return f"{text}  [{' '.join(map(str, claim['events'][:EVENTS_SHOWN]))}]"


def _happening(one: Json) -> str:
    return f"{one['id']:>6}  {local_day(one['at'])}  {one['did']} {one['subject']}"
