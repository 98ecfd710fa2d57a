"""What a server's answer means for a link, before its body is read."""

from actors.contracts.source import Fetched
from actors.library.archive import walls
from actors.library.archive.outcomes import Missed, Walled
from actors.sources.polling.failures import about, is_challenge_page
from actors.sources.retry_after import cool_down_s
from storage.records import clean_text
from storage.wording import Text

_LOCKED = (401, 402, 403, 412, 451, 999)
_PASSING = (408, 425, 429)
_PLAIN = ("text/plain", "text/markdown")
_UNSAID = ("", "application/octet-stream")

_REFUSED = Text(
    "网站拒绝访问（HTTP {status}），可能需要登录。",
    "The site refused access (HTTP {status}); it may need a login.",
)
_MISSING = Text("{site} 不存在（HTTP {status}）。", "{site} was not found (HTTP {status}).")
_ERROR = Text("{site} 返回了错误（HTTP {status}）。", "{site} answered with an error (HTTP {status}).")
_NO_PAGE = Text(
    "这个链接是文件（{kind}），不是网页，没有存档。链接还留着，可以把其中的文字粘贴进来。",
    "That link is a file ({kind}), not a web page, so it was not archived. The link is kept, and takes pasted text.",
)


def failure_of(answer: Fetched, now_s: float) -> Walled | Missed | None:
    status = answer.status
    if answer.headers.get("cf-mitigated") == "challenge" or is_challenge_page(answer.body):
        return Walled(walls.CHECK)
    if status in _LOCKED:
        return Walled(_REFUSED.fill(status=status))
    if not 200 <= status < 300:
        why = about(answer.url, _MISSING if status in (404, 410) else _ERROR, status=status)
        return Missed(why, status in _PASSING or status >= 500, cool_down_s(answer, now_s, usual_s=0.0))
    kind = _kind(answer)
    return None if "html" in kind or kind in _PLAIN else Missed(_NO_PAGE.fill(kind=kind))


def is_plain_text(answer: Fetched) -> bool:
    return _kind(answer) in _PLAIN


def _kind(answer: Fetched) -> str:
    stated = clean_text(answer.headers.get("content-type", "").partition(";")[0], 80).lower()
    opening = answer.body[:1024].lower()
    if opening.startswith(b"%pdf-") or stated == "application/pdf":
        return "PDF"
    if stated in _UNSAID and (b"<html" in opening or b"<!doctype html" in opening):
        return "text/html"
    return stated or "application/octet-stream"
