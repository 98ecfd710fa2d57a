"""Search, related videos, rankings and details, and how every request is paced and may fail."""

from itertools import pairwise

import httpx
import pytest
import trio
from attrs import evolve

from actors.contracts.source import (
    Describes,
    HasComments,
    Relates,
    Trouble,
)
from actors.contracts.world import DAY_S, HOUR_S, real_world
from actors.sources.platforms.bilibili import SOURCE
from storage.records import Identity
from tests.actors.sources.bilibili.rig import COFFEE, MISSING, STARS, Rig, identity, ids, refusal
from tests.standins import bilibili as site
from tests.standins.bilibili import Response, StandInBilibili, envelope
from tests.standins.network import on_socket


async def test_search_gives_whole_items_a_page_at_a_time(rig, autojump_clock):
    async with rig.running():
        pages = [await rig.search("咖啡 &", page) for page in (1, 2, 3, 4)]
    assert [len(page) for page in pages] == [20, 20, 5, 0]
    item = pages[0][1]
    assert (item.identity, item.title, item.author) == (identity(COFFEE[1]), COFFEE[1]["title"], "豆子")
    assert (item.tags, item.duration_s, item.counters["views"]) == (("美食制作",), 301, 10_001)
    assert item.from_source


@pytest.mark.parametrize("text", ["没有的东西", "a+b=c&d #1 100% (it's)!", "半个\ud83d", " "])
async def test_a_search_for_anything_is_well_signed_and_may_find_nothing(rig, autojump_clock, text):
    async with rig.running():
        assert await rig.search(text) == []


async def test_related_ranking_and_details(rig, autojump_clock):
    async with rig.running():
        assert set(ids(await rig.related(STARS[0]))) == {row["id"] for row in STARS[1:]}
        assert await rig.related(MISSING) == []
        assert ids(await rig.ranking())[:2] == [STARS[4]["id"], STARS[3]["id"]]
        described = await rig.describe([STARS[0], MISSING, STARS[1], STARS[2]])
    assert ids(described) == [star["id"] for star in STARS[:3]]
    assert all(item.from_source and item.tags == ("科学科普",) and not item.text for item in described)
    assert len(rig.times(site.VIEW)) == 4


async def test_a_page_that_is_no_video_costs_no_request(rig, autojump_clock):
    article = Identity("bilibili", "url:abc", "https://www.bilibili.com/read/cv1", "article")
    async with rig.running():
        assert await rig.link.use(Relates, lambda client: client.related(article)) == []
        assert await rig.link.use(Describes, lambda client: client.describe([article])) == []
        assert await rig.link.use(HasComments, lambda client: client.comments(article)) == []
        assert await rig.uploads("星空") == []
    assert rig.site.requests == []


async def test_comments_begin_with_the_pinned_and_spell_out_their_links(rig, autojump_clock):
    def row(message, *links):
        return {"content": {"message": message, "jump_url": dict.fromkeys(links)}}

    url = "https://www.bilibili.com/video/BV17x411w7KC"
    rows = [row("看BV17x411w7KC，还有av170001", "av170001"), row("置顶"), {}, row(f"av1 编码 {url}")]
    rig.site.canned[site.COMMENTS] = envelope({"replies": rows, "top_replies": [row("置顶")]})
    async with rig.running():
        assert [one.text for one in await rig.comments()] == [
            "置顶",
            f"看 {url} ，还有 {url}",
            f"av1 编码 {url}",
        ]


async def test_comments_outlast_new_keys_and_may_be_closed(rig, autojump_clock):
    rig.site.comments[STARS[0]["id"]] = ["好"]
    async with rig.running():
        await rig.search()
        rig.site.rotate_keys()
        assert [one.text for one in await rig.comments()] == ["好"]
        rig.site.canned[site.COMMENTS] = envelope(code=12002)
        assert await rig.comments() == []
        rig.site.canned[site.COMMENTS] = envelope(code=-403)
        assert "-403" in str(await refusal(rig.comments()))


async def test_a_rate_limit_lasts_as_long_as_the_site_asks(rig, autojump_clock):
    rig.site.canned[site.RELATED] = Response(b"", 429, headers=(("retry-after", "7200"),))
    async with rig.running():
        await refusal(rig.related())
        assert rig.link.standing.value.cool_until_s == rig.world.now() + 7200


async def test_keys_are_kept_until_they_are_old_or_refused(rig, autojump_clock):
    async with rig.running():
        await rig.search()
        await rig.ranking()
        assert len(rig.times(site.NAV)) == 1
        rig.site.rotate_keys()
        assert await rig.search()
        assert len(rig.times(site.NAV)) == 2
        await trio.sleep(HOUR_S)
        await rig.search()
    assert (len(rig.times(site.NAV)), len(rig.times(site.BUVID))) == (3, 1)


@pytest.mark.parametrize("fault", ["voucher", "-352"])
async def test_a_challenge_gets_one_more_try(rig, autojump_clock, fault):
    async with rig.running():
        rig.site.misbehave(fault)
        assert await rig.search()
        rig.site.requests.clear()
        rig.site.misbehave(fault, times=9)
        assert "captcha" in str(await refusal(rig.search()))
        assert rig.link.standing.value.cool_until_s > rig.world.now()
    assert [path for _, path in rig.site.requests] == [site.SEARCH, site.NAV, site.SEARCH]


