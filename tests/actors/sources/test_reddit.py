"""Reddit's real recordings, the traps in its answers, and its feeds when there is no browser."""

import json
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import pytest

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Changed, LoggedOut, Login, NoBrowser
from actors.sources.platforms.reddit import parsing
from actors.sources.platforms.reddit.identity import from_id
from actors.sources.platforms.reddit.public_feeds import posts_in
from storage import items
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins.browser import saw
from tests.standins.network import virtual_world
from tests.standins.reddit import StandInReddit, atom, comment, community, listing, post


@pytest.fixture
def sample(shared):
    return lambda name: json.loads((shared / "samples/reddit" / name).read_bytes())


@pytest.fixture
def site():
    return StandInReddit()


@pytest.fixture
def reddit(site, tmp_path):
    @asynccontextmanager
    async def running(browser=site):
        async with linked(
            "reddit", tmp_path, virtual_world({"www.reddit.com": site.app}), browser=browser
        ) as link:
            await link.set_login(Login(Secret("me"), "u/me"))
            yield link

    return running


def answering(*answer):
    def page(task):
        (path,) = task.fetch
        return saw(task, (path, {"name": "me"}) if path.startswith("/api/me") else (path, *answer))

    return page


def search(link):
    return link.use(object, lambda client: client.search("pour & over", 1))


def read_list(link, name, cursor=""):
    return link.use(object, lambda client: client.read_account_list(name, cursor))


def at(*moment):
    return datetime(*moment, tzinfo=UTC).timestamp()


def test_the_real_popular_list(sample):
    recorded = sample("popular-hot.json")
    found, rows = parsing.posts(recorded), [child["data"] for child in recorded["data"]["children"]]
    first = found[0]
    assert [one.counters["likes"] for one in found] == [
        714,
        1934,
        2557,
        1942,
        2595,
        2982,
        4554,
        719,
        1777,
        3142,
    ]
    assert (first.key, first.title, first.topic) == (
        "reddit:t3_1skl1i1",
        'A medium rare "steak."',
        "r/StupidFood",
    )
    assert (first.published_s, first.author_id) == (at(2026, 4, 13, 19, 22, 1), "user001")
    assert first.duration_s == rows[0]["media"]["reddit_video"]["duration"]
    assert first.cover_url == rows[0]["preview"]["images"][0]["source"]["url"]
    gallery = rows[4]["media_metadata"][rows[4]["gallery_data"]["items"][0]["media_id"]]
    assert (found[4].cover_url, found[8].cover_url) == (gallery["s"]["u"], "")
    assert found[9].text.startswith("https://truthsocial.com/") and "](" not in found[9].text


def test_a_real_search(sample):
    found = parsing.posts(sample("search.json"))
    assert (len(found), found[0].key, found[0].published_s) == (
        6,
        "reddit:t3_3gpbiu",
        at(2015, 8, 12, 9, 8, 34),
    )
    assert found[0].text.startswith("solved Problem solved")


def test_a_real_thread(sample):
    (item,), comments = (
        parsing.opening_post(sample("comments.json")),
        parsing.comments(sample("comments.json")),
    )
    assert item.title == "Introducing Reddit Polls, An All-New Post Type"
    likes = [one.likes for one in comments]
    # Of its 14 comments, one was deleted.
    assert (
        len(comments) == 13 and likes == sorted(likes, reverse=True) and {223, 176, 130, 107, 25} < set(likes)
    )


def test_a_users_real_comments_are_no_uploads(sample):
    assert parsing.posts(sample("user-overview.json")) == []


def test_who_is_logged_in(sample):
    assert (
        parsing.own_name(sample("me.json"))
        == parsing.own_name({"data": sample("me.json")})
        == "PyAPITestUser2"
    )


@pytest.mark.parametrize(
    ("name", "file", "count", "first", "after"),
    [
        ("saved", "saved.json", 17, "reddit:favorite:t1_cmah042", None),
        ("saved", "user-overview.json", 13, "reddit:favorite:t1_optfyql", "t1_mzqqmaw"),
        ("upvoted", "upvoted.json", 9, "reddit:like:t3_3mrx9n", "t3_3203bi"),
        ("subscribed", "subscribed.json", 10, "reddit:follow:t5_2r0ij", None),
    ],
)
async def test_real_lists(reddit, sample, name, file, count, first, after, autojump_clock):
    async with reddit(answering(sample(file))) as link:
        page = await read_list(link, name)
        assert (len(page.events), page.events[0].event_id, page.next_cursor) == (count, first, after)
        assert {(event.origin, event.at_s) for event in page.events} == {("reddit", None)}
        for item in (event.item for event in page.events if event.kind is not EventKind.FOLLOW):
            assert item.title and link.platforms.identify(item.identity.url) == item.identity
        assert (await read_list(link, name, after or "")).next_cursor is None


async def test_a_real_refusal_skips_one_target(reddit, sample, autojump_clock):
    async with reddit(answering(sample("forbidden-403.json"), 403)) as link:
        assert await link.use(object, lambda client: client.uploads("spez")) == []
        assert await link.use(object, lambda client: client.comments(from_id("p1"))) == []
        assert link.problem is None


