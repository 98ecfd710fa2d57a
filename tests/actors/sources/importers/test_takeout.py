import json
import time

import pytest

from actors.sources.importers.takeout_dates import read_date
from storage.records import EventKind, Verdict
from tests.actors.sources.importers.exports import (
    CHANNEL,
    HISTORY_HTML,
    HISTORY_JSON,
    OWL_CHANNEL,
    PLAYLIST,
    SUBSCRIPTIONS,
    TEA_CHANNEL,
    WATCH,
    html_history,
    html_record,
    json_record,
    seconds,
    zipped,
)

both_forms = pytest.mark.parametrize("history", [HISTORY_JSON, HISTORY_HTML], ids=["json", "html"])
OWL = ("Watched", "Owls", f"{WATCH}owl00000001")


@both_forms
def test_each_activity_becomes_its_own_kind_of_event(read, history):
    imported = read(history)
    assert [(e.kind, e.item.title if e.item else e.text, e.verdict) for e in imported.events] == [
        (EventKind.VIEW, "Owls & 猫头鹰", None),
        (EventKind.SEARCH, "绿茶 c++", None),
        (EventKind.LIKE, "Watched pots", None),
        (EventKind.FEEDBACK, "Loud noises", Verdict.DISLIKE),
        (EventKind.FOLLOW, "Tea House", None),
        (EventKind.VIEW, "", None),
        (EventKind.VIEW, "Owls & 猫头鹰", None),
    ]
    assert imported.skipped == {"advert": 1, "community post": 1, "removed video or record with no link": 1}
    assert not imported.unfinished


@both_forms
def test_a_watch_has_its_video_channel_and_time(read, history):
    event = read(history).events[0]
    assert (event.origin, int(event.at_s)) == ("takeout", seconds("2024-03-05T13:45:00Z"))
    assert event.item.key == "youtube:owl00000001"
    assert (event.item.author, event.item.author_id) == ("Night Birds", OWL_CHANNEL)


def test_ids_are_distinct_and_the_same_in_both_forms(read):
    ids = [event.event_id for event in read(HISTORY_JSON).events]
    assert ids == [event.event_id for event in read(HISTORY_HTML).events]
    assert len(set(ids)) == len(ids)


@both_forms
def test_an_advert_that_is_cut_short_is_not_taken_for_a_watch(read, history):
    imported = read(history[: history.index("Google", history.index("advert00001"))])
    assert [event.item.key for event in imported.events] == ["youtube:owl00000001"]
    assert imported.unfinished


def test_unreadable_times_lose_no_view(read):
    as_json = json.dumps([json_record(*OWL, time=when) for when in ("Monday", "Tuesday")])
    as_html = html_history(*(html_record(*OWL, time=when) for when in ("Monday", "Tuesday")))
    for events in (read(as_json).events, read(as_html).events):
        assert [event.at_s for event in events] == [None, None]
        assert events[0].event_id != events[1].event_id


@pytest.mark.parametrize(
    ("sentence", "kind", "title"),
    [
        ("观看了猫头鹰", EventKind.VIEW, "猫头鹰"),
        ("Liked by all を視聴しました", EventKind.VIEW, "Liked by all"),
        ("Watched Watched pots", EventKind.VIEW, "Watched pots"),
        ("N'a pas aimé\xa0Hiboux", EventKind.FEEDBACK, "Hiboux"),
        ("高く評価しました ふくろう", EventKind.LIKE, "ふくろう"),
        ("低く評価しました ふくろう", EventKind.FEEDBACK, "ふくろう"),
        ("Katsoit Pöllöt", EventKind.VIEW, "Katsoit Pöllöt"),
    ],
)
def test_one_known_verb_is_removed(read, sentence, kind, title):
    (event,) = read(json.dumps([json_record(*OWL) | {"title": sentence}])).events
    assert (event.kind, event.item.title) == (kind, title)


@pytest.mark.parametrize("bad", ['{"header": "YouTube", "title": oops}', "7", '{"title": ' + "[" * 5000])
def test_a_bad_json_record_is_skipped_alone(read, bad):
    good = json.dumps(json_record(*OWL))
    imported = read(f"[{good}, {bad}, {good}]")
    assert (len(imported.events), imported.skipped) == (2, {"unreadable record": 1})
    assert not imported.unfinished


