"""The daemon's half of the side panel: the count on the badge, and More like this."""

from functools import partial

import pytest
import trio

from actors.contracts.world import HOUR_S
from gateway.operations import table
from gateway.operations.handlers.alike import more_like
from storage import uploads
from storage.wording import Refusal
from tests.in_process import NO_DELIVERY, bilibili_hosts, product
from tests.samples import about, item, videos
from tests.standins.bilibili import StandInBilibili
from tests.visiting import door

PAGE = "https://example.org/an-article"


async def upload(app, number, title=""):
    await trio.sleep(1)
    noting = partial(uploads.note, items=[item(number, title)], now_s=app.tree.around.world.now())
    await app.tree.around.database.write(noting)


async def test_uploads_count_until_today_is_opened_or_they_are_read(tmp_path, autojump_clock):
    async with door(tmp_path) as entry:
        app, count = entry.app, entry.app.tree.courier.new_finds
        await app(table.ADD_RULE, kind="word", value="spoiler")
        for number, title in enumerate(("one", "two", "a spoiler")):
            await upload(app, number, title)
        await entry.client().get("/saved")
        await entry.phone().post("/api/new-finds/seen")
        assert await count() == 2
        await (await entry.logged_in()).post("/api/new-finds/seen")
        assert await count() == 0
        await upload(app, 3)
    async with product(tmp_path) as app:
        assert await app.tree.courier.new_finds() == 1
        await app(table.UPLOADS_READ)
        assert await app.tree.courier.new_finds() == 0


async def test_a_delight_counts_until_some_client_has_shown_it(tmp_path, autojump_clock):
    settings = 'delivery.picks_at = ""\ndelivery.quiet_from = ""\nembedding.provider = "off"'
    async with product(tmp_path, settings=settings, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "美食"])
        await app.stock(videos(40))
        await app.stay(3 * HOUR_S)
        [delight] = (await app(table.DELIGHTS))["items"]
        assert await app.tree.courier.new_finds() == 1
        await app(table.DELIGHT_SENT, bvid=delight["item_key"])
        assert await app.tree.courier.new_finds() == 0


async def test_more_like_a_video_asks_its_site_though_the_pool_has_nothing_like_it(tmp_path, autojump_clock):
    seed, *kin = about("园艺", some := videos(8))
    hosts, settings = bilibili_hosts(StandInBilibili(some)), f"{NO_DELIVERY}sources.bilibili.enabled = true"
    async with product(tmp_path, hosts, settings=settings) as app:
        url = f"https://www.bilibili.com/video/{seed['id']}/?spm_id_from=333"
        count, _ = await more_like(app.tree, url, f"{seed['title']}_哔哩哔哩_bilibili", "r")
        page = (await app(table.CURRENT_PAGE))["items"]
        assert 0 < count == len(page)
        assert {card["content_id"] for card in page} <= {one["id"] for one in kin}
        [(position, *said)] = await app.rows("SELECT position, kind, verdict, origin FROM events")
        assert said == ["feedback", "like", "feed"]
        assert {(c["evidence"]["event_id"], c["evidence"]["subject"]) for c in page} == {
            (position, seed["title"])
        }


async def test_more_like_a_page_obeys_rules_and_leaves_the_feed_alone_if_nothing_is_close(
    tmp_path, autojump_clock
):
    async with product(tmp_path, settings=NO_DELIVERY) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "美食"])
        await app.stock(videos(40))
        before = await app.cards()
        count, told = await more_like(app.tree, PAGE, "Medieval bookbinding", "a")
        assert (count, (await app(table.CURRENT_PAGE))["items"]) == (0, before)
        assert "Nothing is close yet" in told.en
        await app(table.ADD_RULE, kind="word", value="黑洞")
        assert (await more_like(app.tree, f"{PAGE}-2", "黑洞 土星", "b"))[0]
        titles = [card["title"] for card in (await app(table.CURRENT_PAGE))["items"]]
        assert all("土星" in title and "黑洞" not in title for title in titles)


@pytest.mark.parametrize(("url", "title"), [("file:///notes.txt", "Notes"), (PAGE, PAGE), (PAGE, "")])
async def test_more_like_a_page_with_no_subject_records_nothing(tmp_path, autojump_clock, url, title):
    async with product(tmp_path) as app:
        with pytest.raises(Refusal, match="no telling"):
            await more_like(app.tree, url, title, "r")
        assert await app.rows("SELECT * FROM events") == []
