"""Logging in, and the user's own lists."""

import logging
import traceback

import pytest
import trio

from actors.contracts.source import (
    HasFeed,
    LoggedOut,
    QrState,
)
from actors.contracts.world import DAY_S
from storage.home import Home
from storage.records import EventKind
from storage.wording import Refusal
from tests.actors.sources.bilibili.rig import COFFEE, STARS, Rig, ids, refusal
from tests.standins import bilibili as site
from tests.standins.bilibili import envelope


async def test_malformed_and_expired_cookies_are_told_apart(rig, autojump_clock):
    old = rig.site.cookie
    async with rig.running():
        malformed = await refusal(rig.verify("SESSDATA=abc\r\nX-Extra: 1"))
        assert rig.site.requests == []
        assert (await rig.verify(old.replace("%2C", ","))).account_name == site.ACCOUNT_NAME
        rig.site.expire_login()
        expired = await refusal(rig.verify(old))
    assert type(malformed) is type(expired) is Refusal
    assert "malformed" in str(malformed)
    assert "expired" in str(expired)


@pytest.mark.parametrize("delivery", ["headers", "query", "ticket"])
async def test_qr_login(rig, autojump_clock, delivery):
    rig.site.qr_delivery = delivery
    async with rig.running():
        code = await rig.start_qr()
        assert code.key in code.url
        assert await rig.poll(code.key) is QrState.WAITING
        rig.site.scan()
        assert await rig.poll(code.key) is QrState.SCANNED
        rig.site.confirm()
        login = await rig.poll(code.key)
        assert login.account_name == site.ACCOUNT_NAME
        await rig.link.set_login(login)
        assert await rig.lists() == ["history", f"favorites:{site.FOLDER_ID}", "followings"]
    assert len(rig.times(site.TICKET)) == (delivery == "ticket")


async def test_a_qr_code_expires(rig, autojump_clock):
    async with rig.running():
        code = await rig.start_qr()
        await trio.sleep(site.QR_LIFE_S + 1)
        assert await rig.poll(code.key) is QrState.EXPIRED


@pytest.mark.parametrize(
    "address",
    [
        "",
        f"https://elsewhere.example{site.TICKET}?ticket=1",
        f"http://passport.bilibili.com{site.TICKET}?ticket=1",
        "https://elsewhere.example/?SESSDATA=",
        "https://elsewhere.example/?SESSDATA=not,1,accepted",
    ],
)
async def test_a_confirmed_scan_without_a_working_cookie_is_no_login(rig, autojump_clock, address):
    rig.hosts["elsewhere.example"] = rig.site
    rig.site.canned[site.QR_POLL] = envelope({"code": 0, "url": address})
    async with rig.running():
        assert "no working login" in str(await refusal(rig.poll()))
    assert rig.times(site.TICKET) == []


async def test_each_list_is_read_to_its_end_with_the_same_ids_every_time(rig, autojump_clock):
    rig.site.history, rig.site.favorites = COFFEE, [*COFFEE, STARS[0] | {"removed": True}]
    rig.site.followings = [f"作者{n}" for n in range(51)]
    rig.site.public_url = "http://127.0.0.1:1"
    async with rig.running():
        await rig.log_in()
        first = [await rig.read_all(name) for name in await rig.lists()]
        await trio.sleep(DAY_S)
        assert [await rig.read_all(name) for name in await rig.lists()] == first
    views, favorites, follows = first
    assert ids(e.item for e in views) == ids(e.item for e in favorites) == [row["id"] for row in COFFEE]
    assert [event.text for event in follows] == rig.site.followings
    kinds = [{(event.kind, event.origin) for event in events} for events in first]
    assert kinds == [{(kind, "bilibili")} for kind in (EventKind.VIEW, EventKind.FAVORITE, EventKind.FOLLOW)]
    assert len({event.event_id for events in first for event in events}) == 45 + 45 + 51
    assert views[0].item.tags == ("美食制作",)
    for item in (views[0].item, favorites[0].item):
        assert (item.author, item.duration_s) == ("豆子", 300)
        assert item.cover_url == f"http://127.0.0.1:1/cover/{COFFEE[0]['id']}.png"


async def test_the_feed_has_the_newest_videos_of_those_followed(rig, autojump_clock):
    rig.site.followings = ["星空"]
    async with rig.running():
        assert not rig.link.can(HasFeed)
        await rig.log_in()
        assert ids(await rig.feed()) == [row["id"] for row in reversed(STARS)]


async def test_a_glance_in_the_history_carries_no_watch_time(rig, autojump_clock):
    rig.site.history = [row | {"progress": s} for row, s in zip(STARS, (0, 4, 5, -1, -7), strict=True)]
    async with rig.running():
        await rig.log_in()
        events = await rig.read_all("history")
    assert [event.details for event in events] == [
        {},
        {},
        {"watch_seconds": 5, "video_duration_seconds": 402},
        {"watch_seconds": 403, "video_duration_seconds": 403},
        {},
    ]


@pytest.mark.parametrize("operation", [Rig.lists, Rig.history, Rig.favorites, Rig.followings])
async def test_an_expired_login_stops_account_calls_but_not_discovery(rig, autojump_clock, operation):
    async with rig.running():
        await rig.log_in()
        rig.site.expire_login()
        assert isinstance(await refusal(operation(rig)), LoggedOut)
        rig.site.requests.clear()
        assert "Log in" in str(await refusal(operation(rig)))
        assert rig.site.requests == []
        assert await rig.search()


async def test_discovery_does_not_carry_the_login(rig, autojump_clock):
    async with rig.running():
        await rig.log_in()
        rig.site.received.clear()
        for operation in (
            rig.search,
            rig.related,
            rig.ranking,
            rig.describe,
            rig.uploads,
            rig.comments,
            rig.trends,
        ):
            await operation()
    assert {name for request in rig.site.received for name in request.cookies} - {""} == {"buvid3"}


async def test_the_session_is_in_no_log_error_or_database(rig, autojump_clock, caplog):
    caplog.set_level(logging.DEBUG)
    cookie = rig.site.cookie
    session = cookie.partition("SESSDATA=")[2][:8]
    async with rig.running():
        shown = [repr(await rig.verify())]
        await rig.log_in()
        errors = [await refusal(rig.verify(f"SESSDATA={session} 坏"))]
        for fault in site.FAULTS:
            rig.site.misbehave(fault, times=2)
            errors.append(await refusal(rig.history()))
            await trio.sleep(DAY_S)
        rig.site.behave()
        rig.site.expire_login()
        errors += [await refusal(rig.history()), await refusal(rig.verify(cookie))]
    shown += [error.text.zh + "".join(traceback.format_exception(error)) for error in errors]
    assert "cooling down" in caplog.text
    assert session not in caplog.text + "".join(shown)
    assert session.encode() not in Home(rig.folder).database.read_bytes()
