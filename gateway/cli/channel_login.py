"""Logging in to WeChat in a terminal."""

import io
import sys

import trio

from gateway.cli import phrases
from gateway.cli.session import Session
from gateway.cli.terminal import qr_drawing
from gateway.operations import table
from storage.wording import Refusal, Text

MOST_RENEWALS = 3

_SCAN = Text("请用手机微信的“扫一扫”扫这个码。", "Scan this with WeChat on your phone.")
_RENEWED = Text("上一个二维码过期了，请扫这个新的。", "The last QR code expired. Scan this fresh one.")
_SCANNED = Text("已扫码，请在手机上确认。", "Scanned. Now confirm on your phone.")
_ASKING = {
    "needs_code": Text(
        "请输入手机上显示的数字，然后回车：", "Type the digits that your phone shows, then Enter:"
    ),
    "wrong_code": Text("数字不对，请再输一次：", "Those were not the right digits. Try again:"),
}
_NO_DIGITS = Text(
    "没有输入手机上的数字，登录已中止。", "The phone's digits were not given, so the login stopped."
)


async def log_in(session: Session) -> None:
    """In one session, since with no daemon the attempt lives only as long as that does."""
    for invitation in (_SCAN, *[_RENEWED] * MOST_RENEWALS):
        code = await session.call(table.START_WECHAT_LOGIN)
        session.terminal.tell(qr_drawing(code["url"]))
        session.terminal.tell(invitation)
        if await _follow(session, code["key"]) == "done":
            return
    raise Refusal(phrases.QR_EXPIRED)


async def _follow(session: Session, key: str) -> str:
    """Each poll is held until there is news, so there is no pause here."""
    state = "waiting"
    while state not in ("done", "expired"):
        before, digits = state, ""
        if state in _ASKING:
            session.terminal.tell(_ASKING[state])
            digits = await trio.to_thread.run_sync(_read_digits, abandon_on_cancel=True)
        state = (await session.call(table.POLL_WECHAT_LOGIN, key=key, verify_code=digits))["state"]
        if state == "scanned" != before:
            session.terminal.tell(_SCANNED)
    return state


def _read_digits() -> str:
    # Unbuffered: a thread left holding stdin's lock after Ctrl+C would abort the interpreter as it exits.
    for line in io.FileIO(sys.stdin.fileno(), closefd=False):
        if digits := line.decode("utf-8-sig", errors="replace").strip():
            return digits
    raise Refusal(_NO_DIGITS)