def test_fields_of_the_wrong_type_are_ignored(read):
    odd = json_record(*OWL) | {"title": 3, "time": [], "subtitles": "x", "details": [None]}
    (event,) = read(json.dumps([odd])).events
    assert (event.item.key, event.item.title, event.at_s) == ("youtube:owl00000001", "", None)


def test_links_that_are_not_videos_are_skipped(read):
    links = ("https://www.google.com/url?q=x", CHANNEL + OWL_CHANNEL, "nonsense")
    imported = read(json.dumps([json_record("Visited", "Somewhere", link) for link in links]))
    assert imported.skipped == {"activity that is not about a video": 3}


def test_records_are_found_behind_long_styles(read):
    assert len(read(html_history(html_record(*OWL), style=".a{top:0}" * 20_000)).events) == 1


@pytest.fixture
def own_zone(monkeypatch):
    def live_in(name, hours):
        monkeypatch.setattr(time, "tzname", (name, name))
        monkeypatch.setattr(time, "timezone", -hours * 3600)

    live_in("UTC", 0)
    return live_in


@pytest.mark.usefixtures("own_zone")
@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("Mar 5, 2024, 4:16:16\u202fPM TRT", "2024-03-05T16:16:16+03:00"),
        ("Mar 5, 2024, 12:01:02 AM CST", "2024-03-05T00:01:02-06:00"),
        ("Mar 5, 2016, 12:01:02 PM", "2016-03-05T12:01:02Z"),
        ("9 Sept 2021, 18:06:16 AEDT", "2021-09-09T18:06:16+11:00"),
        ("2024年3月5日 21:45:27 CST", "2024-03-05T21:45:27+08:00"),
        ("2024年3月5日 凌晨12:45:27 GMT+08:00", "2024-03-05T00:45:27+08:00"),
        ("2024年3月5日 中午12:45:27 CST", "2024-03-05T12:45:27+08:00"),
        ("2024年3月5日 下午1:45:27 HKT", "2024-03-05T13:45:27+08:00"),
        ("2024. 3. 5. 오후 9:45:27 KST", "2024-03-05T21:45:27+09:00"),
        ("2024/03/05 21:45:27 JST", "2024-03-05T21:45:27+09:00"),
        ("05.03.2024, 21:45:27 MEZ", "2024-03-05T21:45:27+01:00"),
        ("5 juil. 2024, 21:45:27 CEST", "2024-07-05T21:45:27+02:00"),
        ("5 de dez. de 2024, 21:45:27 GMT-3", "2024-12-05T21:45:27-03:00"),
    ],
)
def test_dates_in_many_languages(written, moment):
    assert read_date(written) == seconds(moment)


@pytest.mark.parametrize(
    "written",
    ["", "Mar 5, 2024, 4:16:16 PM XYZ", "Feb 31, 2024, 4:16:16 PM UTC", "01/02/2024, 4:16:16 PM UTC"],
)
def test_a_doubtful_date_is_unknown(written):
    assert read_date(written) is None


def test_an_ambiguous_zone_is_read_as_the_users_own(own_zone):
    own_zone("CST", 8)
    assert read_date("Mar 5, 2024, 9:45:27 PM CST") == seconds("2024-03-05T21:45:27+08:00")


@pytest.mark.parametrize(
    "table",
    [
        SUBSCRIPTIONS,
        f"My channels\n\n频道标题;频道网址\nOwls, mostly;{CHANNEL}{OWL_CHANNEL}\n;\n喝茶的人;{CHANNEL}{TEA_CHANNEL}",
        f"Nr\tKanava\tNimi\n1\t{CHANNEL}{OWL_CHANNEL}\tOwls, mostly\n2\t{CHANNEL}{TEA_CHANNEL}\t喝茶的人\n",
        f'{OWL_CHANNEL}, "Owls, mostly"\n{TEA_CHANNEL}, 喝茶的人\n',
        SUBSCRIPTIONS.replace("mostly", "mostly\0"),
    ],
    ids=["as exported", "rearranged", "other headings", "no headings", "stray byte"],
)  # fmt: skip
def test_subscriptions_are_undated_follows(read, table):
    assert [(event.kind, event.text, event.at_s) for event in read(table).records] == [
        (EventKind.FOLLOW, "Owls, mostly", None),
        (EventKind.FOLLOW, "喝茶的人", None),
    ]


