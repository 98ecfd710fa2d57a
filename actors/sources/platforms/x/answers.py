"""What a page of X loaded: the answers to the operations that we asked for, and what their errors mean."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from attrs import evolve

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Blocked, Changed, Trouble
from actors.contracts.world import DAY_S
from actors.sources.json_fields import leniently, required
from actors.sources.platforms.x.identity import HANDLE, LABEL
from actors.sources.visits import failed, logged_out, read_responses, too_fast
from storage.wording import Text

# The link to the user's own profile, which every page has while they are logged in.
OWN_PROFILE = 'a[data-testid="AppTabBar_Profile_Link"]'
# X counts requests in windows of this length.
WINDOW_S = 900.0

_TOO_MANY, _NOT_AUTHENTICATED, _NO_SUCH_POST = 88, 32, 144
_LOOKS_AUTOMATED, _LOCKED = 226, 326
_RESTRICTED = Text(
    "X 要求验证或限制了这个账号，请自己打开 x.com 看一下。",
    "X wants a check, or has restricted this account. Open x.com yourself.",
)


class Missing(Trouble):
    def __init__(self) -> None:
        super().__init__(Text("X 上没有这条帖子。", "X has no such post."))


def data_of(visit: Visit, operations: Collection[str]) -> list[object]:
    """The data of each answer, in order. Names are matched whole, because some begin with others."""
    _check_address(visit.url)
    asked = tuple(one for one in visit.responses if _path(one.url).rpartition("/")[2] in operations)
    return read_responses(evolve(visit, responses=asked), _data, *operations)


def own_handle(visit: Visit) -> str:
    _check_address(visit.url)
    link = re.search(rf'\shref="/({HANDLE.pattern})"', visit.html)
    return required(link)[1]


def _check_address(url: str) -> None:
    path = _path(url)
    if path == "/account/access":
        raise Blocked(_RESTRICTED, DAY_S)
    if path in ("/", "/login") or path.startswith("/i/flow/login"):
        raise logged_out(LABEL)


def _path(url: str) -> str:
    try:
        return urlsplit(url).path
    except ValueError:
        return ""


def _data(response: Captured) -> object:
    body = leniently(response.body)
    status, errors = response.status, body.parts("errors")
    codes = {error.count("code") for error in errors}
    is_page = response.body.lstrip().startswith("<")
    if codes & {_LOOKS_AUTOMATED, _LOCKED} or (status == 403 and is_page):
        raise Blocked(_RESTRICTED, DAY_S)
    if status == 429 or _TOO_MANY in codes:
        raise too_fast(LABEL, WINDOW_S)
    # Other errors are only warnings when there is data beside them.
    if status == 200 and isinstance(body.raw("data"), dict) and (body.raw("data") or not errors):
        return body.raw("data")
    if status in (401, 403) or _NOT_AUTHENTICATED in codes:
        raise logged_out(LABEL)
    if _NO_SUCH_POST in codes:
        raise Missing
    if errors or status != 200:
        raise failed(LABEL, min(filter(None, codes), default=f"HTTP {status}"))
    raise Changed
