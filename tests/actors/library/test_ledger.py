"""Outside writes, against the stand-in Bilibili."""

import json

import pytest
import trio

from actors.library import admission
from gateway.operations import table
from storage import writes
from storage.wording import Refusal
from storage.writes import Account, Intent, State, Write
from tests.actors.library.writing import VIDEO, VIDEOS, allow, logged_in, world_with_account
from tests.in_process import product
from tests.standins import bilibili
from tests.standins.bilibili_writes import FAVOURITE, NEW_FOLDER

SAYINGS = {
    "comment": (table.COMMENT, {"video": VIDEO, "text": "讲得好 & thanks=1\n第二行"}),
    "reply": (table.COMMENT, {"video": VIDEO, "text": "同意", "thread": "11", "reply_to": "12"}),
    "message": (table.MESSAGE, {"to": "UID:77", "text": '你好 "quoted"'}),
    "share": (table.MESSAGE, {"to": "77", "video": VIDEO}),
}


async def write(app, action, request_id="a", **changes):
    if action in SAYINGS:
        operation, request = SAYINGS[action]
        return (await app(operation, request_id=request_id, **request | changes))["state"]
    intent = Intent(action, changes.get("video", VIDEO))
    return (await app.tree.library.ledger.send(f"asked:{request_id}", "bilibili", intent)).state


async def refusal_of(attempt):
    with pytest.raises(Refusal) as raised:
        await attempt
    return raised.value.code


ACTIONS = [*SAYINGS, "favorite", "watch_later"]


@pytest.mark.parametrize("action", ACTIONS)
async def test_each_action_needs_its_own_permission_and_is_sent_once_for_its_id(
    tmp_path, autojump_clock, action
):
    async with logged_in(tmp_path, *(other for other in ACTIONS if other != action)) as (app, site):
        assert await refusal_of(write(app, action)) == "permission_required"
        assert site.posts == []
        await allow(app, action)
        assert await write(app, action) == "sent"
        arrived = list(site.posts)
        assert await write(app, action) == "sent"
        assert site.posts == arrived != []
        assert all(one["receipt"] for one in (await app(table.WRITES))["items"])


async def test_words_arrive_as_they_were_written(tmp_path, autojump_clock):
    async with logged_in(tmp_path, *ACTIONS) as (app, site):
        for action in SAYINGS:
            await write(app, action, action)
    comment, reply = site.posted
    assert (comment["message"], "root" in comment) == ("讲得好 & thanks=1\n第二行", False)
    assert (reply["root"], reply["parent"]) == ("11", "12")
    said = [json.loads(one["content"])["content"] for one in site.messages]
    assert said == ['你好 "quoted"', f"https://www.bilibili.com/video/{VIDEO}"]


async def test_favourites_share_one_private_folder_even_when_asked_for_at_once(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "favorite") as (app, site):
        async with trio.open_nursery() as nursery:
            for one in VIDEOS[:3]:
                nursery.start_soon(lambda one=one: write(app, "favorite", one["id"], video=one["id"]))
        assert await write(app, "favorite", "again") == "sent"
        latest = (await app(table.WRITES))["items"][0]
    [folder] = site.folders.values()
    assert (folder["private"], len(folder["videos"])) == (True, 3)
    assert latest["receipt"].startswith("already")


async def test_a_folder_whose_making_is_unknown_is_not_made_again(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "favorite") as (app, site):
        site.mishaps = ["dropped"]
        assert [await write(app, "favorite", one) for one in "ab"] == ["not_sent", "not_sent"]
        [unknown] = (await app(table.WRITES, state="unknown"))["items"]
        await app(table.DECLARE_UNDELIVERED, id=unknown["id"])
        assert await write(app, "favorite", "a") == "sent"
    assert [path for path, _ in site.posts] == [NEW_FOLDER, NEW_FOLDER, FAVOURITE]


@pytest.mark.parametrize("mishap", ["lost", "502"])
@pytest.mark.parametrize("action", ACTIONS)
async def test_an_unknown_write_is_never_sent_again_and_a_check_finds_its_receipt(
    tmp_path, autojump_clock, action, mishap
):
    async with logged_in(tmp_path, action) as (app, site):
        site.mishaps = [None] * (action == "favorite") + [mishap]
        assert await write(app, action) == "unknown"
        arrived = len(site.posts)
        assert await write(app, action) == "unknown"
        assert await refusal_of(write(app, action, "another id")) == "unknown_twin"
        checked = await app(table.CHECK_WRITE, id="asked:a")
        assert (checked["state"], bool(checked["receipt"]), len(site.posts)) == ("sent", True, arrived)


