"""The client behind its real link, against the stand-in and against recorded answers."""

import gzip
import json
import re
from datetime import datetime
from functools import partial

import pytest
import trio

from actors.contracts.browsing import Visit
from actors.contracts.source import Changed
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources.platforms.youtube import SOURCE, figures
from storage.wording import Refusal
from tests.actors.sources.asking import asking
from tests.standins import youtube as standin
from tests.standins.network import virtual_world
from tests.standins.youtube import FEED, StandInYouTube, lockup, renderer, video

COFFEE = [video(number, f"Coffee <{number}> & more", "Beans") for number in range(70)]
STARS = video(100, "Black holes", "Night Sky")
SEED = SOURCE.from_id(COFFEE[0]["id"])
CHANNEL = COFFEE[0]["channel_id"]


@pytest.fixture
def site():
    return StandInYouTube([*COFFEE, STARS])


@pytest.fixture
def youtube(tmp_path, site):
    return partial(asking, "youtube", tmp_path, virtual_world(dict.fromkeys(standin.HOSTS, site)))


@pytest.fixture
def recorded(shared):
    def read(name):
        [path] = (shared / "samples" / "youtube").glob(f"{name}.*")
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    return read


def ids(found):
    return [one["id"] if isinstance(one, dict) else one.identity.content_id for one in found]


def endpoints(site):
    return [endpoint for endpoint, _ in site.requests]


async def test_a_later_page_takes_one_request_with_its_token_and_is_reached_without(
    youtube, site, autojump_clock
):
    async with youtube() as ask:
        pages = [await ask("search", "coffee", page) for page in (1, 2)]
        assert (ids(pages[0] + pages[1]), len(site.requests)) == (ids(COFFEE[:40]), 2)
        site.expire_tokens()
        assert ids(await ask("search", "coffee", 3)) == ids(COFFEE[40:60])
    async with youtube() as ask:
        assert ids(await ask("search", "coffee", 2)) == ids(COFFEE[20:40])
        assert await ask("search", "black holes", 2) == []


async def test_only_videos_that_can_be_watched_are_taken_from_a_page(youtube, site, autojump_clock):
    members = {"badges": [{"metadataBadgeRenderer": {"style": "BADGE_STYLE_TYPE_MEMBERS_ONLY"}}]}
    site.canned["search"] = standin.search_page(
        [
            {"adSlotRenderer": {"content": {"videoRenderer": renderer(COFFEE[0])}}},
            {"videoRenderer": renderer(COFFEE[1]) | members},
            {"videoRenderer": renderer(COFFEE[2]) | {"upcomingEventData": {}}},
            {"videoRenderer": renderer(COFFEE[3]) | {"videoId": "../x"}},
            {"lockupViewModel": lockup(COFFEE[4]) | {"contentType": "LOCKUP_CONTENT_TYPE_PLAYLIST"}},
            {"lockupViewModel": lockup(STARS)},
            {"videoRenderer": renderer(STARS)},
        ]
    )
    async with youtube() as ask:
        [item] = await ask("search", "anything", 1)
        assert item.published_s == ask.link.world.now() - 2 * DAY_S
    assert (item.title, item.author, item.author_id) == ("Black holes", "Night Sky", STARS["channel_id"])
    assert (item.duration_s, item.counters, item.from_source) == (241, {"views": 10_000}, True)


@pytest.mark.parametrize(
    "card", [{"newCardViewModel": renderer(STARS)}, {"videoRenderer": {"id": STARS["id"]}}]
)
async def test_a_new_kind_of_card_is_a_change(youtube, site, autojump_clock, card):
    site.canned |= {"search": standin.search_page([card]), "browse": standin.tab_page("Videos", [card])}
    site.has_feeds = False
    async with youtube() as ask:
        for operation in (
            ("search", "a", 1),
            ("uploads", CHANNEL),
            ("ranking", "Gaming"),
            ("ranking", "Music"),
        ):
            with pytest.raises(Changed):
                await ask(*operation)


