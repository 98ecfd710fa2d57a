"""What a server's error means. Statuses alone mislead, so its words are read too."""

import math
import re
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from attrs import frozen

from actors.llm.calls import Fault
from actors.llm.providers.options import Options, format_in
from actors.llm.providers.wire import parsed, pick

_MAX_CHARACTERS = 2000
_LONGEST_WAIT_S = 3600.0
_NO_BALANCE = (
    "insufficient.(quota|balance|credit)|credit.balance|exceeded_current_quota_error|arrearage|余额不足|欠费"
)
_FILTERED = (
    "content.(exists.risk|filter|policy|management)|high risk|data.?inspection|moderation"
    "|(?<!case.)sensitive|敏感|不安全"
)
_TOO_LONG = (
    "context.(length|size|window)|too long|too large|token limit|too many tokens|input length"
    "|exceeds the maximum number of tokens|超长|长度超"
)
_BAD_KEY = "api.?key"
_NO_MODEL = (
    r"model.{0,120}(not.found|not.exist)|(no such|unknown|invalid|not a valid|provide a) model|model is required"
    "|模型不存在"
)
# Errors inside a 200 have no status of their own.
_STATUS_BY_KIND = {"invalid_request_error": 400, "authentication_error": 401, "not_found_error": 404}


@frozen
class Complaint:
    status: int
    message: str = ""
    # Its type, code and parameter, as far as it gave them.
    labels: str = ""
    is_page: bool = False
    retry_after_s: float | None = None

    def mentions(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, f"{self.labels} {self.message}"[:_MAX_CHARACTERS], re.IGNORECASE)

    @property
    def is_about_region(self) -> bool:
        return self.status in (400, 403) and bool(self.mentions("country|region|location is not supported"))


def read_complaint(status: int, headers: Mapping[str, str], body: bytes, now_s: float) -> Complaint:
    wait_s, data = _retry_after_s(headers, now_s), parsed(body)
    if is_page(body):
        return Complaint(status, is_page=True, retry_after_s=wait_s)
    message, labels = _words(data) if data else (body.decode(errors="replace"), "")
    return Complaint(status, message, labels, retry_after_s=wait_s)


def complaint_within(data: object) -> Complaint | None:
    """The error that a reply with status 200 holds, if any."""
    error = _error(data)
    if not error:
        return None
    code = str(pick(int, error, "code") or pick(str, error, "code"))
    named = _STATUS_BY_KIND.get(pick(str, error, "type"), 502)
    return Complaint(int(code) if re.fullmatch("[45][0-9][0-9]", code) else named, *_words(data))


def is_page(body: bytes) -> bool:
    return body.lstrip().startswith(b"<")


def diagnose(complaint: Complaint, options: Options) -> tuple[Fault, str]:
    """The fault, and with `Fault.OPTION` the option to avoid."""
    if fault := _plain_fault(complaint):
        return fault, ""
    # Before the options, since a model's name may hold a word such as "thinking" or "vision".
    if complaint.status < 500 and complaint.mentions(_NO_MODEL):
        return Fault.MODEL, ""
    named = [(found.start(), name) for name, words in options.items() if (found := complaint.mentions(words))]
    # Some servers call a refused option a fault of their own, or a missing route.
    if named and complaint.status in (400, 404, 415, 422, 500, 501):
        return Fault.OPTION, min(named)[1]
    if complaint.status >= 500:
        return Fault.BUSY, ""
    if complaint.mentions(_BAD_KEY):
        return Fault.KEY, ""
    if complaint.status == 404 and complaint.mentions("(?<!/)model"):
        return Fault.MODEL, ""
    if complaint.status in (404, 405):
        return Fault.ADDRESS, ""
    # Of all that goes unexplained, the format is the likeliest.
    asked = format_in(options)
    return (Fault.OPTION, asked) if asked else (Fault.REQUEST, "")


def _plain_fault(complaint: Complaint) -> Fault | None:
    """What no change of options could mend."""
    status = complaint.status
    if status == 402:
        # With a time to wait, it is OpenRouter's limit on what may be in flight.
        return Fault.BALANCE if complaint.retry_after_s is None else Fault.BUSY
    if complaint.mentions(_NO_BALANCE):
        return Fault.BALANCE
    if status in (408, 409, 429) or status > 501:
        return Fault.BUSY
    if status == 407:
        return Fault.UNREACHABLE
    if status != 401 and complaint.mentions(_FILTERED):
        return Fault.CONTENT
    if status == 413 or complaint.mentions(_TOO_LONG):
        return Fault.TOO_LONG
    if status < 400 or (complaint.is_page and status != 401 and status < 500):
        return Fault.ADDRESS
    return Fault.KEY if status in (401, 403) or complaint.is_about_region else None


def _error(data: object) -> object:
    match data:
        # Gemini wraps its error in a list.
        case [{"error": error}, *_] | {"choices": [{"error": error}, *_]} | {"error": error}:
            return error
    return None


def _words(data: object) -> tuple[str, str]:
    match _error(data) or data:
        case str(message) | {"detail": str(message)}:
            return message, ""
        # FastAPI's report also echoes the request, which would name every option.
        case {"detail": [{"msg": str(message), "loc": place}, *_]}:
            return message, str(place)
        case dict(error):
            labels = " ".join(pick(str, error, name) for name in ("param", "type", "code", "status"))
            relayed = pick(str, error, "metadata", "raw")
            return f"{pick(str, error, 'message') or pick(str, error, 'msg')} {relayed}", labels
    return "", ""


def _retry_after_s(headers: Mapping[str, str], now_s: float) -> float | None:
    in_ms, written = headers.get("retry-after-ms"), headers.get("retry-after", "")
    try:
        wait_s = float(in_ms) / 1000 if in_ms else float(written)
    except ValueError:
        try:
            date = parsedate_to_datetime(written)
        except (ValueError, OverflowError):
            return None
        wait_s = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now_s
    return None if math.isnan(wait_s) else min(max(wait_s, 0.0), _LONGEST_WAIT_S)
