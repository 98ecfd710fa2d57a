from actors.contracts.source import HasAccount, HasComments, HasFeed, HasTrends, ListsUploads, Searches
from tests.actors.sources.contract import Case
from tests.standins.x import StandInX


def case(folder):
    site = StandInX()
    spellings = (
        "x.com/barista/status/101?s=20&t=a",
        "twitter.com/i/web/status/101",
        "mobile.twitter.com/barista/status/101/photo/1",
    )
    return Case(
        links={f"https://{link}": "twitter:101" for link in spellings},
        browser=site,
        empty=lambda: setattr(site, "is_empty", True),
        log_out=lambda: setattr(site, "handle", ""),
        fail_when_logged_out=(Searches, ListsUploads, HasFeed, HasComments, HasTrends, HasAccount),
        query="espresso",
        seed="https://x.com/barista/status/101",
        creator="barista",
    )
