"""One message and its reply. With no daemon, the reply is written only while the session lasts."""

import json

from gateway.cli import chat_lines
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome, Terminal, harmless
from gateway.operations import table

SURFACE = "cli"


async def once(session: Session, message: str, aloud: bool) -> Outcome:
    sent = await session.call(table.SEND_TURN, message=message, session=SURFACE)
    turn = await follow(session, sent, aloud=aloud)
    # JSON escapes the ASCII controls, but not the others that a terminal obeys.
    printable = json.loads(harmless(json.dumps(turn, ensure_ascii=False)))
    return Outcome(printable, failure=harmless(turn["error"]) if turn["status"] == "failed" else None)


async def follow(session: Session, turn: Json, *, aloud: bool = True) -> Json:
    """The turn once it has ended. If `aloud`, its reply is printed as it grows, and then its cards and changes."""
    growing = _GrowingReply(session.terminal)
    try:
        while turn["status"] == "pending":
            turn = await session.call(table.FOLLOW_TURN, turn_id=turn["turn_id"], version=turn["version"])
            if aloud:
                growing.show(turn["payload"]["text"], turn["payload"]["activity"])
    finally:
        growing.end_line()
    if aloud:
        chat_lines.show(session.terminal, chat_lines.under_reply(turn))
    return turn


class _GrowingReply:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._printed = self._activity = ""
        self._is_mid_line = False

    def show(self, text: str, activity: str) -> None:
        text = harmless(text).strip()
        if text and not text.startswith(self._printed):
            # It was begun again, or replaced. What is printed cannot be taken back.
            self.end_line()
            self._printed = ""
        if more := text[len(self._printed) :]:
            print(more if self._is_mid_line else more.lstrip(), end="", flush=True)
            self._printed, self._is_mid_line = text, True
        if activity and activity != self._activity:
            self.end_line()
            self._terminal.tell(activity)
        self._activity = activity

    def end_line(self) -> None:
        if self._is_mid_line:
            print(flush=True)
        self._is_mid_line = False