async def test_one_that_is_not_found_stays_unknown_until_the_user_declares_it_undelivered(
    tmp_path, autojump_clock
):
    async with logged_in(tmp_path, "comment") as (app, site):
        await write(app, "comment", "earlier", text="Thank you")
        site.mishaps = ["dropped"]
        await write(app, "comment", text="Thank you")
        checked = await app(table.CHECK_WRITE, id="asked:a")
        assert checked["state"] == "unknown" and "does not prove" in checked["sentence"]
        assert await refusal_of(write(app, "comment", "b", text=" thank  YOU")) == "unknown_twin"
        await app(table.DECLARE_UNDELIVERED, id="asked:a")
        assert await write(app, "comment", text="Thank you") == "undelivered"
        assert await write(app, "comment", "b", text="Thank you") == "sent"
        with pytest.raises(Refusal, match="known already"):
            await app(table.DECLARE_UNDELIVERED, id="asked:b")
    assert len(site.posted) == 2


async def test_a_reply_is_found_at_the_end_of_a_long_thread(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "reply") as (app, site):
        thread = {"oid": str(bilibili.aid_of(VIDEO)), "root": "11", "parent": "11", "message": "不同意"}
        site.posted += [thread | {"rpid": str(n), "at": int(site.now())} for n in range(1, 300)]
        site.mishaps = ["lost"]
        await write(app, "reply")
        assert (await app(table.CHECK_WRITE, id="asked:a"))["receipt"] == f"rpid {site.posted[-1]['rpid']}"


async def test_an_id_cannot_be_used_for_other_content(tmp_path, autojump_clock):
    async with logged_in(tmp_path, *ACTIONS) as (app, site):
        await write(app, "comment")
        for other in (
            write(app, "comment", text="x"),
            write(app, "comment", video=VIDEOS[1]["id"]),
            write(app, "message"),
        ):
            assert await refusal_of(other) == "id_reused"
    assert len(site.posts) == 1


@pytest.mark.parametrize(
    ("code", "state", "error_code", "words"),
    [
        (12002, "refused", "failed", "closed"),
        (12015, "refused", "rate_limited", "captcha"),
        (-352, "refused", "rate_limited", "captcha"),
        (-509, "refused", "rate_limited", "too fast"),
        (-101, "refused", "login_required", "expired"),
        (-504, "unknown", "failed", "-504"),
    ],
)
async def test_a_refusal_is_told_in_words_and_not_tried_again(
    tmp_path, autojump_clock, code, state, error_code, words
):
    async with logged_in(tmp_path, "comment") as (app, site):
        site.mishaps = [code]
        told = await app(table.COMMENT, request_id="a", video=VIDEO, text="好")
    assert (told["state"], told["error_code"], told["receipt"], len(site.posts)) == (state, error_code, "", 1)
    assert words in told["sentence"]


async def test_with_the_site_down_nothing_is_left_unknown_and_the_same_id_works_later(
    tmp_path, autojump_clock
):
    async with logged_in(tmp_path, "watch_later") as (app, site):
        site.misbehave("hang")
        assert await write(app, "watch_later") == "not_sent"
        assert await write(app, "watch_later") == "sent"
    assert site.watch_later == [VIDEO]


async def test_permission_taken_back_while_a_write_waits_stops_it(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "watch_later") as (app, site), trio.open_nursery() as nursery:
        nursery.start_soon(write, app, "watch_later")
        await trio.sleep(0.5)
        assert (await app(table.WRITES))["items"][0]["state"] == "prepared"
        await allow(app, "watch_later", allowed=False)
    assert site.posts == []


