from actors.contracts.source import HasAccount
from tests.actors.sources.contract import Case
from tests.standins.discourse import StandInDiscourse

PATHS = ("/t/topic/1", "/t/1", "/t/1/27", "/t/topic/1/27?u=mei", "/t/2026-review/1/", "/t/%E7%AA%91/1/last")


def case(folder):
    forum = StandInDiscourse()
    return Case(
        links={f"https://linux.do{path}": "linuxdo:1" for path in PATHS},
        browser=forum.in_browser,
        empty=forum.empty,
        log_out=forum.log_out,
        fail_when_logged_out=(HasAccount,),
        query="kiln",
        has_second_page=True,
        seed="https://linux.do/t/topic/1",
        creator="mei",
    )
