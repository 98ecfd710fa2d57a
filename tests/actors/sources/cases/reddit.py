from actors.contracts.source import HasAccount
from tests.actors.sources.contract import Case
from tests.standins.reddit import StandInReddit


def case(folder):
    site = StandInReddit()
    spellings = ("old.reddit.com/r/espresso/comments/p1/a_slug/", "redd.it/p1", "www.reddit.com/gallery/p1")
    return Case(
        links={f"https://{link}": "reddit:t3_p1" for link in spellings}
        | {"https://www.reddit.com/r/espresso/comments/p1/a_slug/c2/?context=3": "reddit:t1_c2"},
        browser=site,
        empty=lambda: setattr(site, "is_empty", True),
        log_out=lambda: setattr(site, "name", ""),
        fail_when_logged_out=(HasAccount,),
        query="espresso",
        has_second_page=True,
        seed="https://redd.it/p1",
        creator="barista",
    )
