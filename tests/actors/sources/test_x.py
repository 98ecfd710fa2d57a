"""X's real recordings, through its real link, and the traps in its answers."""

import gzip
import json
from datetime import UTC, datetime

import pytest
from attrs import evolve

from actors.contracts.browsing import Captured, Visit
from actors.contracts.source import Changed, LoggedOut, Login, Trouble
from actors.contracts.world import DAY_S
from actors.sources.platforms.x.identity import from_id
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins.browser import saw
from tests.standins.network import virtual_world
from tests.standins.x import StandInX, address, entry, module, post_entry, profile_link, timeline, tweet, user


@pytest.fixture
def sample(shared):
    def read(name):
        content = (shared / "samples/x" / name).read_bytes()
        return json.loads(gzip.decompress(content) if name.endswith(".gz") else content)

    return read


@pytest.fixture
def ask(tmp_path):
    """Run work on the client, while every page loads these answers: an operation, a body, perhaps a status."""

    async def ask(work, *answers, site=None):
        def page(task):
            return saw(task, *((address(name), *rest) for name, *rest in answers), html=profile_link("Me"))

        async with linked("twitter", tmp_path, virtual_world(), browser=site or page) as link:
            await link.set_login(Login(Secret("me"), "@me"))
            try:
                return await link.use(object, work)
            except Refusal as refusal:
                refusal.rest_s = max(0, link.standing.value.cool_until_s - link.world.now())
                return refusal

    return ask


def search(client):
    return client.search("tesla", 1)


def ids(items):
    return [item.identity.content_id for item in items]


async def test_a_real_search(ask, sample, autojump_clock):
    found = await ask(search, ("SearchTimeline", sample("SearchTimeline.json")))
    assert [one.counters["likes"] for one in found] == [312, 543, 1842, 121, 166, 200, 154, 104]
    first, video, quoting = found[0], found[1], found[-1]
    assert (first.identity, first.author, first.author_id) == (
        from_id("2074976613713031490"),
        "User 001",
        "user001",
    )
    assert first.published_s == datetime(2026, 7, 8, 21, 59, 10, tzinfo=UTC).timestamp()
    assert first.title == "In Europe*, 4.7k Tesla sales were reported for the week of June 29 to July 5."
    assert first.text.endswith("(~60% of Tesla sales in Europe)") and first.counters["views"] > 312
    assert video.cover_url.startswith("https://pbs.twimg.com/") and quoting.cover_url == ""
    assert quoting.text.endswith("https://teslascope.com/software/2026.20.6.1”")
    assert all(one.from_source and "t.co/" not in one.text for one in found)


async def test_a_real_profile_gives_its_own_posts_newest_first(ask, sample, autojump_clock):
    answers = (
        ("UserByScreenName", sample("UserByScreenName.json")),
        ("UserTweets", sample("UserTweets.json.gz")),
    )
    found = await ask(lambda client: client.uploads("xdevelopers"), *answers)
    assert [one.counters["likes"] for one in found] in ([365, 45, 5569], [45, 365, 5569])
    assert found[-1].title.startswith("Officially launching X API Pay-Per-Use")
    assert isinstance(await ask(lambda client: client.uploads("xdevelopers"), answers[0]), Changed)


async def test_reposts_give_their_originals(ask, sample, autojump_clock):
    """The envelope is constructed: a profile's recording stands for the home timeline."""
    found = await ask(lambda client: client.feed(), ("HomeLatestTimeline", sample("UserTweets.json.gz")))
    assert len(found) == 10 and (ids(found)[1], found[1].author_id) == ("2083289084567724316", "user001")
    assert found[4].text.startswith("ladies & gentlemen") and not any("RT @" in one.text for one in found)


async def test_a_real_post_inside_a_wrapper(ask, sample, autojump_clock):
    (quoting,) = await ask(search, ("SearchTimeline", timeline(sample("entry-visibility-wrapper.json"))))
    assert quoting.text.startswith("Looks to be a very useful and necessary venture “CSPC is launching")


async def test_a_real_conversation(ask, sample, autojump_clock):
    answer, post = ("TweetDetail", sample("TweetDetail.json")), from_id("1649191520250245121")
    comments = await ask(lambda client: client.comments(post), answer)
    assert [one.likes for one in comments] == [165, 134, 126, 73, 72, 8, 6]
    assert comments[1].text.endswith("Apply here: https://shorturl.at/uwAKZ")
    assert comments[5].text == "This is terrible!"
    (item,) = await ask(lambda client: client.describe([post]), answer)
    assert (item.identity, item.counters["likes"], item.author_id) == (post, 426, "XDevelopers")


async def test_the_older_shape_of_a_user_and_suggestions_below_a_post(ask, sample, autojump_clock):
    answer, post = (
        ("TweetDetail", sample("TweetDetail-older-user-shape.json")),
        from_id("1696922210588410217"),
    )
    (item,) = await ask(lambda client: client.describe([post]), answer)
    assert (item.author_id, item.counters["likes"]) == ("user001", 184)
    assert await ask(lambda client: client.comments(post), answer) == []


async def test_real_trends(ask, sample, autojump_clock):
    trends = await ask(lambda client: client.trends(), ("GenericTimelineById", sample("Trends.json")))
    assert len(trends) == 5 and trends[0] == "Football Legend Kevin Keegan Dies at 75 After Cancer Battle"