async def test_uploads_come_from_the_feed_and_from_the_tab_while_it_fails(youtube, site, autojump_clock):
    async with youtube() as ask:
        from_feed = await ask("uploads", CHANNEL)
        site.has_feeds = False
        from_tab = await ask("uploads", CHANNEL)
        site.canned["browse"] = standin.tab_page("Home", [{"videoRenderer": renderer(STARS)}])
        assert await ask("uploads", CHANNEL) == []
    assert endpoints(site)[:3] == [FEED, FEED, "browse"]
    assert (ids(from_feed), ids(from_tab)) == (ids(COFFEE[:15]), ids(COFFEE[:30]))
    assert (from_feed[0].title, from_feed[0].published_s) == ("Coffee <0> & more", 1769094102)
    assert {(item.author, item.author_id) for item in from_feed + from_tab} == {("Beans", CHANNEL)}


@pytest.mark.parametrize(
    ("channel", "looked_up_by"),
    [
        (f"http://www.youtube.com/channel/{CHANNEL}/videos", []),
        ("@Beans", ["navigation/resolve_url"]),
        ("youtube.com/user/Beans?x=1", ["navigation/resolve_url"]),
        ("Beans", ["search"]),
    ],
)
async def test_a_channel_in_any_spelling_is_looked_up_once(
    youtube, site, autojump_clock, channel, looked_up_by
):
    async with youtube() as ask:
        assert ids(await ask("uploads", channel)) == ids(await ask("uploads", channel)) == ids(COFFEE[:15])
    assert endpoints(site) == [*looked_up_by, FEED, FEED]


@pytest.mark.parametrize("channel", ["", "@nobody", "Night", "Night Sky", "UC1&channel_id=2"])
async def test_an_unknown_or_ambiguous_channel_has_no_uploads(youtube, site, autojump_clock, channel):
    site.videos.append(video(101, "Another", "Night Sky") | {"channel_id": CHANNEL})
    async with youtube() as ask:
        assert (await ask("uploads", channel), ask.link.problem) == ([], None)
    assert FEED not in endpoints(site)


async def test_every_hot_list_names_its_category(youtube, autojump_clock):
    async with youtube() as ask:
        topics = [
            {item.topic for item in await ask("ranking", section)} for section in SOURCE.ranking_sections
        ]
    assert topics == [{"Gaming"}, {"Podcasts"}, {"Music"}]


async def test_comments_keep_their_order_and_may_be_off_or_none(youtube, site, autojump_clock):
    async with youtube() as ask:
        assert await ask("comments", SEED) == []
        site.comments[SEED.content_id] = []
        assert await ask("comments", SEED) == []
        site.comments[SEED.content_id] = [{"content": "first"}, {"content": "second"}]
        comments = await ask("comments", SEED)
    assert [(one.text, one.likes) for one in comments] == [("first", 1200), ("second", 1200)]


async def test_links_in_a_comment_are_spelled_out(youtube, site, autojump_clock):
    def run(start, length, **command):
        return {"startIndex": start, "length": length, "onTap": {"innertubeCommand": command}}

    runs = [
        run(3, 4, watchEndpoint={"videoId": SEED.content_id}),
        run(8, 5, watchEndpoint={"videoId": STARS["id"]}),
        run(14, 7, urlEndpoint={"url": "https://www.youtube.com/redirect?q=https%3A%2F%2Fa.example%2Flong"}),
    ]
    site.comments[SEED.content_id] = [{"content": "👉 1:30 Holes a.ex...!", "commandRuns": runs}]
    async with youtube() as ask:
        [comment] = await ask("comments", SEED)
    assert comment.text == f"👉 1:30 https://www.youtube.com/watch?v={STARS['id']} https://a.example/long !"