@pytest.mark.parametrize(
    "response",
    [Response(b"", 412), Response(b"", 429), *(envelope(code=code) for code in (-412, -509, -799))],
)
async def test_a_block_is_not_tried_again(rig, autojump_clock, response):
    rig.site.canned[site.SEARCH] = response
    async with rig.running():
        await refusal(rig.search())
        assert rig.link.standing.value.cool_until_s >= rig.world.now() + 600
    assert len(rig.times(site.SEARCH)) == 1


@pytest.mark.parametrize("fault", ["garbage", "changed", "500", "hang"])
@pytest.mark.parametrize(
    "operation",
    [
        *(Rig.search, Rig.related, Rig.ranking, Rig.describe, Rig.verify, Rig.start_qr, Rig.poll),
        *(Rig.lists, Rig.history, Rig.favorites, Rig.followings),
    ],
)
async def test_a_bad_answer_is_trouble_that_passes(rig, autojump_clock, operation, fault):
    async with rig.running():
        await rig.log_in()
        await operation(rig)
        rig.site.misbehave(fault)
        assert isinstance(await refusal(operation(rig)), Trouble)
        assert rig.link.standing.value.problem
        await operation(rig)
        assert rig.link.standing.value.problem is None


@pytest.mark.parametrize(
    ("path", "response"),
    [
        (site.BUVID, envelope({"buvid": "a\r\nX: 1"})),
        (site.NAV, envelope({"wbi_img": {"img_url": "a.png", "sub_url": 7}}, -101)),
        (site.SEARCH, envelope()),
        (site.SEARCH, envelope(code=-101)),
        (site.SEARCH, envelope({"numResults": 5, "numPages": 1})),
        (site.SEARCH, envelope({"result": {"video": []}})),
        (site.SEARCH, envelope({"result": [{"kind": "video"}, {"kind": "video"}]})),
        (site.SEARCH, Response(b"[" * 100_000)),
        (site.SEARCH, Response(b'{"code": "0"}')),
        (site.SEARCH, Response(b"[]")),
    ],
)
async def test_a_changed_format_never_passes_for_no_results(rig, autojump_clock, path, response):
    rig.site.canned[path] = response
    async with rig.running():
        assert isinstance(await refusal(rig.search()), Trouble)


async def test_a_bad_row_is_skipped_alone_and_a_bad_field_left_out(rig, autojump_clock):
    good = {"type": "video", "bvid": STARS[0]["id"], "title": "好", "duration": "125:3", "play": "12"}
    odd = {"pic": "javascript:1", "review": -1, "like": True, "favorites": "--", "pubdate": 10**15, "tag": []}
    rows = [None, good | {"bvid": 5}, good | {"title": None}, good | {"type": "ketang"}, good | odd]
    rig.site.canned[site.SEARCH] = envelope({"result": rows})
    async with rig.running():
        [item] = await rig.search()
    assert (item.duration_s, item.counters) == (7503, {"views": 12})
    assert (item.cover_url, item.published_s, item.tags) == ("", None, ())


async def test_requests_keep_their_distance(rig, autojump_clock):
    async with rig.running():
        for operation in (rig.search, rig.search, rig.related, rig.search, rig.ranking, rig.describe):
            await operation()
    assert min(later - earlier for (earlier, _), (later, _) in pairwise(rig.site.requests)) == 1
    assert min(later - earlier for earlier, later in pairwise(rig.times(site.SEARCH))) == 5


async def test_a_cool_down_outlasts_a_restart(rig, autojump_clock):
    rig.site.misbehave("412")
    async with rig.running():
        await refusal(rig.search())
    async with rig.running():
        assert "rests for" in str(await refusal(rig.ranking()))
        assert len(rig.site.requests) == 1
        await trio.sleep(HOUR_S)
        assert await rig.ranking()


async def test_a_restart_does_not_refill_the_allowance(rig, autojump_clock):
    async with rig.running():
        while len(rig.site.requests) < SOURCE.pacing.daily_requests:
            await rig.related()
    async with rig.running():
        assert "allowance" in str(await refusal(rig.related()))
        assert len(rig.site.requests) == 600
        await trio.sleep(DAY_S)
        assert await rig.related()


async def test_a_base_url_replaces_every_host_over_a_real_socket(tmp_path, mock_clock):
    # Time runs fast to shorten the gaps, but not so fast that a request times out.
    mock_clock.rate = 3
    rig = Rig(tmp_path)
    rig.site, rig.world = StandInBilibili(STARS), evolve(real_world(), now=rig.world.now)
    rig.site.qr_delivery = "ticket"
    with on_socket(rig.site) as address:
        rig.site.public_url = address
        (tmp_path / "config.toml").write_text(
            f'[sources.bilibili]\nbase_url = "{address}"\n', encoding="utf-8"
        )
        async with rig.running(), httpx.AsyncClient(transport=rig.world.transport, trust_env=False) as http:
            items = await rig.search("黑洞")
            code = await rig.start_qr()
            rig.site.confirm()
            assert (await rig.poll(code.key)).account_name == site.ACCOUNT_NAME
            covers = {(await http.get(item.cover_url)).content for item in items}
    assert len(covers) == len(STARS)
    assert all(cover.startswith(b"\x89PNG") for cover in covers)