def test_a_real_feed(shared):
    found = posts_in((shared / "samples/reddit/subreddit-feed.xml").read_bytes())
    first = found[0]
    assert (len(found), first.identity, first.topic, first.author_id) == (
        25,
        from_id("157kyrd"),
        "r/homelab",
        "user000",
    )
    assert (first.published_s, first.counters) == (at(2023, 7, 23, 17, 38, 30), {})
    assert first.text.endswith("all of the 1G resources.") and not any("[link]" in one.text for one in found)
    assert any(one.cover_url.startswith("https://b.thumbs.redditmedia.com/") for one in found)


def test_only_what_is_fit_to_recommend_is_kept():
    rows = listing(
        post(1, stickied=True),
        post(2, over_18=True),
        post(3, promoted=True),
        post(4, selftext="[removed]"),
        post(5, name="../5"),
        post(
            6,
            author="[deleted]",
            score=-2,
            crosspost_parent_list=[{"selftext": "Inner", "url": "https://i.redd.it/a.png"}],
        ),
    )
    (item,) = parsing.posts(rows)
    assert (item.text, item.cover_url, item.author_id) == ("Inner", "https://i.redd.it/a.png", "")
    assert item.counters == {"comments": 2}


def test_comments_are_plain_text_with_their_links():
    body = (
        r"> **Try** [this one](https://a.example/Moka_(pot)?a=1&copy=2), or https://b.example/a\_b &#x200B;"
    )
    replies = listing(comment(9, body), comment(3, "[deleted]"), {"kind": "more", "data": {}})
    found = parsing.comments(
        [listing(post(1)), listing(comment(1, replies=replies), comment(5, stickied=True))]
    )
    assert [one.text for one in found] == [
        "Try this one https://a.example/Moka_(pot)?a=1&copy=2 , or https://b.example/a_b",
        "Try a finer grind",
    ]


async def test_following_a_profile_follows_its_user(reddit, autojump_clock):
    async with reddit(
        answering(listing(community("u_barista"), community("tea"), community("x", over18=True)))
    ) as link:
        assert [event.text for event in (await read_list(link, "subscribed")).events] == ["barista", "r/tea"]


@pytest.mark.parametrize("name", ["saved", "subscribed"])
async def test_another_accounts_lists_are_not_taken(reddit, site, name, autojump_clock):
    site.name = "someone"
    async with reddit() as link:
        with pytest.raises(LoggedOut, match="u/me"):
            await read_list(link, name)


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (Captured("", 403, "<html>No</html>"), "blocked.*180 more minutes"),
        (Captured("", 200, "<h1>whoa there, pardner!</h1>"), "blocked.*180 more minutes"),
        (Captured("https://www.reddit.com/login/?dest=a", 200, "<html>"), "Log in"),
        (Captured("", 401, "{}"), "Log in"),
        (Captured("", 503, ""), "HTTP 503"),
    ],
)
async def test_what_its_pages_and_statuses_mean(reddit, site, response, said, autojump_clock):
    async with reddit(lambda task: Visit(responses=(response,))) as link:
        with pytest.raises(Refusal, match=said):
            await search(link)
    assert site.feeds_read == []


async def test_many_are_described_at_once_and_names_stay_out_of_paths(reddit, site, autojump_clock):
    async with reddit() as link:
        wanted = [from_id(f"p{n}") for n in range(101)]
        other = link.platforms.identify("https://www.reddit.com/r/tea/")
        found = await link.use(object, lambda client: client.describe([other, *wanted]))
        assert await link.use(object, lambda client: client.uploads("../api/me")) == []
        assert await link.use(object, lambda client: client.ranking("a?b")) == []
    assert [one.identity for one in found] == wanted
    assert len(site.fetched) == 2 and all(path.endswith("&raw_json=1") for path in site.fetched)


async def test_without_the_extension_it_reads_the_feeds(reddit, site, autojump_clock):
    async with reddit(None) as link:
        first, second = await search(link)
        await link.database.write(lambda db: items.save(db, [first]))
        assert await link.use(object, lambda client: client.search("pour & over", 2)) == []
        assert await link.use(object, lambda client: client.related(first.identity)) == [second]
        assert await link.use(object, lambda client: client.ranking("popular")) == [first, second]
        assert await link.use(object, lambda client: client.uploads("barista")) == [first, second]
        with pytest.raises(NoBrowser):
            await link.use(object, lambda client: client.feed())
    assert site.feeds_read == [
        "/search.rss?q=pour+%26+over&sort=relevance&t=year&type=link&limit=25",
        "/r/espresso/top.rss?t=week&limit=25",
        "/r/popular/hot/.rss?limit=25",
        "/user/barista/submitted/.rss?sort=new&limit=25",
    ]


async def test_an_empty_feed_differs_from_a_changed_one(reddit, site, autojump_clock):
    async with reddit(None) as link:
        site.feed_answer = (200, {}, atom())
        assert await search(link) == []
        for body in ("<html>Welcome</html>", "{}", atom(post(1))[:60], atom(post(1, name="1"))):
            site.feed_answer = (200, {}, body)
            with pytest.raises(Changed):
                await search(link)


@pytest.mark.parametrize(
    ("status", "headers", "minutes"),
    [
        (429, {"retry-after": "1800"}, 30),
        (429, {"x-ratelimit-reset": "1200.0"}, 20),
        (429, {}, 10),
        (403, {}, 180),
    ],
)
async def test_a_feed_that_says_stop_is_obeyed(reddit, site, status, headers, minutes, autojump_clock):
    site.feed_answer = (status, headers, "")
    async with reddit(None) as link:
        with pytest.raises(Refusal, match=f"rests for {minutes} more"):
            await search(link)
