"""One visit to a page of Xiaohongshu: the responses that it loaded, its state, and the signs to stop."""

from urllib.parse import parse_qs

from attrs import frozen

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Changed
from actors.sources import visits
from actors.sources.json_fields import Fields, parsed
from actors.sources.platforms.xiaohongshu.identity import LABEL

STATE = "__INITIAL_STATE__"
NOTICES = ".access-wrapper, .error-wrapper"

_CHALLENGE_STATUSES = (461, 471)
# The account is limited, the address is blocked, or the browser is refused.
_LIMITED = ("300011", "300012", "300015")
_LOGGED_OUT = "-100"
# The token has gone stale, or the note has gone.
_UNAVAILABLE = ("300031", "-510000", "-510001")


@frozen
class Page:
    # The `data` of each response.
    answers: list[Fields]
    state: Fields
    is_unavailable: bool

    @property
    def me(self) -> Fields:
        return self.state.part("user", "user_info")


def read_page(visit: Visit, *paths: str) -> Page:
    address, _, query = visit.url.partition("?")
    if "/website-login/captcha" in address:
        raise visits.challenged(LABEL)
    # The site also gives its codes by sending the tab to an error page.
    codes = parse_qs(query).get("error_code", [])
    for code in codes:
        _check_code(code)
    answers = visits.read_responses(visit, _data, *paths)
    user = (state := visits.page_state(visit.state)).part("user")
    if user.raw("logged_in") is False or user.part("user_info").raw("guest") is True:
        raise visits.logged_out(LABEL)
    is_unavailable = (
        None in answers or any(code in _UNAVAILABLE for code in codes) or "无法浏览" in visit.html
    )
    return Page([data for data in answers if data is not None], state, is_unavailable)


def _data(response: Captured) -> Fields | None:
    """None if the note is unavailable."""
    if response.status in _CHALLENGE_STATUSES:
        raise visits.challenged(LABEL)
    visits.check_status(response.status, LABEL)
    body = Fields(parsed(response.body))
    code = body.id("code")
    _check_code(code)
    if code in _UNAVAILABLE:
        return None
    if body.raw("success") is True or code == "0":
        return body.part("data")
    raise visits.failed(LABEL, code) if type(body.raw("code")) is int else Changed


def _check_code(code: str) -> None:
    if code in _LIMITED:
        raise visits.challenged(LABEL)
    if code == _LOGGED_OUT:
        raise visits.logged_out(LABEL)
