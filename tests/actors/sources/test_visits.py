import pytest

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Blocked, LoggedOut, Trouble
from actors.sources.visits import check_status, page_state, read_responses, script_text
from storage.wording import Text


def pages(*statuses):
    def read(response):
        check_status(response.status, Text.verbatim("Site"))
        return response.body

    listed = (Captured("https://a.example/list?n=1", status, str(n)) for n, status in enumerate(statuses))
    other = Captured("https://a.example/log?from=/list", 500, "")
    return read_responses(Visit(responses=(other, *listed)), read, "/list")


def test_a_later_page_that_fails_keeps_those_before_it():
    assert (pages(), pages(200, 200), pages(200, 500, 200)) == ([], ["0", "1"], ["0"])
    with pytest.raises(Trouble, match="HTTP 500"):
        pages(500, 200)


@pytest.mark.parametrize(("status", "stop"), [(429, Blocked), (401, LoggedOut)])
def test_a_stop_counts_wherever_it_comes(status, stop):
    with pytest.raises(stop):
        pages(200, 500, status)


def test_only_the_keys_of_a_state_are_respelled():
    state = page_state(
        script_text(r'<script id="a">{"noteCard": {"displayTitle": "\"iPhone\": <b>"}}</script>')
    )
    assert state.part("note_card").text("display_title") == '"iPhone": <b>'
