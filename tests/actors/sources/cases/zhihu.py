from actors.contracts.source import HasAccount, HasComments, HasFeed, ListsUploads, Ranks, Relates, Searches
from tests.actors.sources.contract import Case
from tests.standins.zhihu import CREATOR, FIRST_ID, QUESTION, Zhihu


def case(folder):
    site = Zhihu()
    return Case(
        links={
            "https://www.zhihu.com/question/1/answer/2?utm_psn=3": "zhihu:answer:2",
            "https://api.zhihu.com/answers/2": "zhihu:answer:2",
            "https://zhuanlan.zhihu.com/p/2": "zhihu:article:2",
            "https://api.zhihu.com/questions/2": "zhihu:question:2",
            "https://www.zhihu.com/pin/2?native=0": "zhihu:pin:2",
            "https://www.zhihu.com/zvideo/2": "zhihu:zvideo:2",
        },
        browser=site,
        empty=site.numbers.clear,
        log_out=lambda: setattr(site, "logged_in", False),
        fail_when_logged_out=(Searches, Relates, Ranks, HasFeed, ListsUploads, HasComments, HasAccount),
        query="宋词",
        seed=f"https://www.zhihu.com/question/{QUESTION}/answer/{FIRST_ID + 1}",
        creator=CREATOR,
    )
