import html
import json
import re
from functools import partial
from urllib.parse import unquote

import pytest

from actors.contracts.browsing import Visit
from actors.contracts.source import Changed, LoggedOut
from actors.sources.platforms.xiaohongshu.identity import from_id
from storage.records import EventKind
from storage.secrets import Secret
from storage.wording import Refusal
from tests.standins.loaded_pages import loaded
from tests.standins.xiaohongshu import API, CREATOR, ME, Xiaohongshu, answer, camel_cased, note_id, row

RECORDED_NOTE = from_id("66696f98000000000d00f289", "token=")
NOTE = from_id(note_id(1), "token1=")


@pytest.fixture
def ask(ask):
    return partial(ask, "xiaohongshu")


def page(*responses, state=None, **others):
    return lambda task: loaded(task, *responses, state=json.dumps(state) if state else "", **others)


async def test_a_recorded_search_gives_its_notes_and_no_suggested_searches(ask, sample, autojump_clock):
    recorded = sample("xiaohongshu/search_notes.json")
    notes = await ask(page((f"{API}/v1/search/notes", recorded)), "search", "客户", 1)
    assert [note.identity.content_id for note in notes] == [
        one["id"] for one in recorded["data"]["items"] if "note_card" in one
    ]
    assert (len(notes), notes[0].title, notes[0].cover_url) == (20, "用户2d70f4的笔记", "")
    assert (notes[1].title, notes[1].counters) == ("客户说有需要再联系 别再回复好的‼️", {"likes": 3703})
    assert notes[1].identity.url.endswith(
        "2?xsec_token=AB1a5ec284f07ce74705c8c7122f4389e2702f8bfb468%3D&xsec_source=pc_search"
    )


async def test_a_recorded_home_page_gives_the_links_and_covers_of_its_own_cards(ask, sample, autojump_clock):
    browser, cards = (
        page(state=sample("xiaohongshu/state_explore.json")),
        sample("xiaohongshu/explore_cards.html"),
    )
    drawn = re.findall(r'class="cover[^>]*href="([^"]+)"[^>]*><img src="([^"]+)"', cards)
    notes = await ask(browser, "feed")
    assert len(notes) == 12
    assert [(unquote(note.identity.url), note.cover_url) for note in notes] == [
        (f"https://www.xiaohongshu.com{html.unescape(link)}", cover) for link, cover in drawn
    ]
    assert (notes[0].author, notes[0].duration_s, notes[7].counters) == ("用户788ce6", 19, {"likes": 103_000})
    login = await ask(browser, "verify_cookie", Secret(""))
    assert (login.secret.value, login.account_name) == ("50292b8f86491d8dd96c0be5", "用户b5a089")


async def test_a_recorded_note_has_its_tags_its_time_and_a_title_from_its_text(ask, sample, autojump_clock):
    [note] = await ask(
        page((f"{API}/v1/feed", sample("xiaohongshu/note_feed.json"))), "describe", [RECORDED_NOTE]
    )
    assert (note.identity, note.published_s, note.tags[:2]) == (
        RECORDED_NOTE,
        1718185880,
        ("客户资源", "精准客源"),
    )
    assert note.title.startswith("保证数") and note.text.startswith("#客户资源 #精准客源")
    assert note.counters == {"likes": 44, "favorites": 18, "comments": 160, "shares": 12}
    assert note.cover_url.startswith("https://sns-webpic-qc.xhscdn.com/202409181841/f6f92cfd")


@pytest.mark.parametrize("file", ["comment_page.json", "comment_sub_page.json"])
async def test_recorded_comments_come_with_their_replies_and_best_first(ask, sample, file, autojump_clock):
    recorded = sample(f"xiaohongshu/{file}")
    comments = await ask(page((f"{API}/v2/comment/page", recorded)), "comments", RECORDED_NOTE)
    rows = [one for top in recorded["data"]["comments"] for one in (top, *top.get("sub_comments", []))]
    expected = [(int(one["like_count"]), " ".join(one["content"].split())) for one in rows if one["content"]]
    assert [(one.likes, one.text) for one in comments] == sorted(expected, key=lambda one: -one[0])


