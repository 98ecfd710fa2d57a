"""Hacker News, V2EX and Discourse forums: the real samples, and the traps of each."""

import json
from contextlib import asynccontextmanager
from datetime import datetime

import pytest
import trio

from actors.contracts.source import (
    Changed,
    Comment,
    Describes,
    HasAccount,
    HasComments,
    ListsUploads,
    LoggedOut,
    Ranks,
    Relates,
    Searches,
    Subscribes,
)
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources.json_fields import Fields
from actors.sources.platforms import hackernews, linuxdo, v2ex
from actors.sources.platforms.discourse import recognising
from actors.sources.platforms.discourse.parsing import Forum
from storage import subscriptions
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins.discourse import CREATED, StandInDiscourse, post, topic
from tests.standins.feeds import FAULTS, Answer, redirect
from tests.standins.hackernews import StandInHackerNews, comment, hit
from tests.standins.json_site import as_json
from tests.standins.network import EPOCH_S, virtual_world
from tests.standins.v2ex import StandInV2ex

FORUM = Forum("https://linux.do", lambda number, _slug: linuxdo.from_id(str(number)), {"14": "Support"})


@pytest.fixture
def sample(shared):
    return lambda name: json.loads((shared / "samples/communities" / name).read_bytes())


def at(written):
    return datetime.fromisoformat(written).timestamp()


def numbers(items):
    return [int(item.identity.content_id) for item in items]


def rests_s(link):
    return link.standing.value.cool_until_s - link.world.now()


def test_the_documented_hacker_news_item(sample):
    answer = Fields(sample("hn-item-doc-example.json"))
    story = hackernews.story(answer)
    assert (story.key, story.title, story.text) == ("hackernews:1", "Y Combinator", "ycombinator.com")
    assert story.counters == {"likes": 57}
    assert hackernews.discussion(answer) == [
        Comment('"the rising star of venture capital" -unknown VC eating lunch on SHR', "sama", 5),
        Comment("Is there anywhere to eat on Sandhill Road?", "pg", 5),
    ]


def test_the_real_v2ex_topic(sample):
    [item] = map(v2ex.topic, map(Fields, sample("v2ex-hot-subset.json")))
    assert (item.key, item.title) == ("v2ex:1256081", "大模型千千万，为什么非要用 Claude？")
    assert (item.topic, item.author_id, item.text) == ("程序员", "user001", "不理解，实在不理解...")
    assert (item.counters, item.published_s) == ({"comments": 152}, at("2026-11-11T02:41:24Z"))


def test_the_real_discourse_list(sample):
    answer = Fields(sample("discourse-latest.json"))
    first, *_ = every = FORUM.listed(answer, with_pinned=True)
    assert (numbers(every), numbers(FORUM.listed(answer))) == ([1149, 1150, 1148], [1148])
    assert (first.title, first.tags) == ("Specify per-item service catalogue approval type", ("Support",))
    assert first.counters == {"views": 30, "likes": 0, "comments": 3}
    assert first.published_s == at("2016-05-24T10:00:45.506Z")


def test_the_real_discourse_topic(sample):
    answer = Fields(sample("discourse-topic.json"))
    item = FORUM.whole(answer)
    assert (item.title, item.author, item.text) == (
        "[Support] uBlock Origin",
        "user001",
        "Post body replaced.",
    )
    assert item.counters == {"views": 13372, "likes": 11, "comments": 1}
    assert FORUM.replies(answer) == [Comment("Post body replaced.", "user001", 0)]
    assert numbers(FORUM.suggested(answer)) == [3943, 8097, 3038, 7717, 7734]


