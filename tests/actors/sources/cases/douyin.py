from actors.contracts.source import (
    HasAccount,
    HasComments,
    HasFeed,
    HasTrends,
    ListsUploads,
    Relates,
    Searches,
)
from tests.actors.sources.contract import Case
from tests.standins.douyin import CREATOR, Douyin, post_id


def case(folder):
    site, post = Douyin(), post_id(1)
    spellings = (
        f"www.douyin.com/video/{post}?previous_page=app",
        f"www.douyin.com/note/{post}",
        f"www.douyin.com/video/5?modal_id={post}",
        f"www.iesdouyin.com/share/slides/{post}/?did=1",
        f"jingxuan.douyin.com/m/video/{post}",
    )
    return Case(
        links={f"https://{spelling}": f"douyin:{post}" for spelling in spellings},
        browser=site,
        empty=site.numbers.clear,
        log_out=lambda: setattr(site, "logged_in", False),
        fail_when_logged_out=(Searches, Relates, HasFeed, HasTrends, ListsUploads, HasComments, HasAccount),
        query="土星",
        seed=f"https://www.douyin.com/video/{post}",
        creator=CREATOR,
    )
