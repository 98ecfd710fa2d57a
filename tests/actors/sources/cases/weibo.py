from actors.contracts.source import HasAccount
from tests.actors.sources.contract import Case
from tests.standins.weibo import CREATOR, Weibo, post_id


def case(folder):
    site = Weibo()
    spellings = (
        "m.weibo.cn/detail/4645748019299849",
        "m.weibo.cn/status/Kjc77D1jz?luicode=10000011",
        "weibo.com/6279793937/Kjc77D1jz#comment",
        "www.weibo.com/6279793937/4645748019299849/",
    )
    return Case(
        links={f"https://{spelling}": "weibo:4645748019299849" for spelling in spellings},
        hosts={"weibo.com": site.hot_searches},
        browser=site,
        empty=site.numbers.clear,
        log_out=lambda: setattr(site, "logged_in", False),
        fail_when_logged_out=(HasAccount,),
        query="月亮",
        has_second_page=True,
        seed=f"https://m.weibo.cn/detail/{post_id(1)}",
        creator=str(CREATOR),
    )