async def test_hacker_news_takes_questions_and_null_counts_but_no_job_adverts(tmp_path, autojump_clock):
    site = StandInHackerNews()
    question = hit(1, "Ask HN: Which kiln?", url=None, points=None, story_text="<p>Gas &amp; wood")
    site.hits = [question, hit(2, "Acme is hiring", _tags=["job", "front_page"]), hit(3, None)]
    async with linked("hackernews", tmp_path, virtual_world({"hn.algolia.com": site})) as link:
        [item] = await link.use(Ranks, lambda client: client.ranking("front_page"))
        assert await link.use(ListsUploads, lambda client: client.uploads("mei,(story)")) == []
        known, gone = hackernews.from_id("1"), hackernews.from_id("7")
        assert numbers(await link.use(Describes, lambda client: client.describe([gone, known]))) == [1]
    assert (item.topic, item.text, item.counters) == ("Ask HN", "Gas & wood", {"comments": 3})


def test_hacker_news_comments_spell_out_shortened_links_and_skip_the_deleted():
    link = '<a href="https:||blog.example|a-long-path">https:||blog.example|a...</a>'.replace("|", "&#x2F;")
    children = [comment(2, "Alone"), comment(3, f"See {link}", comment(4, None, comment(5, "Deep")))]
    said = hackernews.discussion(Fields({"id": 1, "children": children}))
    assert [one.text for one in said] == ["See https://blog.example/a-long-path", "Alone", "Deep"]


async def test_v2ex_names_the_node_in_every_list_and_drops_promotions(tmp_path, autojump_clock):
    async with linked("v2ex", tmp_path, virtual_world({"www.v2ex.com": StandInV2ex()})) as link:
        hot = await link.use(Ranks, lambda client: client.ranking("hot"))
        tab = await link.use(Ranks, lambda client: client.ranking("tech"))
        [beside] = await link.use(Relates, lambda client: client.related(hot[0].identity))
        own = await link.use(ListsUploads, lambda client: client.uploads("mei"))
        best, _ = await link.use(HasComments, lambda client: client.comments(hot[0].identity))
        assert await link.use(ListsUploads, lambda client: client.uploads("nobody")) == []
    shown = [
        [(item.key, item.title, item.topic, item.author_id) for item in some] for some in (hot, tab, [beside])
    ]
    assert shown[0] == shown[1] and shown[2] == [("v2ex:2", "[开源] 写了一个记账工具", "程序员", "mei")]
    assert (numbers(hot), numbers(own), best.author, hot[0].text) == ([1, 2, 3], [2, 1], "bo", "正文")


