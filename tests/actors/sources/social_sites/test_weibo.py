from functools import partial
from urllib.parse import parse_qs, urlsplit

import pytest

from actors.contracts.platforms import Platforms
from actors.contracts.source import Changed, HasTrends, LoggedOut
from actors.sources.platforms import built_in_sources
from actors.sources.platforms.weibo.identity import from_id
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins.browser import saw
from tests.standins.network import virtual_world
from tests.standins.weibo import Weibo, cards, post, post_id


@pytest.fixture
def ask(ask):
    return partial(ask, "weibo")


def answering(body, status=200, url="https://m.weibo.cn/api/container/getIndex"):
    return lambda task: saw(task, (url, body, status))


async def test_a_recorded_timeline_is_newest_first_whatever_is_pinned(ask, sample, autojump_clock):
    recorded = sample("communities/weibo-creator.json")
    posts = await ask(answering(recorded), "uploads", "6279793937")
    rows = [card["mblog"] for card in recorded["data"]["cards"]]
    assert len(posts) == 11
    assert [one.identity.content_id for one in posts] == sorted((row["id"] for row in rows), reverse=True)
    assert [from_id(row["bid"]).content_id for row in rows] == [row["id"] for row in rows]
    newest, repost, pinned = posts[0], posts[2], posts[-1]
    assert (newest.title, newest.tags) == ("SideStory「沃伦姆德的薄暮」复刻现已开启！", ("明日方舟",))
    assert newest.cover_url == "https://wx1.sinaimg.cn/large/006QZngZgy1grlb68fzfvj31hc0u0b29.jpg"
    assert (pinned.published_s, pinned.duration_s, pinned.text[-6:]) == (1623116104, 103, "2. Ma…")
    assert pinned.counters == {"likes": 37053, "comments": 2126, "shares": 9079}
    assert repost.cover_url == pinned.cover_url == rows[0]["page_info"]["page_pic"]["url"]
    assert not any("<" in one.text or "全文" in one.text for one in posts)


async def test_recorded_searches(ask, sample, autojump_clock):
    [found] = await ask(answering(sample("communities/weibo-search-success.json")), "search", "正文", 1)
    assert (found.title, found.counters["likes"], found.published_s) == ("脱敏公开微博正文", 8, 1786254329)
    for file in ("weibo-search-empty.json", "weibo-error.json"):
        assert await ask(answering(sample(f"communities/{file}")), "search", "正文", 1) == []


@pytest.mark.parametrize(
    "path", ["u/6279793937", "6279793937/profile", "6279793937/ZZZZZZZZZ", "ttarticle/p/show"]
)
def test_other_pages_are_no_posts(path):
    assert Platforms(built_in_sources()).identify(f"https://weibo.com/{path}").content_id.startswith("url:")


async def test_a_query_is_one_value(ask, autojump_clock):
    asked = []
    await ask(lambda task: asked.extend(task.fetch) or Weibo()(task), "search", "#月亮#&type=3", 2)
    assert parse_qs(urlsplit(asked[0]).query) == {
        "containerid": ["100103type=1&q=#月亮# type=3"],
        "page": ["2"],
    }


async def test_adverts_are_left_out_and_a_bare_repost_reads_as_what_it_quotes(ask, autojump_clock):
    topic = {"type": "search_topic", "page_pic": {"url": "https://wx1.sinaimg.cn/topic.jpg"}}
    rows = [
        post(1) | {"mblogtype": 1},
        post(2) | {"text": "转发微博", "retweeted_status": post(9)},
        post(3) | {"text": "", "pics": None, "page_info": topic, "created_at": "刚刚"},
    ]
    repost, bare = await ask(answering(cards(*rows)), "search", "月亮", 1)
    assert (repost.title, repost.counters) == ("今晚的月亮 第 9 张", {"likes": 1_000_000})
    assert (bare.title, bare.cover_url, bare.published_s) == ("拍月亮的微博", "", None)


async def test_favourites_are_paged_until_a_page_has_no_posts(ask, autojump_clock):
    pages = [await ask(Weibo(), "read_account_list", "favorites", cursor) for cursor in ("", "2", "3")]
    assert [(len(page.events), page.next_cursor) for page in pages] == [(2, "2"), (1, "3"), (0, None)]
    assert pages[0].events[0].event_id == f"weibo:favorite:{post_id(1)}"


@pytest.mark.parametrize(
    ("browser", "trouble", "words"),
    [
        (answering({"ok": -100}), LoggedOut, "Log in"),
        (answering("", url="https://visitor.passport.weibo.cn/visitor"), LoggedOut, "Log in"),
        (answering("", 432), Refusal, "rests for 60"),
        (answering({"ok": 0, "msg": "请求过于频繁"}), Refusal, "too fast.*rests for 60"),
        (answering({"ok": 0, "msg": "系统繁忙"}), Refusal, "error .系统繁忙"),
        (answering({"ok": 1, "data": {"cards": [{"card_type": 9, "post": {}}]}}), Changed, "Weibo"),
        (answering({"ok": 1, "data": {"cards": [{"kind": "post"}]}}), Changed, "Weibo"),
    ],
)
async def test_no_refusal_passes_for_no_results(ask, browser, trouble, words, autojump_clock):
    with pytest.raises(trouble, match=words):
        await ask(browser, "search", "月亮", 1)


async def test_hot_searches_need_no_browser_and_lose_their_adverts(tmp_path, autojump_clock):
    async with linked("weibo", tmp_path, virtual_world({"weibo.com": Weibo().hot_searches})) as link:
        assert await link.use(HasTrends, lambda client: client.trends()) == ["热搜 1", "热搜 2", "热搜 3"]
