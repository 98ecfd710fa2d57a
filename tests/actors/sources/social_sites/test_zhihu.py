from functools import partial

import pytest

from actors.contracts.browsing import Visit
from actors.contracts.source import Changed, Comment, LoggedOut
from actors.sources.platforms.zhihu.identity import from_id
from storage.records import EventKind
from storage.wording import Refusal
from tests.standins.browser import saw
from tests.standins.loaded_pages import loaded
from tests.standins.zhihu import CREATOR, FIRST_ID, ME, SITE, Zhihu, answer, initial_data

RECORDED_ANSWER = from_id("answer:1936787046304842491", "1924054028658116132")


@pytest.fixture
def ask(ask):
    return partial(ask, "zhihu")


def page(path, body, status=200):
    return lambda task: saw(task, (f"{SITE}/api/{path}", body, status))


def listing(path, *rows):
    return page(path, {"data": rows, "paging": {"is_end": True}})


def first_screen(**state):
    return partial(loaded, html=initial_data(state))


async def test_a_recorded_search_loses_its_marks(ask, sample, autojump_clock):
    [found] = await ask(page("v4/search_v3", sample("zhihu/search_general.json")), "search", "kotlin", 1)
    assert found.identity.url == f"{SITE}/question/1924054028658116132/answer/1936787046304842491"
    assert (found.title, found.author_id, found.published_s) == (
        "如何评价kotlin？",
        "redacted-author-token",
        1754546015,
    )
    assert found.text.startswith("以前我也是Kotlin信徒，")
    assert found.counters == {"likes": 101, "comments": 71, "favorites": 42}


async def test_the_recorded_hot_list_gives_questions_with_no_author(ask, sample, autojump_clock):
    recorded = sample("zhihu/hot_list.json")
    hot = await ask(page("v3/feed/topstory/hot-lists/total", recorded), "ranking", "total")
    assert [(one.key, one.author, one.cover_url) for one in hot] == [
        (f"zhihu:question:{row['card_id'][2:]}", "", row["children"][0]["thumbnail"])
        for row in recorded["data"]
    ]
    assert (len(hot), hot[0].title[:4], hot[0].counters) == (15, "得州州长", {"comments": 454})


async def test_a_recorded_answer_and_pin_are_described(ask, sample, autojump_clock):
    screen = first_screen(
        entities={
            "answers": {"1": sample("zhihu/answer_detail.json")},
            "pins": {"2": sample("zhihu/pin.json")},
        }
    )
    described, pin = await ask(
        screen, "describe", [from_id(RECORDED_ANSWER.content_id), from_id("pin:2071001987873871220")]
    )
    assert (described.identity, described.tags, described.author) == (
        RECORDED_ANSWER,
        ("Kotlin",),
        "脱敏用户001",
    )
    assert pin.title.startswith("很多很多人忽略了极其重要的一点 | 世界本质是人吃人的 和非洲")
    assert pin.cover_url == "https://pic2.zhimg.com/100/v2-760863fb50b6145ea265d539bbad510f_720w.jpg"
    assert pin.counters == {"likes": 3, "comments": 0, "favorites": 3}


async def test_recorded_activities_are_feed_items_or_likes_at_the_time_of_the_vote(
    ask, sample, autojump_clock
):
    rows = sample("zhihu/moments_items.json")
    feed = await ask(listing("v3/feed/topstory/recommend", *rows), "feed")
    assert [(one.identity.url, one.title[:6], one.published_s) for one in feed] == [
        (f"{SITE}/question/421464371/answer/1955932881370223981", "周邦彦和姜夔", 1759110738),
        ("https://zhuanlan.zhihu.com/p/2001974164744081834", "十多年了，日", 1770087956),
    ]
    browser = listing("v3/moments/me/activities", *rows, rows[0] | {"verb": "MEMBER_ANSWER_QUESTION"})
    upvotes = await ask(browser, "read_account_list", "upvotes", "", me=ME)
    assert [(event.kind, event.at_s, event.item) for event in upvotes.events] == [
        (EventKind.LIKE, 1786858762, feed[0]),
        (EventKind.LIKE, 1786861154, feed[1]),
    ]


