"""One visit to a page of Zhihu: the responses that it loaded, its first screen, and the signs to stop."""

from attrs import frozen

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Trouble
from actors.sources import visits
from actors.sources.json_fields import Fields, leniently, parsed
from actors.sources.platforms.zhihu.identity import LABEL
from storage.wording import Text

INITIAL_DATA = "script#js-initialData"

_CHALLENGES = (40352, 40362)
_UNSIGNED = 10003


class WantsSignature(Trouble):
    """Only the site's own scripts may make this request. It does not mean that the user is logged out."""

    def __init__(self) -> None:
        super().__init__(Text("知乎不允许读取这项内容。", "Zhihu does not allow this to be read."))


@frozen
class Page:
    answers: list[Fields]
    # What the server drew the first screen from. That never comes as a response.
    state: Fields

    def rows(self) -> list[object]:
        return [row for answer in self.answers for row in answer.rows("data")]

    def entities(self, *kinds: str) -> list[object]:
        tables = (self.state.part("entities").raw(f"{kind}s") for kind in kinds)
        return [row for table in tables if isinstance(table, dict) for row in table.values()]


def read_page(visit: Visit, *paths: str) -> Page:
    address = visit.url.partition("?")[0]
    if address.endswith("/account/unhuman"):
        raise visits.challenged(LABEL)
    if address.endswith(".com/signin"):
        raise visits.logged_out(LABEL)
    answers = visits.read_responses(visit, _answer, *paths)
    return Page(answers, visits.page_state(visits.script_text(visit.html)).part("initial_state"))


def _answer(response: Captured) -> Fields:
    code = leniently(response.body).part("error").count("code") if response.status == 403 else None
    if code in _CHALLENGES:
        raise visits.challenged(LABEL)
    if code == _UNSIGNED:
        raise WantsSignature
    visits.check_status(response.status, LABEL)
    return Fields(parsed(response.body))
