import trio

from gateway.operations import table
from tests.in_process import bilibili_hosts, product
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili


async def test_a_round_that_was_cut_short_is_not_under_way_for_ever(tmp_path, autojump_clock):
    site, settings = StandInBilibili(videos(5)), "sources.bilibili.enabled = true\n"
    site.misbehave("hang")
    async with product(tmp_path, bilibili_hosts(site), settings=settings, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await trio.sleep(5)
        assert await app.rows("SELECT DISTINCT state FROM queries") == [("running",)]
    async with product(tmp_path, settings="sources.bilibili.enabled = false\n") as app:
        assert await app.rows("SELECT DISTINCT state FROM queries") == [("failed",)]
