"""`chat` with no message. Each line is a session of its own, so that the home is not held while a person thinks."""

import io
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import trio

from gateway.cli import chat_lines
from gateway.cli.chat_exchange import SURFACE, follow
from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal, harmless
from gateway.operations import table
from storage.home import Home
from storage.wording import Cause, Refusal, Text

TURNS_AT_START = 4
# How far back a failed turn or a late change is looked for.
TURNS_WATCHED = 30
# For the verdict that an answer comes to. One that takes longer is shown after the next line.
VERDICT_WAIT_S = 1.5
PROCESSING_WAIT_S = 30.0
LOOK_EVERY_S = 0.2
BUSY_PAUSE_S = 2.0
MOST_OPENING_TRIES = 80

_COMMANDS = Text(
    "/topics 想和你聊的 · /open 编号 · /retry 重试 · /help 能说什么 · /quit 退出",
    "/topics to talk about · /open NUMBER · /retry · /help for what to say · /quit",
)
_NO_TOPICS = Text("现在没有想问你的。", "There is nothing to talk about just now.")
_NO_SUCH_TOPIC = Text(
    "没有这个编号。/topics 会列出可以聊的。", "There is no such number. /topics lists them."
)
_NO_SUCH_ANSWER = Text("请输入 1 到 {count} 之间的编号。", "Answer with a number from 1 to {count}.")
_NOTHING_FAILED = Text("没有需要重试的消息。", "There is nothing to retry.")
_PROCESSING = Text("正在处理…", "Processing…")


def converse(chosen_home: Path | None) -> None:
    terminal = Terminal(Home.locate(chosen_home))
    talk = _Talk(terminal)
    _prepare_input()
    try:
        with terminal.reporting_failure():
            _take_step(terminal, talk.begin)
            while (line := input(f"\n{chat_lines.PROMPT}").strip()) not in ("/quit", "/exit"):
                try:
                    if line:
                        _take_step(terminal, partial(talk.hear, line))
                except Refusal as refusal:
                    terminal.tell(harmless(terminal.said(refusal.text)))
    except (EOFError, KeyboardInterrupt):
        print()


def _prepare_input() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    # Importing it gives `input` a history, and a backspace that erases a whole Chinese character.
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401


def _take_step(terminal: Terminal, step: Callable[[Session], Awaitable[None]]) -> None:
    async def command(session: Session) -> Outcome:
        await step(session)
        return Outcome({})

    in_session(terminal, command)


