"""Reading what a visit in the user's browser brought back."""

import re
from collections.abc import Callable
from typing import TypeVar

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Access, Blocked, LoggedOut, Trouble
from actors.sources.json_fields import Fields, parsed
from storage.wording import Cause, Refusal, Text

T = TypeVar("T")

COOL_DOWN_S = 3600.0

_CAMEL_CASE_KEY = re.compile(r'"[a-z][a-z0-9]*[A-Z]\w*"(?=\s*:)')


def read_responses(visit: Visit, read: Callable[[Captured], T], *paths: str) -> list[T]:
    """Those whose path contains one of these, in order. A later page that fails only ends the list early."""
    pages: list[T] = []
    failure: Trouble | None = None
    for response in visit.responses:
        if not any(path in response.url.partition("?")[0] for path in paths):
            continue
        try:
            page = read(response)
        except (Blocked, LoggedOut):
            raise
        except Trouble as trouble:
            failure = failure or trouble
        else:
            # What follows a gap is dropped, or its last page would pass the list off as complete.
            if failure is None:
                pages.append(page)
    if failure and not pages:
        raise failure
    return pages


def check_status(status: int, site: Text) -> None:
    """What a status means on any site. Look for the site's own signs first."""
    if status == 429:
        raise too_fast(site)
    if status == 401:
        raise logged_out(site)
    if status != 200:
        raise failed(site, f"HTTP {status}")


def page_state(text: str) -> Fields:
    """A page's own data, if it had any, with its camelCase keys spelled as the site's API spells them."""
    snake_cased = _CAMEL_CASE_KEY.sub(lambda key: re.sub("(?=[A-Z])", "_", key[0]).lower(), text)
    return Fields(parsed(snake_cased or "{}"))


def script_text(html: str) -> str:
    """What is inside one script element."""
    return html.partition(">")[2].rpartition("</")[0]


def account_id(access: Access, form: re.Pattern[str], site: Text) -> str:
    """The connected user's id. Checked again, because the file that it is kept in can be edited."""
    if access.login is None or not form.fullmatch(access.login.value):
        raise Refusal(Text("请先连接{site}账号。", "Connect your {site} account first.").fill(site=site))
    return access.login.value


def no_such_list(site: Text) -> Refusal:
    return Refusal(Text("{site}没有这个列表。", "{site} has no such list.").fill(site=site), Cause.MISSING)


def too_fast(site: Text, cool_down_s: float = COOL_DOWN_S) -> Blocked:
    why = Text("{site}提示请求过于频繁。", "{site} says that requests are coming too fast.")
    return Blocked(why.fill(site=site), cool_down_s)


def challenged(site: Text) -> Blocked:
    why = Text(
        "{site}要求验证或限制了访问，请自己打开网站看一下。",
        "{site} is asking for verification, or has limited access. Open the site yourself.",
    )
    return Blocked(why.fill(site=site), COOL_DOWN_S)


def logged_out(site: Text) -> LoggedOut:
    return LoggedOut(
        Text("请先在浏览器里登录{site}。", "Log in to {site} in your browser first.").fill(site=site)
    )


def failed(site: Text, code: object) -> Trouble:
    why = Text("{site}返回了错误（{code}）。", "{site} answered with an error ({code}).")
    return Trouble(why.fill(site=site, code=code))