def test_a_subscription_keeps_its_channels_id(read):
    assert read(SUBSCRIPTIONS).records[0].details == {"platform": "youtube", "author_id": OWL_CHANNEL}


def test_bad_subscription_rows_are_skipped_alone(read):
    imported = read(SUBSCRIPTIONS.replace("Title\n", f"Title\nx,y,z\n{OWL_CHANNEL},,\n"))
    assert len(imported.events) == 2
    assert imported.skipped == {"unreadable record": 1, "channel with no name": 1}


def test_subscriptions_that_lost_their_titles_say_so(read):
    assert read(f"Id,Url\n{OWL_CHANNEL},{CHANNEL}{OWL_CHANNEL}\n").skipped == {"channel with no name": 1}


def test_beside_known_watches_an_unknown_verb_is_no_watch(read):
    rows = [
        (verb, "猫头鹰", f"{WATCH}owl0000000{n}") for n, verb in enumerate(["某个动词", "观看了", "观看了"])
    ]
    for history in (
        json.dumps([json_record(*row) for row in rows]),
        html_history(*(html_record(*row) for row in rows)),
    ):
        imported = read(history)
        assert [event.item.key[-1] for event in imported.events] == ["1", "2"]
        assert imported.skipped == {"record that is not a watch, and may be a like or a dislike": 1}


@pytest.mark.parametrize(
    "table",
    [
        PLAYLIST,
        "视频 ID;播放列表视频创建时间戳\nowl00000001;2024/3/25 13:45\n-ots0000001;2024/3/26 13:45\n",
        "Mine\n\nTime Added\tVideo Id\n3/25/2024 1:45 PM\towl00000001\n26.03.2024 13:45\t-ots0000001\n",
    ],
    ids=["as exported", "translated", "rearranged"],
)
def test_a_playlist_gives_favourites_under_its_name(read, table):
    assert [(e.kind, e.item.key, e.text, e.at_s) for e in read(table, "Birds-videos.csv").records] == [
        (EventKind.FAVORITE, "youtube:owl00000001", "Birds", seconds("2024-03-25T13:45:00Z")),
        (EventKind.FAVORITE, "youtube:-ots0000001", "Birds", seconds("2024-03-26T13:45:00Z")),
    ]


def test_the_list_of_liked_videos_adds_nothing_to_the_same_likes_in_the_history(read):
    old_form = (
        "Playlist Id,Channel Id,Time Created,Time Updated,Title,Description,Visibility\n"
        f"LL{'o' * 22},{OWL_CHANNEL},,,Tykätyt videot,,Private\n\n"
        "Video Id,Time Added\npots0000001,2024-03-05 13:45:03 UTC\n"
    )
    new_form = "Video ID,Playlist Video Creation Timestamp\npots0000001,2024-03-05T13:45:03+00:00\n"
    (liked,) = (event for event in read(HISTORY_JSON).events if event.kind is EventKind.LIKE)
    for imported in read(old_form), read(new_form, "Liked videos.csv"):
        assert [event.event_id for event in imported.records] == [liked.event_id]


def test_of_takeouts_tables_of_videos_only_playlists_are_read(read):
    tables = {
        "playlists/鸟-videos.csv": PLAYLIST,
        "playlists/playlists.csv": f"Playlist ID,Playlist Title (Original)\nPL{'o' * 32},鸟\n",
        "comments/comments.csv": "Comment ID,Timestamp,Video ID,Text\nUg1,2024-03-05T13:45:03Z,loud0000001,Hi\n",
        "channels/links.csv": "Title,URL\nMy shop,https://shop.example/\n",
    }
    imported = read(zipped({f"Takeout/YouTube/{name}": table for name, table in tables.items()}))
    assert [event.text for event in imported.records] == ["鸟", "鸟"]
