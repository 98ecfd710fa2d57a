"""Reading a video: what comes back, and what each result says that it covers."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.videos import Line
from actors.library.videos.excerpts import stretch
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.reading import OTHER, SAID, URL, VIDEO, reader
from tests.standins import bilibili_videos as deep
from tests.standins.bilibili import COMMENTS, VIEW, Response, aid_of, envelope


async def test_a_video_is_named_in_any_way_that_people_paste_it(tmp_path, autojump_clock):
    async with reader(tmp_path) as (app, site):
        site.short_links = {"/aB3dE5f": f"{URL}?p=2&share_source=x", "/gone123": "https://example.org/"}
        for named, part in {
            VIDEO: 1,
            f" av{aid_of(VIDEO)} ": 1,
            f"bilibili:{VIDEO}": 1,
            f"{VIDEO}?p=2": 2,
            f"看看{VIDEO}这个": 1,
            f"{URL}/?spm_id_from=333&p=2#reply": 2,
            f"m.bilibili.com/video/{VIDEO}.": 1,
            f"【AV1 对比 {OTHER}-哔哩哔哩】https://b23.tv/aB3dE5f，不错": 2,
        }.items():
            found = await app(table.VIDEO, video=named)
            assert (found["video"]["url"], found["part"]) == (URL, part), named
            assert (await app.tree.library.viewer.item_named(named)).title == "手冲咖啡的水温实验"
        assert [(one["clock"], one["url"]) for one in found["chapters"]][1] == ("5:00", f"{URL}?p=2&t=300")
        for named, why in {
            "the AV1 codec": "names no video",
            "": "names no video",
            "https://www.youtube.com/watch?v=dQw4w9WgXcQ": "names no video",
            "https://live.bilibili.com/123": "names no video",
            "https://b23.tv/gone123": "names no video",
            "https://b23.tv/expired": "may have expired",
            f"{URL}?p=3": "no part 3",
            "BV17x411w7KC": "deleted, private or under review",
        }.items():
            with pytest.raises(Refusal, match=why):
                await app(table.VIDEO, video=named)


async def test_subtitles_come_from_a_human_track_and_resume_with_no_new_request(tmp_path, autojump_clock):
    async with reader(tmp_path) as (app, site):
        page = await app(table.SUBTITLES, video=VIDEO, limit=70)
        asked, read = len(site.received), list(page["lines"])
        assert [one["machine"] for one in page["tracks"]] == [False, False, True]
        assert "lines 1 to 70 of 200, from 0:00 to 3:30" in page["covers"]
        while page["next_start"]:
            page = await app(table.SUBTITLES, video=VIDEO, limit=70, start=page["next_start"])
            read += page["lines"]
        assert [one["text"] for one in read] == SAID
        assert len(site.received) == asked
        assert "cookie" not in site.received[-1].headers
        later = await app(table.SUBTITLES, video=VIDEO, from_seconds=301, limit=1)
        assert (later["start"], later["lines"][0]["url"]) == (101, f"{URL}?p=1&t=300")
        assert "end before" in (await app(table.SUBTITLES, video=VIDEO, start=999))["covers"]
        assert (await app(table.SUBTITLES, video=VIDEO, track="en"))["track"] == "en-US"
        assert "machine-made" in (await app(table.SUBTITLES, video=VIDEO, track="ai-zh"))["covers"]
        with pytest.raises(Refusal, match="zh-Hans, en-US, ai-zh"):
            await app(table.SUBTITLES, video=VIDEO, track="fr")


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=30),
    st.integers(1, 32),
    st.lists(st.integers(1, 8), min_size=30, max_size=30),
)
def test_resuming_from_any_line_yields_each_later_one_exactly_once(times, start, limits):
    lines = [Line(at, at + length, str(n)) for n, (at, length) in enumerate(sorted(times))]
    read, following = [], start
    while following:
        page = stretch(lines, following, 0, limits.pop())
        read, following = [*read, *page.lines], page.following
    assert read == lines[start - 1 :]


async def test_login_needed_is_not_no_subtitles_and_neither_is_a_file_that_did_not_come(
    tmp_path, autojump_clock
):
    async with reader(tmp_path, login=False) as (app, site):

        async def coverage(**request):
            found = await app(table.SUBTITLES, video=VIDEO, **request)
            return found["coverage"], found["covers"]

        assert (await coverage())[0] == "login_needed"
        assert (said := await coverage(part=2))[0] == "none" and "does not make it empty" in said[1]
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        site.canned["subtitles"] = Response(b"expired", 403)
        assert (await coverage())[0] == "not_ready"
        site.canned.clear()
        site.subtitle_host = "api.bilibili.com"
        assert (await coverage())[0] == "not_ready"
        assert site.received[-1].path == deep.PLAYER
        site.subtitle_host = "aisubtitle.hdslb.com"
        assert (await coverage())[0] == "found"
        site.canned[deep.PLAYER] = envelope({"cid": 1, "subtitle": {"subtitles": []}})
        with pytest.raises(Refusal, match="could not be understood"):
            await app(table.SUBTITLES, video=OTHER)


async def test_comments_and_replies_page_to_their_end_and_closed_is_not_none(tmp_path, autojump_clock):
    async with reader(tmp_path) as (app, site):

        async def every(operation, **request):
            pages = [await app(operation, video=VIDEO, **request)]
            while cursor := pages[-1]["next_cursor"]:
                pages.append(await app(operation, video=VIDEO, cursor=cursor, **request))
            return [one for page in pages for one in page["items"]]

        comments = await every(table.VIDEO_COMMENTS)
        assert [one["text"] for one in comments] == site.comments[VIDEO]
        assert [(one["pinned"], one["replies"]) for one in comments[:2]] == [(True, 0), (False, 25)]
        replies = await every(table.VIDEO_REPLIES, thread="101")
        assert [(one["text"], one["thread"]) for one in replies] == [(t, "101") for t in site.threads[101]]
        for operation, request, why in (
            (table.VIDEO_COMMENTS, {"cursor": "{不是}"}, "an earlier page gave"),
            (table.VIDEO_REPLIES, {"thread": "101", "cursor": "x"}, "an earlier page gave"),
            (table.VIDEO_REPLIES, {"thread": "7"}, "no such comment"),
        ):
            with pytest.raises(Refusal, match=why):
                await app(operation, video=VIDEO, **request)
        assert (await app(table.VIDEO_COMMENTS, video=OTHER))["coverage"] == "none"
        site.comments_closed = True
        assert (await app(table.VIDEO_COMMENTS, video=VIDEO))["coverage"] == "closed"


async def test_frames_are_samples_and_the_home_feed_has_no_adverts(tmp_path, autojump_clock):
    async with reader(tmp_path) as (app, site):
        site.has_frame_times = False
        assert (await app(table.STORYBOARD, video=VIDEO))["coverage"] == "not_ready"
        site.has_frame_times = True
        board = await app(table.STORYBOARD, video=VIDEO, count=3)
        assert [one["at_seconds"] for one in board["frames"]] == [100, 300, 500]
        assert "nobody has watched" in board["covers"]
        [frame] = (await app(table.STORYBOARD, video=VIDEO, from_seconds=335, to_seconds=345))["frames"]
        assert (frame["sheet_url"][-5:], frame["left"], frame["top"]) == ("1.png", 160, 90)
        beyond = await app(table.STORYBOARD, video=VIDEO, from_seconds=9000)
        assert beyond["covers"].startswith("None of the platform's 30 preview pictures is from that stretch.")
        home = await app(table.HOME_FEED)
        assert ([one["url"][-12:] for one in home["items"]], home["left_out"]) == ([OTHER], 2)
        assert home["personal"]
        with pytest.raises(Refusal, match="cannot be read"):
            await app(table.HOME_FEED, platform="youtube")


async def test_reading_leaves_no_trace_of_the_video_or_of_the_users_address(tmp_path, autojump_clock, caplog):
    caplog.set_level(logging.DEBUG, "actors")
    async with reader(tmp_path) as (app, _):
        reads = (table.VIDEO, table.SUBTITLES, table.VIDEO_COMMENTS, table.STORYBOARD, table.WORTH_IT)
        answers = repr([await app(operation, video=VIDEO) for operation in reads])
        assert await app.rows("SELECT * FROM events") == []
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert deep.ADDRESS not in answers + caplog.text
    assert not any(words.encode() in stored for words in (deep.ADDRESS, VIDEO, SAID[0]))


async def test_the_real_answers_are_read(tmp_path, autojump_clock, shared):
    def real(name, cid=None):
        body = (shared / "samples" / "bilibili" / f"{name}.json").read_bytes()
        # The samples are of different videos.
        return Response(body.replace(cid, b"146044693") if cid else body)

    async with reader(tmp_path) as (app, site):
        site.canned = {
            VIEW: real("view"),
            deep.PLAYER: real("player_subtitles", b"106101299"),
            "subtitles": real("subtitle_ai_body"),
            COMMENTS: real("comments_main"),
            deep.REPLIES: real("comments_replies"),
            deep.SHOTS: real("videoshot"),
            deep.HOME: real("feed_rcmd"),
        }
        video = "BV117411r7R1"
        assert [one["duration_seconds"] for one in (await app(table.VIDEO, video=video))["parts"]] == [486]
        said = await app(table.SUBTITLES, video=video)
        assert [one["language"] for one in said["tracks"]] == ["zh-Hans", "en-US"]
        assert said["lines"][0].items() >= {"from_seconds": 0.04, "text": "自律就是为了更好的放纵"}.items()
        comments = await app(table.VIDEO_COMMENTS, video=video)
        assert (comments["total"], comments["items"][0]["id"]) == (86234, "237740291920")
        await app(table.VIDEO_COMMENTS, video=video, cursor=comments["next_cursor"])
        assert r"\"cursor\":71859" in site.received[-1].query["pagination_str"]
        replies = await app(table.VIDEO_REPLIES, video=video, thread="3030790837")
        assert {one["thread"] for one in replies["items"]} == {replies["head"]["id"]} == {"3030790837"}
        [frame] = (await app(table.STORYBOARD, video=video, from_seconds=1415))["frames"]
        assert (frame["sheet_url"][-6:], frame["left"], frame["top"]) == ("-1.jpg", 160, 8 * 90)
        home = await app(table.HOME_FEED)
        assert (len(home["items"]), home["left_out"]) == (10, 2)
        worth = await app(table.WORTH_IT, video=video)
        starts = {one["from_seconds"]: one["text"] for one in said["lines"]}
        assert worth["moments"]
        assert all(one["text"].startswith(starts[one["at_seconds"]]) for one in worth["moments"])
        site.canned[deep.PLAYER] = real("player_logged_out", b"1625992822")
        assert (await app(table.SUBTITLES, video=video, track="zh"))["coverage"] == "none"


async def test_what_a_review_did_not_see_can_be_read_on_its_own(tmp_path, autojump_clock):
    async with reader(tmp_path, login=False) as (app, _):
        not_seen = " ".join((await app(table.WORTH_IT, video=OTHER))["not_seen"])
    assert "Settings, Interests and sources" in not_seen
    assert "Nobody has commented yet." in not_seen