async def test_a_recorded_comment_and_one_with_a_wrapped_link(ask, sample, autojump_clock):
    linking = {"content": '看<a href="https://link.zhihu.com/?target=https%3A//a.example/b">这篇</a>'}
    browser = listing(
        "v4/comment_v5/answers/1936787046304842491/root_comment", linking, sample("zhihu/comment.json")
    )
    assert await ask(browser, "comments", RECORDED_ANSWER) == [
        Comment("我不在乎你其它的观点, 但是, 你骂Maven/Gradle的话, 那我们就是朋友.", "脱敏用户001", 37),
        Comment("看 这篇 https://a.example/b"),
    ]


async def test_long_ids_keep_their_digits_and_only_content_is_kept(ask, autojump_clock):
    rows = [
        {"object": {"type": "people", "id": "1", "name": "词客"}},
        {"type": "feed_advert", "target": answer(9)},
        {"type": "relevant_query"},
        {"object": answer(1) | {"question": {"name": "<em>vector</em>&lt;int&gt; 怎么用？"}}},
        {"object": answer(2) | {"question": None}},
    ]
    assert [(one.key, one.title) for one in await ask(listing("v4/search_v3", *rows), "search", "词", 1)] == [
        (f"zhihu:answer:{FIRST_ID + 1}", "vector<int> 怎么用？"),
        (f"zhihu:answer:{FIRST_ID + 2}", "先读小令 2"),
    ]


async def test_a_first_screen_is_enough_but_an_empty_one_says_nothing(ask, autojump_clock):
    hot = {"target": {"titleArea": {"text": "为什么？"}, "link": {"url": f"{SITE}/question/5"}}}
    assert [one.key for one in await ask(first_screen(topstory={"hotList": [hot]}), "ranking", "total")] == [
        "zhihu:question:5"
    ]
    with pytest.raises(Changed):
        await ask(first_screen(entities={"answers": {}}), "feed")
    silent = first_screen(entities={"users": {CREATOR: {"answerCount": 0, "articlesCount": 0}}})
    assert await ask(silent, "uploads", CREATOR) == []


async def test_uploads_join_articles_and_answers_and_related_finds_the_question(ask, autojump_clock):
    assert [one.identity.content_type for one in await ask(Zhihu(), "uploads", CREATOR)] == [
        "article"
    ] * 3 + ["answer"] * 3
    related = await ask(Zhihu(), "related", from_id(f"answer:{FIRST_ID + 1}"))
    assert [one.key for one in related] == [f"zhihu:answer:{FIRST_ID + n}" for n in (2, 3)]


async def test_every_list_is_read_to_its_end_by_the_sites_own_cursor(ask, autojump_clock):
    events = []
    for name in await ask(Zhihu(), "account_lists", me=ME):
        first = await ask(Zhihu(), "read_account_list", name, "", me=ME)
        last = await ask(Zhihu(), "read_account_list", name, first.next_cursor, me=ME)
        assert (last.next_cursor, last.is_cut_short) == (None, False)
        events += [*first.events, *last.events]
    assert [event.kind for event in events[::3]] == ["view", "like", "follow", "favorite"]
    assert (len({event.event_id for event in events}), events[0].at_s) == (12, 1_789_999_999)


async def test_a_list_that_wants_a_signature_is_partial_and_the_others_are_still_read(ask, autojump_clock):
    site = Zhihu()
    site.signed = ("read_history", "collections")
    pages = [
        await ask(site, "read_account_list", name, "", me=ME)
        for name in await ask(site, "account_lists", me=ME)
    ]
    assert [(len(one.events), one.is_cut_short) for one in pages] == [
        (0, True),
        (2, False),
        (2, False),
        (0, True),
    ]


@pytest.mark.parametrize(
    ("browser", "trouble", "words"),
    [
        (page("v4/search_v3", {"error": {"code": 40352}}, 403), Refusal, "rests for 60"),
        (lambda task: Visit(url=f"{SITE}/account/unhuman?type=a"), Refusal, "rests for 60"),
        (lambda task: Visit(url=f"{SITE}/signin?next=%2F"), LoggedOut, "Log in"),
        (
            page("v4/search_v3", {"error": {"code": 10003}}, 403),
            Refusal,
            "^Zhihu does not allow this to be read.$",
        ),
    ],
)
async def test_each_way_of_saying_no_is_told_apart(ask, browser, trouble, words, autojump_clock):
    with pytest.raises(trouble, match=words):
        await ask(browser, "search", "词", 1)
