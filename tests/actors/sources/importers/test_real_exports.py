"""Other people's real exports, against what their SOURCES.md says they hold."""

from collections import Counter

import pytest

from tests.actors.sources.importers.exports import read_path, seconds

# Events by kind, skipped records, adverts among them, and the first event's subject and time.
EVENTS = {
    "takeout-watch-history-ads.json": ({"view": 15}, 4, 3, "LIVE attempt THREE", "2023-09-29T14:49:52Z"),
    "takeout-watch-history-chinese-titles.json": ({"view": 23}, 0, 0, "高師傅教室", "2020-01-02T11:48:39Z"),
    "takeout-watch-history-posts.json": ({"view": 3}, 3, 2, "アイヌ語", "2025-01-23T15:40:16Z"),
    "takeout-search-history.json": ({"search": 14}, 0, 0, "avid piano", "2021-12-05T13:31:05Z"),
    "takeout-myactivity-fr.zip": (
        {"view": 6, "search": 3, "follow": 2, "like": 2, "feedback": 1},
        6,
        3,
        "7 choses normales",
        "2022-05-15T09:30:46Z",
    ),
    "takeout-watch-history-en-AU.html.gz": ({"view": 16}, 0, 0, "Yarn vs NPM", "2021-11-29T07:06:16Z"),
    "takeout-watch-history-en-US.html": ({"view": 10}, 2, 1, "Google Cloud Ü", "2024-01-13T13:16:16Z"),
    "takeout-search-history-en-US.html": ({"search": 5}, 0, 0, "bu ders", "2024-01-09T11:14:04Z"),
    "takeout-subscriptions-zh-resaved.csv": ({"follow": 7}, 0, 0, "DEEPIN LINUX", None),
    "constructed-takeout-zh-CN.zip": ({"view": 8, "follow": 7}, 0, 0, "高師傅教室", "2020-01-02T11:48:39Z"),
    "takeout-subscriptions-en.zip": ({"follow": 5}, 0, 0, "Raycevick", None),
    "bookmarks-firefox.html": ({"favorite": 21}, 3, 0, "Timeline of the Elves", "2016-05-19T19:41:58Z"),
    "bookmarks-chromium.html": ({"favorite": 18}, 0, 0, "jabber.org", "2016-06-15T17:04:26Z"),
    "bookmarks-google.html": ({"favorite": 6}, 0, 0, "WordHippo", "2018-01-09T16:34:57Z"),
    "takeout-playlist-old-Liked videos.csv": ({"like": 22}, 0, 0, "0xxeRFEP1Y4", "2021-10-08T12:05:39Z"),
    "takeout-playlist-new-AI videos.csv": ({"favorite": 48}, 0, 0, "QxHE4af5BQE", "2024-08-20T12:45:22Z"),
    "pocket-export.html": ({"favorite": 2}, 0, 0, "Tarn : Des lapins", "2023-07-06T07:31:35Z"),
    "pocket.csv": ({"favorite": 7}, 0, 0, "You Might Not Need jQuery", "2020-09-17T06:06:28Z"),
    "chrome-History.sqlite": ({"view": 1}, 5, 0, "Goodbye Ponytail |", "2021-04-01T06:59:07Z"),
    "firefox-places.sqlite": ({"view": 2}, 2, 0, "Firefox Developer Edition", "2020-06-27T09:29:54Z"),
    "x-archive-like.js": ({"like": 14}, 0, 0, "Go ahead, be a research", None),
    "constructed-reddit-export.zip": (
        {"favorite": 3, "like": 2, "feedback": 1, "follow": 2},
        2,
        0,
        "a medium rare steak",
        None,
    ),
}


@pytest.fixture
def sample(shared):
    return lambda name: read_path(shared / "samples" / "imports" / name, name)


@pytest.mark.parametrize("name", EVENTS)
def test_events(sample, name):
    kinds, skipped, adverts, opening, moment = EVENTS[name]
    imported = sample(name)
    first = imported.events[0]
    assert Counter(event.kind for event in imported.events) == kinds
    assert (imported.skipped.total(), imported.skipped["advert"]) == (skipped, adverts)
    assert (first.item.title or first.item.identity.content_id if first.item else first.text).startswith(
        opening
    )
    assert (first.at_s and int(first.at_s)) == (moment and seconds(moment))
    assert all(bool(event.at_s) == bool(moment) for event in imported.events if event.kind != "follow")
    assert not imported.unfinished


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("subscriptions-netnewswire.opml", 207, "Daring Fireball"),
        ("chinese-blogs.opml", 60, "透明创业实验"),
        ("programming-malformed.opml", 50, "Better Programming - Medium"),
    ],
)
def test_feeds(sample, name, count, first):
    imported = sample(name)
    assert (len(imported.records), len(imported.feeds), imported.feeds[0].title) == (count, count, first)


def test_the_same_views_as_html_add_nothing_to_the_json(sample):
    as_json = {event.event_id for event in sample("takeout-watch-history-chinese-titles.json").events}
    as_html = {event.event_id for event in sample("constructed-takeout-zh-CN.zip").events if event.item}
    assert len(as_html & as_json) == 8


def test_the_time_that_a_page_was_open_and_that_a_post_was_made(sample):
    assert sample("chrome-History.sqlite").events[0].details == {"open_seconds": 16.6}
    post = sample("x-archive-like.js").events[0].item
    assert post.identity.content_id == "1403079689309016067"
    assert int(post.published_s) == seconds("2021-06-10T20:00:40Z")