async def test_permission_belongs_to_the_account_and_an_unverified_cookie_is_no_login(
    tmp_path, autojump_clock, monkeypatch
):
    async with logged_in(tmp_path, "comment") as (app, site):
        monkeypatch.setattr(bilibili, "MID", 999)
        assert await write(app, "comment") == "not_sent"
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        assert await refusal_of(write(app, "comment", "b")) == "permission_required"
        await app(table.LOG_OUT, name="bilibili")
        assert "SESSDATA" not in app.tree.home.secrets.read_text(encoding="utf-8")
    app.tree.home.secrets.write_text(json.dumps({"bilibili": site.cookie}), encoding="utf-8")
    site, world = world_with_account()
    async with product(tmp_path, world=world) as app:
        assert await refusal_of(allow(app, "comment")) == "login_required"
    assert site.posts == []


async def test_a_cookie_that_can_only_read_says_so(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "comment") as (app, site):
        only_session = next(pair for pair in site.cookie.split("; ") if pair.startswith("SESSDATA"))
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=only_session)
        told = await app(table.COMMENT, request_id="a", video=VIDEO, text="好")
    assert (told["state"], site.posts) == ("not_sent", []) and "bili_jct" in told["sentence"]


@pytest.mark.parametrize(
    ("action", "changes", "words"),
    [
        ("comment", {"text": " \x07"}, "no text"),
        ("reply", {"thread": ""}, "head of its thread"),
        ("reply", {"thread": "1&root=2"}, "not an id"),
        ("message", {"to": "老王"}, "not an id"),
        ("comment", {"video": "https://example.org/"}, "names no video"),
    ],
)
async def test_bad_input_is_refused_before_the_ledger(tmp_path, autojump_clock, action, changes, words):
    async with logged_in(tmp_path, *ACTIONS) as (app, _):
        with pytest.raises(Refusal, match=words):
            await write(app, action, **changes)
        assert (await app(table.WRITES))["total"] == 0


async def test_at_capacity_only_an_old_settled_write_makes_room(tmp_path, autojump_clock):
    def fill(db):
        for n in range(admission.CAPACITY):
            one = Write(str(n), "bilibili", Account("1", "x"), Intent("comment", str(n)), 0.0, State.UNKNOWN)
            writes.begin(db, one)

    async with logged_in(tmp_path, "comment") as (app, site):
        await app.tree.around.database.write(fill)
        assert await refusal_of(write(app, "comment")) == "ledger_full"
        await app(table.DECLARE_UNDELIVERED, id="7")
        assert await write(app, "comment") == "sent"
        assert await refusal_of(write(app, "comment", "b")) == "ledger_full"
        assert (await app(table.WRITES))["unknown"] == admission.CAPACITY - 1
    assert len(site.posts) == 1


async def test_forgetting_erases_the_words_and_still_bars_a_second_sending(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "comment") as (app, site):
        site.mishaps = ["lost"]
        await write(app, "comment", text="我的秘密配方")
        await app(table.FORGET, matching="秘密配方")
        [left] = (await app(table.WRITES))["items"]
        assert (left["state"], left["text"], left["can_check"]) == ("unknown", "", False)
        assert not [path for path in tmp_path.rglob("*.db*") if "秘密配方".encode() in path.read_bytes()]
        assert await refusal_of(write(app, "comment", "b", text="我的秘密配方")) == "unknown_twin"
        assert await write(app, "comment", text="我的秘密配方") == "unknown"
    assert len(site.posts) == 1


async def test_actions_that_are_allowed_together_change_together(tmp_path, autojump_clock):
    async with logged_in(tmp_path) as (app, _):
        asked = {"outlet": "bilibili", "action": "comment", "allowed": True}
        with pytest.raises(Refusal, match="cannot do that"):
            await app(table.PERMIT, **asked, also=["mesage"])
        assert await app.tree.library.ledger.allowed("bilibili") == set()
        await app(table.PERMIT, **asked, also=["message"])
        assert await app.tree.library.ledger.allowed("bilibili") == {"comment", "message"}


async def test_a_permission_can_be_taken_back_while_logged_out(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "comment", "reply") as (app, site):
        await app(table.LOG_OUT, name="bilibili")
        await allow(app, "comment", allowed=False)
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        assert await app.tree.library.ledger.allowed("bilibili") == {"reply"}


async def test_an_unknown_write_is_settled_by_the_request_id_that_sent_it(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "comment") as (app, site):
        site.mishaps = ["dropped"]
        await write(app, "comment", "mine")
        assert (await app(table.CHECK_WRITE, id="mine"))["state"] == "unknown"
        assert (await app(table.DECLARE_UNDELIVERED, id="mine"))["state"] == "undelivered"
