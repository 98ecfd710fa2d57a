"""Why one address gave nothing, in words for the user."""

import re
from collections.abc import Mapping
from typing import Any

from actors.contracts.source import Fetched, Trouble
from actors.contracts.world import DAY_S
from actors.sources.fetching import redacted
from actors.sources.retry_after import stated_wait_s
from storage.wording import Refusal, Text


class SiteFailure(Trouble):
    """The fault of one address, as opposed to a reason for the whole source to stop."""

    def __init__(self, text: Text, wait_s: float = 0.0, notes: Mapping[str, Any] | None = None) -> None:
        super().__init__(text)
        self.wait_s = wait_s
        # What the poll learned all the same, and would cost something to learn again.
        self.notes = notes


class NoAnswer(SiteFailure):
    """The server was not reached."""


class Gone(SiteFailure):
    """It was withdrawn for good."""


class RateLimited(SiteFailure):
    """The server asked for fewer requests."""


class WrongKind(Refusal):
    """An address is not of the kind that this source subscribes to, so the next source may try it."""

    def __init__(self, text: Text = Text("", "")) -> None:
        super().__init__(text)


_BOT_CHECK = Text(
    "{site} 要求人机验证，订阅程序无法通过。",
    "{site} asks for a check that only a person in a browser can pass.",
)
_LOCKED = Text(
    "{site} 拒绝访问（HTTP {status}），可能需要登录或密钥。",
    "{site} refused access (HTTP {status}); it may need a login or a key.",
)
_MISSING = Text("{site} 不存在（HTTP {status}）。", "{site} was not found (HTTP {status}).")
_GONE = Text(
    "{site} 已永久关闭（HTTP {status}），不会再检查。",
    "{site} has closed for good (HTTP {status}), and will not be checked again.",
)
_BUSY = Text("{site} 要求稍后再试（HTTP {status}）。", "{site} asked to be tried later (HTTP {status}).")
_ERROR = Text("{site} 返回了错误（HTTP {status}）。", "{site} answered with an error (HTTP {status}).")
_BY_STATUS = {401: _LOCKED, 403: _LOCKED, 404: _MISSING, 429: _BUSY, 503: _BUSY}
_CHALLENGE_PAGE = re.compile(rb"<html.*<title>\s*(?:Just a moment\.\.\.|Attention Required! \|)", re.I | re.S)


def about(url: str, sentence: Text, **values: object) -> Text:
    # The query goes too, because a key may be under any name.
    return sentence.fill(site=redacted(url).partition("?")[0], **values)


def check_answer(url: str, answer: Fetched, now_s: float) -> None:
    """Raise unless the server gave the document."""
    status = answer.status
    if answer.headers.get("cf-mitigated") == "challenge" or is_challenge_page(answer.body):
        raise SiteFailure(about(url, _BOT_CHECK), DAY_S)
    if status == 410:
        raise Gone(about(url, _GONE, status=status))
    if not 200 <= status < 300:
        wait_s = DAY_S if status in (401, 403) else stated_wait_s(answer, now_s)
        failure = RateLimited if status == 429 else SiteFailure
        raise failure(about(url, _BY_STATUS.get(status, _ERROR), status=status), wait_s)


def is_challenge_page(body: bytes) -> bool:
    return bool(_CHALLENGE_PAGE.search(body[:2048]))