async def test_real_follows(ask, sample, autojump_clock):
    page = await ask(lambda c: c.read_account_list("following", ""), ("Following", sample("Following.json")))
    assert [event.text for event in page.events] == [f"User 00{n}" for n in range(1, 7)]
    assert page.events[0].event_id == "twitter:follow:9000000001" and not page.is_cut_short


async def test_only_real_posts_are_kept(ask, autojump_clock):
    rows = timeline(
        post_entry(tweet(1), "promoted-tweet"),
        post_entry(tweet(2), promotedMetadata={}),
        module("conversationthread-3", post_entry(tweet(3), "promoted-tweet")),
        post_entry(tweet(4, possibly_sensitive=True)),
        post_entry({"__typename": "TweetTombstone"}),
        post_entry({}),
        post_entry({"rest_id": "5"}),
        post_entry({"__typename": "TweetWithVisibilityResults", "tweet": tweet(6, "https://t.co/picture")}),
        post_entry(tweet(7, "Shots #espresso, not a&amp;b#c")),
        post_entry(tweet(8, retweeted_status_result={"result": tweet(7)})),
    )
    picture, tagged = await ask(search, ("SearchTimeline", rows))
    assert (picture.key, picture.title, picture.counters) == ("twitter:6", "@barista", {"likes": 3})
    assert (tagged.key, tagged.tags) == ("twitter:7", ("espresso",))


@pytest.mark.parametrize(
    "answers",
    [
        [],
        [("SearchTimelineExtras", timeline(post_entry(tweet(1))))],
        [("SearchTimeline", timeline(post_entry(tweet(1), "post")))],
        [("SearchTimeline", timeline(entry("tweet-1", "TimelinePost")))],
        [("SearchTimeline", timeline(post_entry({"rest_id": "1", "details": {}})))],
        [("SearchTimeline", {"data": {"instructions": [{"type": "TimelineClearCache"}]}})],
    ],
)
async def test_a_new_form_is_not_an_empty_list(ask, answers, autojump_clock):
    assert isinstance(await ask(search, *answers), Changed)


@pytest.mark.parametrize(
    ("code", "status", "kind", "rest_s"),
    [
        (88, 200, Refusal, 900),
        (326, 403, Refusal, DAY_S),
        (226, 200, Refusal, DAY_S),
        (32, 401, LoggedOut, 0),
        (None, 403, LoggedOut, 0),
        (130, 200, Trouble, 0),
    ],
)
async def test_what_its_errors_mean(ask, code, status, kind, rest_s, autojump_clock):
    refusal = await ask(search, ("SearchTimeline", {"errors": [{"code": code}]}, status))
    assert (type(refusal), refusal.rest_s) == (kind, rest_s)


@pytest.mark.parametrize(
    "visit",
    [
        Visit(url="https://x.com/account/access"),
        Visit(responses=(Captured(address("SearchTimeline"), 403, "<html>Wait</html>"),)),
    ],
)
async def test_a_challenge_stops_it_for_a_day(ask, visit, autojump_clock):
    assert (await ask(search, site=lambda task: visit)).rest_s == DAY_S


async def test_warnings_and_a_failed_scroll_lose_nothing(ask, autojump_clock):
    warned = timeline(post_entry(tweet(1))) | {"errors": [{"code": 214}]}
    assert ids(await ask(search, ("SearchTimeline", warned), ("SearchTimeline", {}, 503))) == ["1"]


async def test_what_is_gone_is_no_fault(ask, autojump_clock):
    gone = ("TweetDetail", {"errors": [{"code": 144}], "data": {}})
    assert await ask(lambda client: client.describe([from_id("1")]), gone) == []
    private = user("barista")["result"] | {"privacy": {"protected": True}}
    for data in ({}, {"user": {"result": {"__typename": "UserUnavailable"}}}, {"user": {"result": private}}):
        assert await ask(lambda client: client.uploads("barista"), ("UserByScreenName", {"data": data})) == []


async def test_a_list_is_cut_short_unless_its_end_was_reached(ask, autojump_clock):
    def likes(client):
        return client.read_account_list("likes", "")

    full = ("Likes", timeline(post_entry(tweet(1))))
    cut, whole = await ask(likes, full), await ask(likes, full, ("Likes", timeline()))
    assert cut == evolve(whole, is_cut_short=True) and not whole.is_cut_short
    (event,) = whole.events
    assert (event.event_id, event.kind, event.at_s) == ("twitter:like:1", EventKind.LIKE, None)


async def test_another_accounts_bookmarks_are_not_taken(ask, autojump_clock):
    site = StandInX()
    site.handle = "someone"
    refusal = await ask(lambda client: client.read_account_list("bookmarks", ""), site=site)
    assert isinstance(refusal, LoggedOut) and "@me" in refusal.text.en
    login = await ask(lambda client: client.verify_cookie(Secret("")), site=site)
    assert login == Login(Secret("someone"), "@someone")


async def test_text_stays_text_in_an_address(ask, autojump_clock):
    site = StandInX()
    await ask(lambda client: client.search("咖啡&f=live #1", 1), site=site)
    assert await ask(lambda client: client.uploads("settings/account"), site=site) == []
    assert [task.url for task in site.tasks] == [
        "https://x.com/search?q=%E5%92%96%E5%95%A1%26f%3Dlive%20%231"
    ]
