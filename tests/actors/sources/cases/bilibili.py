"""Bilibili, for the contract suite."""

from actors.contracts.source import HasAccount, HasFeed
from tests.actors.sources.contract import Case
from tests.standins.bilibili import StandInBilibili, video

KEY = "bilibili:BV17x411w7KC"


def case(folder):
    seed, *others = [video(number, f"手冲咖啡 {number}", "美食制作", "豆子") for number in range(25)]
    site = StandInBilibili([seed, *others], public_url="https://i0.hdslb.com")
    site.history, site.favorites, site.followings = others[:2], others[2:4], ["豆子"]
    site.comments, site.trends = {seed["id"]: ["讲得好"]}, ["冷萃"]

    def empty():
        for rows in (site.videos, site.history, site.favorites, site.followings, site.trends):
            rows.clear()

    return Case(
        links={
            "https://www.bilibili.com/video/BV17x411w7KC/?p=2&vd_source=abc": KEY,
            "http://m.bilibili.com/video/av170001": KEY,
            "https://b23.tv/BV17x411w7KC": KEY,
            "https://www.bilibili.com/list/watchlater?bvid=BV17x411w7KC": KEY,
        },
        hosts={"api.bilibili.com": site},
        empty=empty,
        log_out=site.expire_login,
        fail_when_logged_out=(HasAccount, HasFeed),
        query="咖啡",
        has_second_page=True,
        seed=f"https://www.bilibili.com/video/{seed['id']}",
        creator=seed["author_id"],
        pasted=site.cookie,
    )