@pytest.mark.parametrize(
    ("status", "headers", "wait_s"),
    [
        (429, {"retry-after": "900"}, 900),
        (429, {"x-rate-limit-reset": str(int(EPOCH_S) + 1200)}, 1200),
        (403, {"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(int(EPOCH_S) + 1200)}, 1200),
        (429, {"retry-after": "9" * 400}, DAY_S),
        (429, {}, HOUR_S),
    ],
)
async def test_v2ex_rests_as_long_as_it_is_asked_to(tmp_path, autojump_clock, status, headers, wait_s):
    site = StandInV2ex()
    site.misbehave(Answer("", status, headers))
    async with linked("v2ex", tmp_path, virtual_world({"www.v2ex.com": site})) as link:
        with pytest.raises(Refusal, match="too fast"):
            await link.use(Ranks, lambda client: client.ranking("hot"))
        assert rests_s(link) == wait_s


def test_a_discourse_list_leaves_out_what_is_private_promoted_or_adult():
    rows = [
        topic(1, "Kept", tags=[{"id": 1, "name": "glaze"}], category_id=14, image_url="/uploads/1.png"),
        topic(2, "A message", archetype="private_message"),
        topic(3, "Unlisted", visible=False),
        topic(4, "Buy", tags=["高级推广"]),
        topic(5, "Adult", tags=["NSFW"]),
        {"id": 6},
    ]
    [item] = FORUM.listed(Fields({"users": [{"id": 1, "username": "mei"}], "topic_list": {"topics": rows}}))
    assert (item.tags, item.author, item.cover_url) == (
        ("Support", "glaze"),
        "mei",
        "https://linux.do/uploads/1.png",
    )


def test_discourse_replies_come_best_first_with_the_links_that_lead_somewhere():
    linking = '<a class="mention" href="/u/mei">@mei</a> see <a href="/t/topic/9">this</a>'
    stream = [post(1, "Opening"), post(2, "Plain"), post(3, linking, 7), post(4, "Closed", post_type=3)]
    said = FORUM.replies(Fields({"post_stream": {"posts": stream}}))
    assert said == [Comment("@mei see this https://linux.do/t/topic/9", "lan", 7), Comment("Plain", "lan")]


@pytest.fixture
def forum():
    return StandInDiscourse()


@pytest.fixture
def in_tab(forum, tmp_path):
    @asynccontextmanager
    async def run():
        async with linked("linuxdo", tmp_path, virtual_world(), browser=forum.in_browser) as link:
            await link.set_login(await link.use(HasAccount, lambda client: client.verify_cookie(Secret(""))))
            yield link

    return run


async def read_all(link, name):
    events, cursor = [], ""
    while cursor is not None:
        page = await link.use(HasAccount, lambda client, at=cursor: client.read_account_list(name, at))
        events, cursor = [*events, *page.events], page.next_cursor
    return events


async def test_a_search_hit_in_a_reply_does_not_lend_the_topic_its_author(in_tab, forum, autojump_clock):
    async with in_tab() as link:
        found = await link.use(Searches, lambda client: client.search("kiln", 1))
        assert await link.use(Searches, lambda client: client.search("k", 1)) == []
    assert [(item.author, item.topic) for item in found] == [("bo", "Firing"), ("", "Firing"), ("", "Firing")]
    assert forum.requests.count("/site.json") == 1


async def test_linuxdo_falls_back_from_calls_that_it_lacks_and_passes_restricted_topics(
    in_tab, forum, autojump_clock
):
    forum.pages = dict.fromkeys(("/hot.json", "/topics/similar_to.json"), as_json({}, 404))
    forum.pages["/t/1.json"] = as_json(topic(1, "Seed", suggested_topics=[topic(8, "Suggested")]))
    forum.pages["/t/2.json"] = as_json({"error_type": "invalid_access"}, 403)
    seed, restricted = linuxdo.from_id("1"), linuxdo.from_id("2")
    async with in_tab() as link:
        assert len(await link.use(Ranks, lambda client: client.ranking("hot"))) == 5
        assert numbers(await link.use(Relates, lambda client: client.related(seed))) == [8]
        assert numbers(await link.use(Describes, lambda client: client.describe([restricted, seed]))) == [1]


@pytest.mark.parametrize(
    ("answer", "said", "wait_s"),
    [
        (FAULTS["challenge"], "verification", HOUR_S),
        (as_json({"extras": {"wait_seconds": 900}}, 429), "too fast", 900),
    ],
)
async def test_a_challenge_or_limit_is_not_taken_for_a_restricted_topic(
    in_tab, forum, autojump_clock, answer, said, wait_s
):
    forum.pages["/t/1.json"] = answer
    async with in_tab() as link:
        with pytest.raises(Refusal, match=said):
            await link.use(HasComments, lambda client: client.comments(linuxdo.from_id("1")))
        assert rests_s(link) == wait_s


async def test_the_accounts_lists_are_read_to_their_ends(in_tab, forum, autojump_clock):
    forum.bookmarks += [
        {"bookmarkable_type": "Post", "bookmarkable_id": 77, "topic_id": 3, "title": "A reply's topic"},
        {"bookmarkable_type": "Chat::Message", "bookmarkable_id": 78, "title": "A chat"},
        {"bookmarkable_type": "Topic", "bookmarkable_id": 79, "title": "Hi", "archetype": "private_message"},
    ]
    forum.likes = [{"topic_id": number, "title": "Liked", "created_at": CREATED} for number in range(1, 8)]
    async with in_tab() as link:
        saved, liked, read = [await read_all(link, name) for name in ("bookmarks", "likes", "read")]
        assert await read_all(link, "read") == read
    assert [numbers(event.item for event in some) for some in (saved, liked, read)] == [
        [1, 3],
        [1, 2, 3, 4, 5, 6, 7],
        [1, 2, 3, 4, 5],
    ]
    assert [(some[0].kind, some[0].at_s) for some in (saved, liked, read)] == [
        (EventKind.FAVORITE, at(CREATED)),
        (EventKind.LIKE, at(CREATED)),
        (EventKind.VIEW, None),
    ]


async def test_another_persons_session_is_not_read_as_the_users(in_tab, forum, autojump_clock):
    async with in_tab() as link:
        forum.user = "guest"
        with pytest.raises(LoggedOut, match="another"):
            await read_all(link, "read")


@pytest.mark.parametrize(
    ("path", "folder", "section"),
    [
        ("/", "", ""),
        ("/latest?order=views", "", ""),
        ("/community/t/a-slug/12/3", "/community", ""),
        ("/c/firing/gas/4/l/top", "", "/c/firing/gas/4"),
        ("/forum/tag/glaze/", "/forum", "/tag/glaze"),
    ],
)
def test_any_page_of_a_forum_leads_to_the_forum_or_its_section(path, folder, section):
    assert recognising.split(f"https://forum.example{path}") == (f"https://forum.example{folder}", section)


@asynccontextmanager
async def following(folder, hosts, *addresses):
    async with linked("discourse", folder, virtual_world(hosts)) as link:
        for address in addresses:
            added = await link.use(Subscribes, lambda client, typed=address: client.subscribe(typed, ""))
            await link.database.write(lambda db, one=added: subscriptions.add(db, one))
        yield link


async def kilns(link):
    return await link.use(Searches, lambda client: client.search("kiln", 1))


async def test_a_category_of_a_forum_at_home_is_followed_and_its_password_stays_out_of_links(
    tmp_path, autojump_clock
):
    forum = StandInDiscourse("/talk")
    forum.topics.append(topic(9, "Clay", category_id=5, slug="clay"))
    async with following(tmp_path, {"nas.lan": forum}, "http://me:pw@nas.lan/talk/c/clay/5") as link:
        [candidate] = (await link.use(Subscribes, lambda client: client.browse())).candidates
        assert len(await kilns(link)) == 3
    assert (candidate.item.identity.url, candidate.lead.subject) == (
        "http://nas.lan/talk/t/clay/9",
        "Potters",
    )
    assert all("authorization" in asked.headers for asked in forum.requests)


async def test_a_forum_cannot_send_its_reader_into_the_users_network(forum, tmp_path, autojump_clock):
    nas = StandInDiscourse()
    async with following(tmp_path, {"forum.example": forum, "nas.lan": nas}, "forum.example") as link:
        forum.pages = {
            path: redirect(302, f"http://nas.lan{path}") for path in ("/latest.json", "/search.json")
        }
        with pytest.raises(Refusal, match="private address"):
            await kilns(link)
        assert (await link.use(Subscribes, lambda client: client.browse())).candidates == []
    assert nas.requests == []


async def test_a_forum_that_limits_searches_rests_alone_even_across_a_restart(
    forum, tmp_path, autojump_clock
):
    hosts = {"forum.example": forum, "other.example": StandInDiscourse()}
    async with following(tmp_path, hosts, *hosts, "other.example/c/firing/4") as link:
        assert len(await kilns(link)) == 6
        forum.misbehave(Answer("", 429, {"retry-after": "7200"}))
        assert len(await kilns(link)) == 3
        limited, *others = await link.database.read(subscriptions.load)
        assert (
            "later" in limited.problem.en and not any(one.problem for one in others) and link.problem is None
        )
    async with following(tmp_path, hosts) as link:
        await trio.sleep(HOUR_S)
        assert len(await kilns(link)) == 3
        await trio.sleep(HOUR_S)
        assert len(await kilns(link)) == 6


def test_a_list_of_unreadable_rows_is_a_change():
    with pytest.raises(Changed):
        FORUM.listed(Fields({"topic_list": {"topics": [{"key": 1, "name": "New"}]}}))
    with pytest.raises(Changed):
        v2ex.topics_in_feed(b'<rss version="2.0"><channel><item><title>A</title></item></channel></rss>', "")
