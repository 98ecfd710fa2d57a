"""Asking Reddit for JSON from the user's own tab, and what its statuses and pages mean."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, Blocked, Changed, Trouble
from actors.contracts.world import HOUR_S
from actors.sources.json_fields import parsed
from actors.sources.platforms.reddit.identity import LABEL, SITE
from actors.sources.visits import failed, logged_out, too_fast
from storage.wording import Text

# Reddit counts requests in windows of this length.
WINDOW_S = 600.0
BLOCKED_FOR_S = 3 * HOUR_S

_BLOCK_PAGE = re.compile(r"whoa there, pardner|been blocked|prove your humanity", re.IGNORECASE)
_LOGIN_PAGE = re.compile(r"https://[^/]+/login\b")
_BLOCKED = Text(
    "Reddit 拦截了请求，在没有登录时常会这样。请连接浏览器扩展，并在浏览器里登录 Reddit。",
    "Reddit blocked the request, as it often does without a login. "
    "Connect the extension, and log in to Reddit in your browser.",
)
_CLOSED = Text("Reddit 上的这项内容不存在或不公开。", "That is missing from Reddit, or is private.")


class Closed(Trouble):
    """One community, user or post is private, banned or gone. The rest of the site is not."""


async def in_browser(
    access: Access, kind: str, path: str, query: Mapping[str, str | int], *, slow: bool = False
) -> object:
    # Without `raw_json`, text comes escaped, and the signed addresses of pictures break.
    address = f"{path}?{urlencode({**query, 'raw_json': 1})}"
    visit = await access.visit(BrowserTask(kind, f"{SITE}/", fetch=(address,)), slow=slow)
    if any(_LOGIN_PAGE.match(url) for url in (visit.url, *(one.url for one in visit.responses))):
        raise logged_out(LABEL)
    if not visit.responses:
        raise Changed
    response = visit.responses[0]
    if response.status == 401:
        raise logged_out(LABEL)
    check(response.status, response.body)
    return parsed(response.body)


def check(status: int, body: str, wait_s: float = 0.0) -> None:
    """Raise unless Reddit gave the document. Its block page may come with any status."""
    if status == 429:
        raise too_fast(LABEL, max(wait_s, WINDOW_S))
    is_document = body.lstrip().startswith(("{", "[", "<?xml"))
    if not is_document and (status == 403 or _BLOCK_PAGE.search(body)):
        raise Blocked(_BLOCKED, BLOCKED_FOR_S)
    if status in (403, 404):
        raise Closed(_CLOSED)
    if status != 200:
        raise failed(LABEL, f"HTTP {status}")