async def test_a_recorded_saved_list_joins_its_first_screen_to_its_next_page_and_is_partial(
    ask, sample, autojump_clock
):
    more = (f"{API}/v2/note/collect/page?num=30", sample("xiaohongshu/collect_page.json"))
    browser = page(more, state=sample("xiaohongshu/state_profile_saved.json"))
    saved = await ask(browser, "read_account_list", "saved", "", me=ME)
    assert (len(saved.events), saved.is_cut_short, saved.next_cursor) == (20, True, None)
    assert {(event.kind, event.origin, event.at_s) for event in saved.events} == {
        (EventKind.FAVORITE, "xiaohongshu", None)
    }
    assert [saved.events[n].event_id for n in (0, 10)] == [
        "xiaohongshu:favorite:67150abc000000001402dbb4",
        "xiaohongshu:favorite:6624e7e100000000010332f2",
    ]
    # The same page has not loaded its liked tab, which is no sign that nothing was liked.
    with pytest.raises(Changed):
        await ask(browser, "read_account_list", "liked", "", me=ME)


async def test_a_list_that_was_scrolled_to_its_end_is_complete(ask, autojump_clock):
    liked = await ask(Xiaohongshu(), "read_account_list", "liked", "", me=ME)
    assert ([event.kind for event in liked.events], liked.is_cut_short) == ([EventKind.LIKE] * 4, False)
    with pytest.raises(Refusal, match="Connect your Xiaohongshu account"):
        await ask(Xiaohongshu(), "read_account_list", "liked", "", me="../edited")


async def test_own_notes_adverts_and_notes_without_a_token_are_left_out(ask, autojump_clock):
    rows = [row(1, ME), row(2) | {"model_type": "ads"}, row(3) | {"xsec_token": ""}, row(4)]
    state = camel_cased({"user": {"user_info": {"user_id": ME}}, "search": {"feeds": rows}})
    notes = await ask(lambda task: loaded(task, state=state), "search", "菜", 1)
    assert [note.identity.content_id for note in notes] == [note_id(4)]


async def test_a_search_that_loaded_nothing_is_not_an_empty_one(ask, autojump_clock):
    with pytest.raises(Changed):
        await ask(page(state={"search": {"feeds": []}}), "search", "菜", 1)


async def test_uploads_are_newest_first_and_a_note_is_described_from_the_state(ask, autojump_clock):
    assert [one.identity.content_id for one in await ask(Xiaohongshu(), "uploads", CREATOR)] == [
        note_id(2),
        note_id(1),
    ]
    assert [one.text for one in await ask(Xiaohongshu(), "describe", [NOTE])] == ["先泡种子"]


async def test_no_tab_opens_for_a_note_without_a_token_or_an_id_that_is_none(ask, autojump_clock):
    assert await ask(None, "describe", [from_id(note_id(1))]) == await ask(None, "uploads", "../x") == []


@pytest.mark.parametrize(
    "browser",
    [
        page((f"{API}/v1/feed", {"success": False, "code": 300031})),
        page(html=(".error-wrapper", '<div class="error-wrapper">当前笔记暂时无法浏览</div>')),
        lambda task: Visit(url="https://www.xiaohongshu.com/404?error_code=-510001"),
    ],
)
async def test_a_stale_or_removed_note_is_skipped(ask, browser, autojump_clock):
    assert await ask(browser, "describe", [NOTE]) == []


@pytest.mark.parametrize(
    "browser",
    [
        page(answer("v1/search/notes", items=[row(1)]), (f"{API}/v1/search/notes", {}, 461)),
        page((f"{API}/v1/search/notes", {"success": False, "code": 300012})),
        lambda task: Visit(url="https://www.xiaohongshu.com/website-login/captcha?a=1"),
    ],
)
async def test_risk_control_stops_it_for_an_hour(ask, browser, autojump_clock):
    with pytest.raises(Refusal, match=r"verification.*rests for 60"):
        await ask(browser, "search", "菜", 1)


async def test_a_lost_session_is_said(ask, autojump_clock):
    with pytest.raises(LoggedOut):
        await ask(page((f"{API}/v1/search/notes", {"success": False, "code": -100})), "search", "菜", 1)