class _Talk:
    """It remembers what was printed, since that is what a typed number refers to."""

    def __init__(self, terminal: Terminal) -> None:
        self._print = partial(chat_lines.show, terminal)
        self._printed: dict[str, Json] = {}
        self._topics: Sequence[Json] = ()
        # The card that is being talked about.
        self._anchor: Json | None = None

    async def begin(self, session: Session) -> None:
        history = await session.call(table.TURNS, limit=TURNS_AT_START)
        shown, anchor_id = history["items"], history["anchor_turn_id"]
        if anchor_id and all(turn["turn_id"] != anchor_id for turn in shown):
            shown.append(await session.call(table.TURN, turn_id=anchor_id))
        for turn in shown:
            self._show(turn, is_anchor=turn["turn_id"] == anchor_id)
            self._print([""])
        await self._list_topics(session)
        self._print([_COMMANDS])

    async def hear(self, line: str, session: Session) -> None:
        recent = await self._catch_up(session)
        match line.split():
            case ["/topics"]:
                await self._list_topics(session)
                self._print([] if self._topics else [_NO_TOPICS])
            case ["/open", *number]:
                await self._open(session, _numbered(self._topics, "".join(number), _NO_SUCH_TOPIC))
            case ["/retry"]:
                if not (failed := [turn for turn in recent if turn["status"] == "failed"]):
                    raise Refusal(_NOTHING_FAILED, Cause.MISSING)
                self._print(chat_lines.asked(failed[-1]))
                await self._follow(
                    session, await session.call(table.RETRY_TURN, turn_id=failed[-1]["turn_id"])
                )
            case [number] if number.isdecimal() and self._anchor and "answers" in self._anchor["payload"]:
                await self._answer(session, self._anchor, number)
            case _:
                await self._follow(
                    session, await session.call(table.SEND_TURN, message=line, session=SURFACE)
                )
                self._print([_COMMANDS] if line == "/help" else [])
        await self._catch_up(session)

    def _show(self, turn: Json, *, is_anchor: bool) -> None:
        self._print(chat_lines.whole(turn, is_anchor=is_anchor))
        self._printed[turn["turn_id"]] = turn
        self._anchor = turn if is_anchor else self._anchor

    async def _catch_up(self, session: Session) -> list[Json]:
        """Prints the changes and verdicts that have come since their turns were printed."""
        history = await session.call(table.TURNS, limit=TURNS_WATCHED)
        recent: list[Json] = history["items"]
        for turn in recent:
            if before := self._printed.get(turn["turn_id"]):
                self._print(chat_lines.deeds(turn)[len(chat_lines.deeds(before)) :])
                self._print(
                    chat_lines.verdict(turn) if chat_lines.verdict(turn) != chat_lines.verdict(before) else []
                )
                self._printed[turn["turn_id"]] = turn
        if (anchor_id := history["anchor_turn_id"]) != (self._anchor["turn_id"] if self._anchor else ""):
            self._anchor = None
            # It was raised meanwhile, or opened on another surface.
            if anchor_id:
                self._show(await session.call(table.TURN, turn_id=anchor_id), is_anchor=True)
        return recent

    async def _list_topics(self, session: Session) -> None:
        self._topics = (await session.call(table.TO_TALK_ABOUT))["items"]
        self._print(chat_lines.topics(self._topics))

    async def _open(self, session: Session, topic: Json) -> None:
        for tries in range(1, MOST_OPENING_TRIES + 1):
            try:
                return self._show(
                    await session.call(table.OPEN_TOPIC, ref=topic["ref"], session=SURFACE), is_anchor=True
                )
            except Refusal as refusal:
                if refusal.code != "dialogue_busy" or tries == MOST_OPENING_TRIES:
                    raise
                if tries == 1:
                    session.terminal.tell(refusal.text)
            await trio.sleep(BUSY_PAUSE_S)
        return None

    async def _answer(self, session: Session, question: Json, number: str) -> None:
        answers = question["payload"]["answers"]
        chosen = _numbered(answers, number, _NO_SUCH_ANSWER.fill(count=len(answers)))
        result = await session.call(
            table.ANSWER_QUESTION, turn_id=question["turn_id"], answer=chosen["answer"]
        )
        if result["outcome"] == "processing":
            # With no daemon, a job that is still queued would end with the session.
            session.terminal.tell(_PROCESSING)
            await _wait_for_verdict(session, question, PROCESSING_WAIT_S)

    async def _follow(self, session: Session, pending: Json) -> None:
        turn = self._printed[pending["turn_id"]] = await follow(session, pending)
        self._print(chat_lines.failure(turn))
        if self._anchor and turn["status"] == "completed":
            await _wait_for_verdict(session, self._anchor, VERDICT_WAIT_S)


async def _wait_for_verdict(session: Session, card: Json, seconds: float) -> None:
    with trio.move_on_after(seconds):
        while (await session.call(table.TURNS, limit=1))["anchor_turn_id"] == card["turn_id"]:  # noqa: ASYNC110
            await trio.sleep(LOOK_EVERY_S)


def _numbered(listed: Sequence[Json], number: str, otherwise: Text) -> Json:
    if not (number.isdecimal() and len(number) < 4 and 0 < int(number) <= len(listed)):
        raise Refusal(otherwise)
    return listed[int(number) - 1]
