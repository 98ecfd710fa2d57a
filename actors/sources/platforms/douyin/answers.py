"""The envelope around Douyin's responses, and its ways of saying stop."""

import json

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Changed
from actors.sources import visits
from actors.sources.json_fields import Fields
from actors.sources.platforms.douyin.identity import LABEL

_LOGGED_OUT = (8, 2483)
# Risk control says these beside a status of 0 and no rows, which must not pass for no results.
_RISK_CONTROL = {"hit_shark", "verify_check", "antispam_check"}


def answers(visit: Visit, *paths: str) -> list[Fields]:
    """Those that succeeded, in order."""
    return [answer for some in visits.read_responses(visit, _read, *paths) for answer in some]


def _read(response: Captured) -> list[Fields]:
    visits.check_status(response.status, LABEL)
    if response.body.strip() in ("", "blocked"):
        raise visits.challenged(LABEL)
    # A stream has parts that only keep it going.
    found = [one for one in _documents(response.body) if type(one.raw("status_code")) is int]
    for answer in found:
        code, why_none = answer.raw("status_code"), answer.part("search_nil_info")
        if code in _LOGGED_OUT:
            raise visits.logged_out(LABEL)
        if _RISK_CONTROL & {why_none.text("search_nil_item"), why_none.text("search_nil_type")}:
            raise visits.challenged(LABEL)
        if code != 0:
            raise visits.failed(LABEL, code)
    if not found:
        raise Changed
    return found


def _documents(body: str) -> list[Fields]:
    """A streamed search is several in a row, perhaps with their lengths in between, and perhaps cut short."""
    documents, position = [], 0
    while (position := body.find("{", position)) >= 0:
        try:
            value, position = json.JSONDecoder().raw_decode(body, position)
        except (ValueError, RecursionError):
            break
        documents.append(Fields(value))
    return documents
