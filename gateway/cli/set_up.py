"""`init` and the `interests` commands."""

import re
from collections.abc import Awaitable, Callable
from pathlib import Path

import typer

from gateway.cli import data, source_commands
from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal
from gateway.operations import table
from storage.home import Home
from storage.wording import Refusal, Text

_NEXT = Text(
    "运行 openbiliclaw 打开页面，或用 openbiliclaw recommend 直接看推荐。",
    "Run `openbiliclaw` for the page, or `openbiliclaw recommend` for cards here.",
)


async def from_flags(session: Session, interests: list[str], sources: list[str]) -> Outcome:
    for name in sources:
        await session.call(table.SWITCH_SOURCE, name=name, enabled=True)
    if interests:
        await session.call(table.ADD_INTERESTS, interests=interests)
    for problem in (await session.call_with_progress(table.REFLECT))["problems"]:
        session.terminal.tell(problem)
    listed = await list_interests(session)
    no_source = Text(
        "接下来打开一个来源：openbiliclaw sources list 会列出可用的。",
        "Next, turn on a source: `openbiliclaw sources list` shows them.",
    )
    return Outcome(
        listed.result,
        [*listed.lines, _NEXT if (await session.call(table.STATUS))["sources_on"] else no_source],
    )


def guided(chosen_home: Path | None) -> None:
    """Each answer is a session of its own, so that the home is not held while a person thinks."""
    terminal = Terminal(Home.locate(chosen_home))
    with terminal.reporting_failure():
        sources = in_session(terminal, source_commands.listing).result["items"]
        question = Text("你对什么感兴趣？用逗号分开", "What are you into? Separate with commas")
        _ask(terminal, question, _add_interests)
        question = Text(
            "历史文件的路径（书签、浏览器历史、Takeout、链接清单、OPML 等）",
            "The path of a history file (bookmarks, browser history, Takeout, links, OPML and more)",
        )
        _ask(
            terminal,
            question,
            lambda session, path: data.import_files(session, [Path(path.strip("\"'")).expanduser()]),
        )
        if ready := [one for one in sources if one["needs"] == "nothing" and not one["enabled"]]:
            for source in ready:
                terminal.tell(f"{source['name']}: {source['summary']}")
            question = Text(
                "打开哪些来源？写名字，用逗号分开", "Which to turn on? Give their names, with commas"
            )
            _ask(terminal, question, _turn_on)
        question = Text("想订阅的网站或订阅源", "A site or feed to follow")
        _ask(terminal, question, lambda session, address: source_commands.add(session, address, ""))
    terminal.finish(Outcome({}, [_NEXT]))


async def list_interests(session: Session) -> Outcome:
    return _listed(await session.call(table.INTERESTS))


async def remove_interest(session: Session, text: str) -> Outcome:
    return _listed(await session.call(table.REMOVE_INTERESTS, interests=[text]))


async def _turn_on(session: Session, typed: str) -> Outcome:
    names = filter(None, re.split(r"[,，、\s]+", typed))
    outcomes = [await source_commands.switch(session, name=name, on=True) for name in names]
    return Outcome({}, [line for outcome in outcomes for line in outcome.lines])


async def _add_interests(session: Session, typed: str) -> Outcome:
    return _listed(await session.call(table.ADD_INTERESTS, interests=[typed]))


def _ask(terminal: Terminal, question: Text, act: Callable[[Session, str], Awaitable[Outcome]]) -> None:
    prompt = terminal.said(
        Text("{question}（回车跳过）", "{question} (Enter to skip)").fill(question=question)
    )
    while answer := typer.prompt(prompt, default="", show_default=False).strip():
        try:
            return terminal.finish(in_session(terminal, lambda session: act(session, answer)))
        except Refusal as refusal:
            terminal.tell(refusal.text)
    return None


def _listed(result: Json) -> Outcome:
    typed = Text("{weight:.2f}  {name}（你填写的）", "{weight:.2f}  {name} (typed)")
    gathered = Text(
        "{weight:.2f}  {name}（{support} 条记录）", "{weight:.2f}  {name} ({support} in your history)"
    )
    lines = [(typed if interest["typed"] else gathered).fill(**interest) for interest in result["items"]]
    return Outcome(result, lines or [Text("还没有兴趣。", "No interests yet.")])
