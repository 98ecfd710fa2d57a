"""What stands in for search and for uploads while risk control refuses them."""

import pytest
import trio

from actors.contracts.browsing import Ending, Visit
from actors.contracts.source import Changed
from tests.actors.sources.bilibili.rig import STARS, ids, refusal
from tests.standins import bilibili as site
from tests.standins.bilibili import Response, envelope
from tests.standins.bilibili_pages import ADVERT, NO_RESULTS, SearchPage, card

CAPTCHA = envelope({"v_voucher": "v"}, -352)
REST_S = 600


@pytest.fixture
def page(rig):
    return SearchPage(rig.site)


@pytest.mark.parametrize("answer", [CAPTCHA, envelope({"v_voucher": "v"}), Response(b"", 412)])
async def test_the_browser_searches_and_the_direct_search_is_left_alone(rig, page, autojump_clock, answer):
    async with rig.running(page):
        assert await rig.search("黑洞") and page.tasks == []
        rig.site.canned[site.SEARCH] = answer
        assert ids(await rig.search("黑洞")) == [row["id"] for row in STARS]
        refused = rig.times(site.SEARCH)
        assert await rig.search("咖啡 &") and await rig.search("咖啡", 2) == []
        assert await rig.related() and rig.link.problem is None
    async with rig.running(page):
        assert await rig.search("没有的东西") == []
    async with rig.running():
        assert "extension is not connected" in str(await refusal(rig.search()))
    assert (rig.times(site.SEARCH), len(page.tasks)) == (refused, 3)


async def test_each_refusal_in_a_row_rests_longer_until_one_search_works(rig, page, autojump_clock):
    async def is_direct_tried_after(seconds):
        await trio.sleep(seconds)
        before = rig.times(site.SEARCH)
        assert await rig.search()
        return rig.times(site.SEARCH) != before

    rig.site.canned[site.SEARCH] = CAPTCHA
    async with rig.running(page):
        assert [await is_direct_tried_after(REST_S) for _ in range(3)] == [True, True, False]
        rig.site.canned.clear()
        assert await is_direct_tried_after(REST_S)
        rig.site.canned[site.SEARCH] = CAPTCHA
        assert [await is_direct_tried_after(REST_S) for _ in range(2)] == [True, True]


async def test_a_rate_limit_is_not_gone_around(rig, page, autojump_clock):
    rig.site.canned[site.SEARCH] = envelope(code=-799)
    async with rig.running(page):
        assert "rests for" in str(await refusal(rig.search()))
    assert page.tasks == []


@pytest.mark.parametrize("ending", [Ending.CHALLENGE, Ending.LEFT_SITE])
async def test_a_captcha_in_the_browser_too_stops_the_source(rig, autojump_clock, ending):
    rig.site.canned[site.SEARCH] = CAPTCHA
    async with rig.running(lambda _task: Visit(ending)):
        await refusal(rig.search())
        assert "rests for" in str(await refusal(rig.related()))


async def test_a_logged_out_browser_does_not_end_our_own_login(rig, autojump_clock):
    rig.site.canned[site.SEARCH] = CAPTCHA
    async with rig.running(lambda _task: Visit(Ending.LOGGED_OUT)):
        assert "in your browser" in str(await refusal(rig.search()))
        assert not rig.link.standing.value.login_expired


async def test_cards_are_read_without_adverts_or_placeholders(rig, autojump_clock):
    first = card(STARS[0] | {"title": "A <b> & 黑洞"}, "//i0.hdslb.com/bfs/a.jpg@672w_378h_1c")
    html = ADVERT + first + card(STARS[1], "data:image/gif;base64,R0") + first
    rig.site.canned[site.SEARCH] = CAPTCHA
    async with rig.running(lambda _task: Visit(html=html)):
        item, unscrolled = await rig.search()
    assert (item.title, item.author, item.author_id) == ("A <b> & 黑洞", "星空", STARS[0]["author_id"])
    assert (item.duration_s, item.counters, item.from_source) == (400, {"views": 10_000, "danmaku": 97}, True)
    assert (item.cover_url, unscrolled.cover_url) == ("https://i0.hdslb.com/bfs/a.jpg", "")


async def test_only_the_page_itself_can_say_that_nothing_was_found(rig, autojump_clock):
    pages = [
        NO_RESULTS + card(STARS[0]),
        "",
        ADVERT,
        card(STARS[0]).replace("--tit", "--name"),
        "<![x<a &#9" * 9,
    ]
    rig.site.canned[site.SEARCH] = CAPTCHA
    async with rig.running(lambda _task: Visit(html=pages.pop(0))):
        assert await rig.search() == []
        while pages:
            assert isinstance(await refusal(rig.search()), Changed)


@pytest.mark.parametrize("answer", [CAPTCHA, envelope(code=-401), envelope({"is_risk": True})])
async def test_uploads_come_from_the_plainer_list_meanwhile(rig, autojump_clock, answer):
    def summary(items):
        return [(one.key, one.author, one.author_id, one.duration_s, one.published_s) for one in items]

    async with rig.running():
        usual = await rig.uploads()
        rig.site.canned[site.UPLOADS] = answer
        assert summary(await rig.uploads()) == summary(usual)
        refused = rig.times(site.UPLOADS)
        assert await rig.uploads() and await rig.search()
        rig.site.canned[site.ARCHIVES] = CAPTCHA
        assert "rests for" in str(await refusal(rig.uploads()))
    assert ids(usual) == [row["id"] for row in reversed(STARS)]
    assert rig.times(site.UPLOADS) == refused