async def test_what_is_gone_or_private_is_not_described_and_stops_nothing(youtube, site, autojump_clock):
    async with youtube() as ask:
        [item] = await ask("describe", [SOURCE.from_id("gone0000000"), SEED])
        assert (item.identity, item.topic, item.counters) == (SEED, "Education", {"views": 10_000})
        status = {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm your age"}
        site.canned["player"] = {"playabilityStatus": status}
        assert (await ask("describe", [SEED]), ask.link.problem) == ([], None)
        site.canned["player"] = {"playabilityStatus": {"status": "OK"}}
        with pytest.raises(Changed):
            await ask("describe", [SEED])


@pytest.mark.parametrize(
    ("answer", "rest_s"),
    [
        ({"playabilityStatus": {"reason": "Sign in to confirm you’re not a bot"}}, HOUR_S),
        ({"playabilityStatus": {"errorScreen": {"playerCaptchaViewModel": {}}}}, HOUR_S),
        ({"playabilityStatus": {"errorScreen": {"subreason": {"simpleText": "Try again later."}}}}, HOUR_S),
        ((302, b"", ("location", "https://www.google.com/sorry/index")), HOUR_S),
        ((429, b"", ("retry-after", "5")), HOUR_S),
        ((429, b"", ("retry-after", "7200")), 7200),
        ((429, b"", ("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")), DAY_S),
    ],
)
async def test_a_challenge_or_a_limit_stops_the_source(youtube, site, autojump_clock, answer, rest_s):
    site.canned["player"] = answer
    async with youtube() as ask:
        with pytest.raises(Refusal, match="rests for"):
            await ask("describe", [SEED, SEED])
        assert ask.link.standing.value.cool_until_s == ask.link.world.now() + rest_s
    assert len(site.requests) == 1


async def test_the_browser_searches_after_a_bot_check_but_never_after_a_limit(youtube, site, autojump_clock):
    opened = []

    def results_page(task):
        opened.append(task.url)
        return Visit(state=json.dumps(standin.search_page([{"videoRenderer": renderer(STARS)}])))

    site.canned["search"] = (302, b"", ("location", "https://www.google.com/sorry/index"))
    async with youtube(browser=results_page) as ask:
        assert ids(await ask("search", "black & holes", 1)) == ids([STARS])
        assert await ask("search", "black & holes", 2) == [] and await ask("related", SEED)
    async with youtube() as ask:
        with pytest.raises(Refusal, match="extension is not connected"):
            await ask("search", "coffee", 1)
    assert endpoints(site).count("search") == 1
    await trio.sleep(HOUR_S)
    site.canned["search"] = (429, b"")
    async with youtube(browser=results_page) as ask:
        with pytest.raises(Refusal, match="rests for"):
            await ask("search", "coffee", 1)
    [url] = opened
    assert url.startswith("https://www.youtube.com/results?search_query=black+%26+holes&")


@pytest.mark.parametrize(
    ("text", "views"),
    [("1 view", 1), ("390,201 views", 390_201), ("2.9m views", 2_900_000), ("1.1bn views", 1_100_000_000)],
)
def test_views_as_they_are_shown(text, views):
    assert figures.views(f"{text} 2 days ago") == {"views": views}


def on_cards(body, key):
    """The ids of a recording's cards, found in its text and not by the client's walk."""
    compact = json.dumps(json.loads(body), separators=(",", ":"))
    return list(dict.fromkeys(re.findall(rf'{key}":"([\w-]{{11}})"', compact)))


@pytest.mark.parametrize(
    ("sample", "count", "operation", "endpoint"),
    [
        ("search-videos-p1", 30, ("search", "test", 1), "search"),
        ("search-videos-p2", 20, ("search", "test", 1), "search"),
        ("search-mixed", 30, ("search", "test", 1), "search"),
        ("search-collab-uploaders", 1, ("search", "test", 1), "search"),
        ("search-no-more-results", 0, ("search", "test", 1), "search"),
        ("next-related", 20, ("related", SEED), "next"),
        ("next-related-2026-06", 20, ("related", SEED), "next"),
        ("channel-videos-lockup-p1", 30, ("uploads", CHANNEL), "browse"),
        ("channel-videos-legacy", 30, ("uploads", CHANNEL), "browse"),
        ("channel-terminated", 0, ("uploads", CHANNEL), "browse"),
        ("hot-gaming", 50, ("ranking", "Gaming"), "browse"),
    ],
)
async def test_real_cards(youtube, site, autojump_clock, recorded, sample, count, operation, endpoint):
    body = recorded(sample)
    site.canned |= {endpoint: (200, body), FEED: (404, recorded("channel-feed-404"))}
    async with youtube() as ask:
        items = await ask(*operation)
    assert len(items) == count
    assert ids(items) == on_cards(body, r'(?:"(?:v|gridV)ideoRenderer":\{"videoId|"contentId)')
    for item in items:
        assert item.author and " views" not in item.author and item.author_id.startswith("UC")
        # Only a stream that is live has no length.
        assert bool(item.duration_s) == bool(item.published_s) == ("views" in item.counters)
    assert sum(bool(item.duration_s) for item in items) >= 0.7 * count


async def test_real_cards_in_full(youtube, site, autojump_clock, recorded):
    async def first(endpoint, sample, *operation):
        site.canned[endpoint] = (200, recorded(sample))
        item = (await ask(*operation))[0]
        age_days = item.published_s and (ask.link.world.now() - item.published_s) / DAY_S
        return item.title[:16], item.author, item.duration_s, item.counters.get("views"), age_days

    site.has_feeds = False
    async with youtube() as ask:
        assert [
            await first("search", "search-videos-p1", "search", "test", 1),
            await first("next", "next-related", "related", SEED),
            await first("browse", "channel-videos-lockup-p1", "uploads", CHANNEL),
            await first("browse", "hot-live", "ranking", "Podcasts"),
            await first("browse", "hot-music-chart", "ranking", "Music"),
        ] == [
            ("Blind Test TOUT ", "Blind Test & Chill", 2840, 390_201, 270),
            ("États-Unis : la ", "ARTE", 1519, 45_000, 7),
            ("Expert Panel III", "Creative Commons", 4054, 28, 13),
            ("Trickshot Big St", "Trixshot", None, None, None),
            ("Aperture (Offici", "HarryStylesVEVO", 352, None, None),
        ]
        assert len(await ask("ranking", "Music")) == 30


async def test_real_tokens_lead_where_they_did_when_recorded(youtube, site, autojump_clock, recorded):
    requests = {row["file"].partition(".")[0]: row.get("body") for row in json.loads(recorded("requests"))}

    def replaying(*samples):
        def answer(fields):
            [sample] = [name for name in samples if fields.items() <= requests[name].items()]
            return 200, recorded(sample)

        return answer

    site.canned = {
        "search": replaying("search-videos-p1", "search-videos-p2"),
        "next": replaying("next-related", "comments-p1"),
        "navigation/resolve_url": replaying("resolve-url"),
        "browse": replaying("channel-videos-lockup-p1", "hot-gaming"),
    }
    async with youtube() as ask:
        assert ids(await ask("search", "test", 2))[0] == "JOHUZMTdgBY"
        assert ids(await ask("ranking", "Gaming"))[0] == "-_DaUyAB_DE"
        upload = (await ask("uploads", "https://www.youtube.com/user/creativecommons"))[0]
        comments = await ask("comments", SOURCE.from_id("bjFtFMilb34"))
    assert upload.author_id == "UCTwECeGqMZee77BjdoYtI2Q"
    assert (len(comments), comments[0].author, comments[0].likes, comments[1].likes) == (
        20,
        "@lemondefr",
        67,
        400,
    )
    assert comments[0].text.endswith(
        "ici 👉 https://www.youtube.com/playlist?list=PLFuK0VAIne9J9IgbRJAciLFZ264m4j46g Et pour ne pas rater "
        "nos prochaines vidéos 🔔 👉 https://www.youtube.com/user/LeMonde?sub_confirmation=1"
    )


async def test_real_feed_without_its_shorts(youtube, site, autojump_clock, recorded):
    body = recorded("channel-feed")
    site.canned[FEED] = (200, body)
    async with youtube() as ask:
        items = await ask("uploads", CHANNEL)
    entries = re.findall(r'href="[^"]*watch\?v=([\w-]+)".*?<published>(.*?)<', body.decode(), re.DOTALL)
    assert len(items) == 7
    assert [(item.identity.content_id, item.published_s) for item in items] == [
        (video_id, datetime.fromisoformat(published).timestamp()) for video_id, published in entries
    ]
    assert all(item.text and item.author == "Kurzgesagt – In a Nutshell" for item in items)


async def test_real_details_and_a_real_retired_list(youtube, site, autojump_clock, recorded):
    site.canned = {
        "player": (200, recorded("player-microformat")),
        "browse": (400, recorded("trending-retired-400")),
    }
    async with youtube() as ask:
        [item] = await ask("describe", [SOURCE.from_id("ud9d5cMDP_0")])
        with pytest.raises(Refusal, match="HTTP 400"):
            await ask("ranking", "Gaming")
    assert (item.title, item.topic) == ("Vitamin D wissenschaftlich geprüft", "Science & Technology")
    assert (item.author, item.author_id) == ("MAITHINK X", "UCyHDQ5C6z1NDmJ4g6SerW8g")
    assert (item.duration_s, item.counters["views"], item.published_s) == (1011, 2_133_707, 1605763801)
