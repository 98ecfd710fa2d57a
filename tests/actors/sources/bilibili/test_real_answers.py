"""Recorded and documented answers, read in place."""

import json

import pytest

from actors.contracts.source import (
    QrState,
)
from actors.sources.platforms.bilibili import SOURCE
from tests.actors.sources.bilibili.rig import Rig, refusal
from tests.standins import bilibili as site
from tests.standins.bilibili import Response


@pytest.fixture
def replay(rig, shared):
    """Have the stand-in answer a path with a real response, and return that response's data."""

    def serve(path, name):
        body = (shared / "samples" / "bilibili" / f"{name}.json").read_bytes()
        rig.site.canned[path] = Response(body)
        return json.loads(body)["data"]

    return serve


@pytest.mark.parametrize(
    ("operation", "path", "sample", "rows_in"),
    [
        (Rig.search, site.SEARCH, "search_video", lambda data: data["result"]),
        (Rig.related, site.RELATED, "related", lambda data: data),
        (Rig.ranking, site.RANKING, "ranking", lambda data: data["list"]),
        (Rig.describe, site.VIEW, "view", lambda data: [data]),
    ],
)
async def test_real_videos(rig, autojump_clock, replay, operation, path, sample, rows_in):
    rows = rows_in(replay(path, sample))
    async with rig.running():
        items = await operation(rig)
    assert items
    for item, row in zip(items, rows, strict=True):
        assert item.identity == SOURCE.from_id(f"av{row['aid']}")
        assert "".join(item.tags[:1]) == row.get("tname", row.get("typename"))
        assert item.cover_url.startswith("https://i")
        assert "<em" not in item.title
        assert all([item.author, item.author_id, item.duration_s, item.published_s, item.counters["views"]])


@pytest.mark.parametrize("sample", ["risk_352", "risk_voucher_code0"])
async def test_real_challenges(rig, autojump_clock, replay, sample):
    replay(site.SEARCH, sample)
    async with rig.running():
        assert "captcha" in str(await refusal(rig.search()))


async def test_real_logged_out_answer(rig, autojump_clock, replay):
    replay(site.NAV, "nav_logged_out")
    async with rig.running():
        assert "expired" in str(await refusal(rig.verify()))
        # The stand-in has other keys, so it refuses the signature; but one could be made.
        await refusal(rig.search())
    assert "w_rid" in rig.site.received[-1].query


async def test_real_qr_login(rig, autojump_clock, replay):
    generated, account = replay(site.QR_GENERATE, "qr_generate"), replay(site.NAV, "nav_logged_in")
    async with rig.running():
        assert (await rig.start_qr()).key == generated["qrcode_key"]
        for state in (QrState.WAITING, QrState.SCANNED, QrState.EXPIRED):
            replay(site.QR_POLL, f"qr_poll_{state}")
            assert await rig.poll() is state
        replay(site.QR_POLL, "qr_poll_success_legacy")
        assert (await rig.poll()).account_name == account["uname"]


async def test_real_account_lists(rig, autojump_clock, replay):
    folders = replay(site.FOLDERS, "fav_folders")["list"]
    saved = replay(site.FOLDER, "fav_resources")["medias"]
    followed = replay(site.FOLLOWINGS, "followings")["list"]
    watched = replay(site.HISTORY, "history_cursor")["list"]
    async with rig.running():
        await rig.log_in()
        assert (await rig.lists())[1:-1] == [f"favorites:{folder['id']}" for folder in folders]
        history, favorites, followings = await rig.history(), await rig.favorites(), await rig.followings()
        # The same answer again: a cursor that stands still ends the list.
        assert (await rig.page("history", history.next_cursor)).next_cursor is None
    [view], [row] = history.events, [row for row in watched if row["history"]["business"] == "archive"]
    assert (view.at_s, view.item.tags) == (row["view_at"], (row["tag_name"],))
    assert view.details == {"watch_seconds": row["progress"], "video_duration_seconds": row["duration"]}
    assert [(e.item.identity.content_id, e.at_s) for e in favorites.events] == [
        (row["bvid"], row["fav_time"]) for row in saved
    ]
    assert [event.text for event in followings.events] == [row["uname"] for row in followed]
    assert history.next_cursor
    assert favorites.next_cursor == followings.next_cursor == "2"


async def test_real_uploads_without_the_paid_course(rig, autojump_clock, replay):
    replay(site.UPLOADS, "space_arc_search")
    async with rig.running():
        [item] = await rig.uploads("946974")
    assert (item.identity.content_id, item.author, item.author_id) == ("BV1ac5yzhE94", "影视飓风", "946974")
    assert (item.duration_s, item.published_s) == (1331, 1745290800)
    assert item.counters == {"views": 224_185, "comments": 985, "danmaku": 2365}


async def test_real_following_feed(rig, autojump_clock, replay):
    replay(site.FEED, "dynamic_feed")
    async with rig.running():
        await rig.log_in()
        items = await rig.feed()
    assert [item.duration_s for item in items] == [328, 381, 248, 633, 201]
    first = items[0]
    assert (first.identity.content_id, first.author, first.author_id) == (
        "BV1Eu411s7ze",
        "笔记本维修厮",
        "382666849",
    )
    assert first.counters == {"views": 14_000, "danmaku": 97, "likes": 1023, "comments": 89}
    assert first.published_s == 1685463282 and first.cover_url.startswith("https://i0.hdslb.com/")


async def test_real_comments_and_hot_searches(rig, autojump_clock, replay):
    replay(site.COMMENTS, "comments_main")
    hot = replay(site.TRENDS, "search_square")["trending"]["list"]
    async with rig.running():
        comments, trends = await rig.comments(), await rig.trends()
    assert [(one.text, one.author, one.likes) for one in comments] == [
        ("好多20年和18年的[辣眼睛]", "用户de194a", 0),
        ("还。。。有人吗？", "用户4af718", 1),
    ]
    assert trends == [row["keyword"] for row in hot] and len(trends) == 4
