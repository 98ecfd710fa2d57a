"""The client behind its real link, against the stand-in and against recorded answers."""

import json
from functools import partial

import pytest

from actors.sources.platforms.bangumi import SOURCE
from storage.records import EventKind, Verdict
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.asking import asking
from tests.standins.bangumi import HOST, TOKEN, StandInBangumi, collected, subject
from tests.standins.network import virtual_world

COLLECTIONS = "/v0/users/sai_fan/collections"


@pytest.fixture
def site():
    return StandInBangumi([subject(number, f"星际 {number}") for number in range(1, 61)])


@pytest.fixture
def bangumi(tmp_path, site):
    return partial(asking, "bangumi", tmp_path, virtual_world({HOST: site}))


@pytest.fixture
def replay(site, shared):
    """Have the stand-in answer a path with a real response, and return that response."""

    def serve(path, name, status=200):
        body = json.loads((shared / "samples" / "bangumi" / f"{name}.json").read_bytes())
        # These rows were saved without their envelope.
        site.canned[path] = status, {"data": body, "total": len(body)} if path == COLLECTIONS else body
        return body

    return serve


def numbers(items):
    return [int(item.identity.content_id) for item in items]


async def connect(ask, pasted):
    await ask.link.set_login(await ask("verify_cookie", Secret(pasted)))


async def read_all(ask, cursor=""):
    pages = [await ask("read_account_list", "collection", cursor)]
    while pages[-1].next_cursor:
        pages.append(await ask("read_account_list", "collection", pages[-1].next_cursor))
    return numbers(event.item for page in pages for event in page.events), pages[-1].is_cut_short


async def test_search_pages_follow_on_until_past_the_end(bangumi, autojump_clock):
    async with bangumi() as ask:
        found = [item for page in range(1, 6) for item in await ask("search", "星际", page)]
        assert (numbers(found), ask.link.problem) == (list(range(1, 61)), None)


async def test_discovery_carries_no_token_and_gives_nothing_adult(bangumi, site, autojump_clock):
    site.subjects[1]["nsfw"] = True
    seed, adult = SOURCE.from_id("1"), SOURCE.from_id("2")
    operations = [("search", "星", 1), ("related", seed), ("describe", [seed, adult])]
    async with bangumi() as ask:
        await connect(ask, TOKEN)
        site.requests.clear()
        for operation in [*operations, ("ranking", "best anime"), ("ranking", "airing")]:
            found = numbers(await ask(*operation))
            assert found and 2 not in found
    assert {bearer for _, bearer in site.requests} == {None}


async def test_what_is_new_has_been_released(bangumi, site, autojump_clock):
    # The stand-in's clock starts on 15 January 2027.
    days = ("2029-01-01", "2027-01-30", "2026-12-20", None)
    site.subjects = [subject(number, "新作", 4, date=day) for number, day in enumerate(days)]
    async with bangumi() as ask:
        found = {section: numbers(await ask("ranking", section)) for section in SOURCE.ranking_sections}
    assert (found["new games"], found["best games"], found["best books"]) == ([2], [0, 1, 2, 3], [])


async def test_a_merged_subject_is_followed_and_a_missing_one_skipped(bangumi, site, autojump_clock):
    site.merged[99] = 5
    async with bangumi() as ask:
        assert numbers(await ask("describe", [SOURCE.from_id("404"), SOURCE.from_id("99")])) == [5]


@pytest.mark.parametrize(
    ("infobox", "author"),
    [
        ([{"key": "厂牌", "value": "Warp"}, {"key": "艺术家", "value": "!!!"}], "!!!"),
        ([{"key": "艺术家", "value": [{"v": "甲"}, {"k": "主唱", "v": "乙"}, {"v": None}]}], "甲、乙"),
        ([{"key": "艺术家", "value": None}, {"key": "作曲", "value": 7}], ""),
        (None, ""),
    ],
)
async def test_the_maker_comes_from_the_infobox(bangumi, site, autojump_clock, infobox, author):
    site.subjects = [subject(1, "唱片", 3, infobox=infobox, images=None, date="1969-09-26")]
    async with bangumi() as ask:
        [item] = await ask("describe", [SOURCE.from_id("1")])
    assert (item.author, item.tags, item.cover_url, item.published_s) == (author, ("音乐",), "", None)


@pytest.mark.parametrize(
    "pasted",
    [" sai_fan\n", "@sai_fan", "bgm.tv/user/sai_fan", "https://bangumi.tv/anime/list/sai_fan/collect"],
)
async def test_a_name_or_a_profile_link_reads_what_is_public(bangumi, site, autojump_clock, pasted):
    site.collection = [collected(row, private=row["id"] == 2) for row in site.subjects]
    async with bangumi() as ask:
        await connect(ask, pasted)
        assert ask.link.standing.value.account_name == "测试用户"
        assert await read_all(ask) == ([1, *range(3, 61)], False)


@pytest.mark.parametrize(
    ("pasted", "said", "requests"),
    [
        ("测试用户", "not your nickname", 0),
        ("../me", "Paste", 0),
        ("https://bgm.tv/subject/253", "Paste", 0),
        (f"{TOKEN}\r\nX: 1", "Paste", 0),
        ("nobody", "no such user", 1),
        ("x" * 40, "may have expired", 1),
    ],
)
async def test_what_cannot_connect_an_account_says_why(bangumi, site, autojump_clock, pasted, said, requests):
    async with bangumi() as ask:
        with pytest.raises(Refusal, match=said):
            await connect(ask, pasted)
    assert len(site.requests) == requests


