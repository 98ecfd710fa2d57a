from actors.contracts.source import HasAccount, HasComments, HasFeed, ListsUploads, Searches
from tests.actors.sources.contract import Case
from tests.standins.xiaohongshu import CREATOR, Xiaohongshu, note_id


def case(folder):
    site, note = Xiaohongshu(), note_id(1)
    spellings = (
        f"www.xiaohongshu.com/explore/{note}?xsec_token=a%3D&xsec_source=pc_feed&app_platform=ios",
        f"www.xiaohongshu.com/discovery/item/{note.upper()}",
        f"www.xiaohongshu.com/search_result/{note}?xsec_token=b=",
        f"www.xiaohongshu.com/user/profile/{CREATOR}/{note}",
        f"www.rednote.com/explore/{note}",
    )
    return Case(
        links={f"https://{spelling}": f"xiaohongshu:{note}" for spelling in spellings},
        browser=site,
        empty=site.numbers.clear,
        log_out=lambda: setattr(site, "logged_in", False),
        fail_when_logged_out=(Searches, HasFeed, ListsUploads, HasComments, HasAccount),
        query="阳台 种菜",
        seed=f"https://www.xiaohongshu.com/explore/{note}?xsec_token=token1=",
        creator=CREATOR,
    )
