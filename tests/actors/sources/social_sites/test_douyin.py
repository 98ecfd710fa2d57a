import json
from functools import partial
from urllib.parse import quote

import pytest

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Changed, LoggedOut
from actors.sources.platforms.douyin.identity import from_id
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Refusal
from tests.standins.douyin import API, CREATOR, ME, Douyin, post, post_id
from tests.standins.loaded_pages import loaded

POST = from_id(post_id(1))


@pytest.fixture
def ask(ask):
    return partial(ask, "douyin")


def page(path, **body):
    return lambda task: loaded(task, (f"{API}/{path}", {"status_code": 0} | body))


def streamed(body):
    return lambda task: Visit(responses=(Captured(f"{API}/general/search/stream/?a=1", 200, body),))


async def test_recorded_uploads(ask, sample, autojump_clock):
    recorded = sample("douyin/aweme_post.json")
    posts = await ask(page("aweme/post/", **recorded), "uploads", CREATOR)
    assert [(one.title, one.topic, one.duration_s) for one in posts] == [
        ("我和其他男的不一样 我是女的", "随拍", 7),
        ("龙行龘龘，前程朤朤！玩一次龙系爆改", "时尚", 14),
        ("大家都放假了吗", "舞蹈", 21),
    ]
    first = posts[0]
    assert (first.identity.url, first.published_s) == (
        "https://www.douyin.com/video/7331282358999584037",
        1706947287,
    )
    assert first.counters == {"likes": 53304, "comments": 595, "favorites": 1598, "shares": 486}
    assert first.cover_url == recorded["aweme_list"][0]["video"]["cover"]["url_list"][0]
    assert "春节出游指南" in first.tags
    assert await ask(Douyin(), "uploads", first.author_id)


async def test_a_recorded_picture_post_takes_its_first_picture_as_cover(ask, sample, autojump_clock):
    recorded = sample("douyin/aweme_image_row.json")
    [note] = await ask(
        page("aweme/detail/", aweme_detail=recorded), "describe", [from_id("7316732644694314290")]
    )
    assert (note.identity.content_type, note.title, note.duration_s) == ("note", "日抛脸的年终总结", None)
    assert note.cover_url == recorded["images"][0]["url_list"][0]


async def test_recorded_hot_words(ask, sample, autojump_clock):
    """They are from another of the site's lists, so only the rows are real here."""
    words = await ask(page("hot/search/list/", data=sample("douyin/hot_words_iesdouyin.json")), "trends")
    assert (len(words), words[0]) == (50, "董宇辉对刘德华说想演兵马俑")


async def test_a_streamed_search_is_merged_and_keeps_what_came_before_a_break(ask, autojump_clock):
    rows = [[{"user_list": []}], [{"aweme_info": post(1)}], [{"aweme_info": post(n)} for n in (1, 2)]]
    parts = [
        *(json.dumps({"status_code": 0, "data": some}) for some in rows),
        '{"ack": 1}',
        '{"status_code": 0, "da',
    ]
    posts = await ask(
        streamed("".join(f"{len(part):x}\r\n{part}\r\n" for part in parts)), "search", "土星", 1
    )
    assert [one.identity.content_id for one in posts] == [post_id(1), post_id(2)]


async def test_a_query_stays_inside_its_place_in_the_address(ask, autojump_clock):
    opened = []
    await ask(lambda task: opened.append(task.url) or Douyin()(task), "search", "../user/self?a#b", 1)
    assert opened == ["https://www.douyin.com/search/..%2Fuser%2Fself%3Fa%23b?type=general"]


@pytest.mark.parametrize(
    "browser",
    [
        streamed(""),
        streamed("blocked"),
        page("search/item/", data=[], search_nil_info={"search_nil_item": "hit_shark"}),
        page("search/item/", data=[], search_nil_info={"search_nil_type": "verify_check"}),
    ],
)
async def test_risk_control_is_not_an_empty_search(ask, browser, autojump_clock):
    with pytest.raises(Refusal, match=r"verification.*rests for 60"):
        await ask(browser, "search", "土星", 1)


@pytest.mark.parametrize(
    ("browser", "trouble"),
    [
        (loaded, Changed),
        (page("search/item/", data=[{"video": {}}]), Changed),
        (page("search/item/", status_code=2483), LoggedOut),
    ],
)
async def test_nor_is_silence_a_new_form_or_a_login_wall(ask, browser, trouble, autojump_clock):
    with pytest.raises(trouble):
        await ask(browser, "search", "土星", 1)


async def test_a_feed_loses_its_adverts_and_live_rooms(ask, autojump_clock):
    rows = [post(1) | {"is_ads": True}, {"cell_room": {}}, post(2) | {"desc": ""}]
    assert [one.title for one in await ask(page("tab/feed/", aweme_list=rows), "feed")] == ["看星星的作品"]


async def test_a_removed_post_is_skipped(ask, autojump_clock):
    notice = ('[data-e2e="video-unavailable"]', '<div data-e2e="video-unavailable"></div>')
    for browser in (partial(loaded, html=notice), page("aweme/detail/", aweme_detail=None)):
        assert await ask(browser, "describe", [POST]) == []


async def test_the_sites_favorite_is_a_like_and_a_list_is_partial_until_it_says_otherwise(
    ask, autojump_clock
):
    liked = await ask(
        page("aweme/favorite/", aweme_list=[post(1)], has_more=1), "read_account_list", "liked", ""
    )
    assert ([event.event_id for event in liked.events], liked.is_cut_short) == (
        [f"douyin:like:{post_id(1)}"],
        True,
    )
    for name, kind in (("saved", EventKind.FAVORITE), ("following", EventKind.FOLLOW)):
        listed = await ask(Douyin(), "read_account_list", name, "")
        assert ([event.kind for event in listed.events], listed.is_cut_short) == ([kind] * 3, False)


async def test_a_page_that_does_not_ask_who_is_logged_in_may_still_say(ask, autojump_clock):
    stated = quote(json.dumps({"app": {"user": {"userInfo": {"secUid": ME, "nickname": "我"}}}}))
    browser = partial(loaded, html=("script#RENDER_DATA", f'<script id="RENDER_DATA">{stated}</script>'))
    assert (await ask(browser, "verify_cookie", Secret(""))).secret.value == ME