async def test_a_token_that_expires_is_tried_once_and_the_public_part_is_read(
    bangumi, site, autojump_clock, caplog
):
    site.collection = [collected(row, private=row["id"] == 2) for row in site.subjects]
    async with bangumi() as ask:
        await connect(ask, f"Bearer {TOKEN}")
        assert await read_all(ask) == (list(range(1, 61)), False)
        site.expire_token()
        site.requests.clear()
        assert await read_all(ask) == ([1, *range(3, 61)], True)
    assert [bool(bearer) for _, bearer in site.requests] == [True, False, False]
    assert "only public entries" in caplog.text and TOKEN not in caplog.text


async def test_a_cursor_that_outlived_its_list_starts_again(bangumi, site, autojump_clock):
    site.collection = [collected(site.subjects[0])]
    async with bangumi() as ask:
        await connect(ask, "sai_fan")
        assert await read_all(ask, "50") == ([1], False)


async def test_a_score_says_more_than_a_shelf(bangumi, site, autojump_clock):
    meanings = {
        (1, 0): (EventKind.FAVORITE, None),
        (3, 0): (EventKind.VIEW, None),
        (2, 7): (EventKind.VIEW, None),
        (5, 8): (EventKind.LIKE, None),
        (2, 4): (EventKind.FEEDBACK, Verdict.DISLIKE),
        (5, 0): (EventKind.FEEDBACK, Verdict.DISMISS),
    }
    site.collection = [collected(site.subjects[0], *entry) for entry in meanings]
    async with bangumi() as ask:
        await connect(ask, "sai_fan")
        events = (await ask("read_account_list", "collection", "")).events
    assert [(event.kind, event.verdict) for event in events] == list(meanings.values())
    # An entry is recorded again only when its meaning changes.
    assert len({event.event_id for event in events}) == len(set(meanings.values()))


@pytest.mark.parametrize(
    ("number", "title", "tags", "author", "collectors"),
    [
        (253, "星际牛仔", ("动画", "科幻"), "渡辺信一郎", 34_052),
        (342254, "蓦然回首", ("书籍", "日本"), "藤本タツキ", 5718),
        (431295, "巴别塔圣歌", ("游戏", "解谜"), "Focus Entertainment", 304),
        (
            224973,
            "超级弹丸论破2舞台剧~再见了绝望学园~2017",
            ("三次元", "日本"),
            "横浜流星、伊藤萌々香、鈴木拡樹",
            29,
        ),
    ],
)
async def test_real_subjects(bangumi, autojump_clock, replay, number, title, tags, author, collectors):
    row = replay(f"/v0/subjects/{number}", f"subject_{number}")
    async with bangumi() as ask:
        [item] = await ask("describe", [SOURCE.from_id(str(number))])
    assert (item.title, item.tags[:2], item.author) == (title, tags, author)
    assert (item.counters["favorites"], item.cover_url) == (collectors, row["images"]["common"])
    rated = (
        item.counters.get("score_tenths", 0) / 10,
        item.counters.get("raters", 0),
        item.counters.get("rank", 0),
    )
    assert rated == (row["rating"]["score"], row["rating"]["total"], row["rating"]["rank"])
    assert item.text[:10] == row["summary"].strip()[:10] and item.published_s


async def test_real_relations_calendar_and_error(bangumi, autojump_clock, replay):
    relations, days = replay("/v0/subjects/1/subjects", "subject_relations"), replay("/calendar", "calendar")
    replay("/v0/search/subjects", "error_400", 400)
    async with bangumi() as ask:
        related, airing = await ask("related", SOURCE.from_id("1")), await ask("ranking", "airing")
        with pytest.raises(Refusal, match="HTTP 400"):
            await ask("search", "星", 1)
    assert numbers(related) == [row["id"] for row in relations if row["type"] != 3] and len(related) == 7
    assert numbers(airing) == [row["id"] for day in days for row in day["items"]] and len(airing) == 21
    assert (airing[0].title, airing[0].published_s) == ("神渴望着游戏。", 1711929600)
    assert airing[0].cover_url == "https://lain.bgm.tv/pic/cover/l/2a/6d/365952_7Rqt3.jpg"


async def test_real_account(bangumi, autojump_clock, replay):
    rows = replay(COLLECTIONS, "user_collections_rows")
    replay("/v0/me", "me")
    async with bangumi() as ask:
        login = await ask("verify_cookie", Secret(TOKEN))
        await connect(ask, "sai_fan")
        events = (await ask("read_account_list", "collection", "")).events
    assert (login.account_name, login.secret.value) == ("example", f"900001 {TOKEN}")
    assert numbers(event.item for event in events) == [row["subject_id"] for row in rows]
    assert [event.kind is EventKind.LIKE for event in events] == [row["rate"] >= 8 for row in rows]
    assert {(event.origin, event.at_s) for event in events} == {("bangumi", None)}
    first = events[0].item
    assert (first.title, first.tags[:2]) == ("莉可丽丝：友谊是时间的窃贼", ("动画", "原创"))
    assert first.text.startswith("喫茶リコリコ") and first.counters["favorites"] == 8444
