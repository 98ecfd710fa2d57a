"""The client behind its real link, against the stand-in."""

import json
import logging
import traceback
from contextlib import asynccontextmanager
from itertools import pairwise

import httpx
import pytest
import trio
from attrs import evolve

from actors.contracts.source import (
    Describes,
    HasAccount,
    LoggedOut,
    QrState,
    Ranks,
    Relates,
    Searches,
    Trouble,
)
from actors.contracts.world import DAY_S, HOUR_S, real_world
from actors.sources.platforms.bilibili import SOURCE
from storage.home import Home
from storage.records import EventKind, Identity
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins import bilibili as site
from tests.standins.bilibili import Response, StandInBilibili, envelope, video
from tests.standins.network import on_socket, virtual_world

COFFEE = [video(n, f"手冲咖啡 <第{n}课> & Q's", "美食制作", "豆子") for n in range(45)]
STARS = [video(100 + n, f"黑洞 {n}", "科学科普", "星空") for n in range(5)]
MISSING = video(999, "没有这个视频", "日常", "无名")


def identity(row):
    return SOURCE.from_id(row["id"])


def ids(items):
    return [item.identity.content_id for item in items]


class Rig:
    """The stand-in, and each operation as the rest of the daemon asks for it."""

    def __init__(self, folder):
        self.folder, self.hosts = folder, {}
        self.world = virtual_world(self.hosts)
        self.site = StandInBilibili(COFFEE + STARS, self.world.now)
        self.hosts.update({"api.bilibili.com": self.site, "passport.bilibili.com": self.site})

    @asynccontextmanager
    async def running(self):
        async with linked("bilibili", self.folder, self.world) as self.link:
            yield

    def times(self, path):
        return [at_s for at_s, asked in self.site.requests if asked == path]

    async def search(self, text="咖啡", page=1):
        return await self.link.use(Searches, lambda client: client.search(text, page))

    async def related(self, row=STARS[0]):
        return await self.link.use(Relates, lambda client: client.related(identity(row)))

    async def ranking(self):
        return await self.link.use(Ranks, lambda client: client.ranking("0"))

    async def describe(self, rows=STARS[:1]):
        return await self.link.use(Describes, lambda client: client.describe(list(map(identity, rows))))

    async def verify(self, pasted=None):
        secret = Secret(pasted or self.site.cookie)
        return await self.link.use(HasAccount, lambda client: client.verify_cookie(secret))

    async def log_in(self):
        await self.link.set_login(await self.verify())

    async def start_qr(self):
        return await self.link.use(HasAccount, lambda client: client.start_qr_login())

    async def poll(self, key="key"):
        return await self.link.use(HasAccount, lambda client: client.poll_qr_login(key))

    async def lists(self):
        return await self.link.use(HasAccount, lambda client: client.account_lists())

    async def page(self, name, cursor=""):
        return await self.link.use(HasAccount, lambda client: client.read_account_list(name, cursor))

    async def history(self):
        return await self.page("history")

    async def favorites(self):
        return await self.page(f"favorites:{site.FOLDER_ID}")

    async def followings(self):
        return await self.page("followings")

    async def read_all(self, name):
        pages = [await self.page(name)]
        while pages[-1].next_cursor:
            pages.append(await self.page(name, pages[-1].next_cursor))
        return [event for page in pages for event in page.events]


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


async def refusal(attempt):
    with pytest.raises(Refusal) as raised:
        await attempt
    assert raised.value.text.zh.endswith("。")
    assert raised.value.text.en.endswith(".")
    return raised.value


async def test_search_gives_whole_items_a_page_at_a_time(rig, autojump_clock):
    async with rig.running():
        pages = [await rig.search("咖啡 &", page) for page in (1, 2, 3, 4)]
    assert [len(page) for page in pages] == [20, 20, 5, 0]
    item = pages[0][1]
    assert (item.identity, item.title, item.author) == (identity(COFFEE[1]), COFFEE[1]["title"], "豆子")
    assert (item.tags, item.duration_s, item.counters["views"]) == (("美食制作",), 301, 10_001)
    assert item.from_source


@pytest.mark.parametrize("text", ["没有的东西", "a+b=c&d #1 100% (it's)!", "半个\ud83d", " "])
async def test_a_search_for_anything_is_well_signed_and_may_find_nothing(rig, autojump_clock, text):
    async with rig.running():
        assert await rig.search(text) == []


async def test_related_ranking_and_details(rig, autojump_clock):
    async with rig.running():
        assert set(ids(await rig.related(STARS[0]))) == {row["id"] for row in STARS[1:]}
        assert await rig.related(MISSING) == []
        assert ids(await rig.ranking())[:2] == [STARS[4]["id"], STARS[3]["id"]]
        described = await rig.describe([STARS[0], MISSING, STARS[1], STARS[2]])
    assert ids(described) == [star["id"] for star in STARS[:3]]
    assert all(item.from_source and item.tags == ("科学科普",) and not item.text for item in described)
    assert len(rig.times(site.VIEW)) == 4


async def test_a_page_that_is_no_video_costs_no_request(rig, autojump_clock):
    article = Identity("bilibili", "url:abc", "https://www.bilibili.com/read/cv1", "article")
    async with rig.running():
        assert await rig.link.use(Relates, lambda client: client.related(article)) == []
        assert await rig.link.use(Describes, lambda client: client.describe([article])) == []
    assert rig.site.requests == []


async def test_keys_are_kept_until_they_are_old_or_refused(rig, autojump_clock):
    async with rig.running():
        await rig.search()
        await rig.ranking()
        assert len(rig.times(site.NAV)) == 1
        rig.site.rotate_keys()
        assert await rig.search()
        assert len(rig.times(site.NAV)) == 2
        await trio.sleep(HOUR_S)
        await rig.search()
    assert (len(rig.times(site.NAV)), len(rig.times(site.BUVID))) == (3, 1)


@pytest.mark.parametrize("fault", ["voucher", "-352"])
async def test_a_challenge_gets_one_more_try(rig, autojump_clock, fault):
    async with rig.running():
        rig.site.misbehave(fault)
        assert await rig.search()
        rig.site.requests.clear()
        rig.site.misbehave(fault, times=9)
        assert "captcha" in str(await refusal(rig.search()))
        assert rig.link.standing.value.cool_until_s > rig.world.now()
    assert [path for _, path in rig.site.requests] == [site.SEARCH, site.NAV, site.SEARCH]


@pytest.mark.parametrize(
    "response",
    [Response(b"", 412), Response(b"", 429), *(envelope(code=code) for code in (-412, -509, -799))],
)
async def test_a_block_is_not_tried_again(rig, autojump_clock, response):
    rig.site.canned[site.SEARCH] = response
    async with rig.running():
        await refusal(rig.search())
        assert rig.link.standing.value.cool_until_s >= rig.world.now() + 600
    assert len(rig.times(site.SEARCH)) == 1


@pytest.mark.parametrize("fault", ["garbage", "changed", "500", "hang"])
@pytest.mark.parametrize(
    "operation",
    [
        *(Rig.search, Rig.related, Rig.ranking, Rig.describe, Rig.verify, Rig.start_qr, Rig.poll),
        *(Rig.lists, Rig.history, Rig.favorites, Rig.followings),
    ],
)
async def test_a_bad_answer_is_trouble_that_passes(rig, autojump_clock, operation, fault):
    async with rig.running():
        await rig.log_in()
        await operation(rig)
        rig.site.misbehave(fault)
        assert isinstance(await refusal(operation(rig)), Trouble)
        assert rig.link.standing.value.problem
        await operation(rig)
        assert rig.link.standing.value.problem is None


@pytest.mark.parametrize(
    ("path", "response"),
    [
        (site.BUVID, envelope({"buvid": "a\r\nX: 1"})),
        (site.NAV, envelope({"wbi_img": {"img_url": "a.png", "sub_url": 7}}, -101)),
        (site.SEARCH, envelope()),
        (site.SEARCH, envelope(code=-101)),
        (site.SEARCH, envelope({"numResults": 5, "numPages": 1})),
        (site.SEARCH, envelope({"result": {"video": []}})),
        (site.SEARCH, envelope({"result": [{"kind": "video"}, {"kind": "video"}]})),
        (site.SEARCH, Response(b"[" * 100_000)),
        (site.SEARCH, Response(b'{"code": "0"}')),
        (site.SEARCH, Response(b"[]")),
    ],
)
async def test_a_changed_format_never_passes_for_no_results(rig, autojump_clock, path, response):
    rig.site.canned[path] = response
    async with rig.running():
        assert isinstance(await refusal(rig.search()), Trouble)


async def test_a_bad_row_is_skipped_alone_and_a_bad_field_left_out(rig, autojump_clock):
    good = {"type": "video", "bvid": STARS[0]["id"], "title": "好", "duration": "125:3", "play": "12"}
    odd = {"pic": "javascript:1", "review": -1, "like": True, "favorites": "--", "pubdate": 10**15, "tag": []}
    rows = [None, good | {"bvid": 5}, good | {"title": None}, good | {"type": "ketang"}, good | odd]
    rig.site.canned[site.SEARCH] = envelope({"result": rows})
    async with rig.running():
        [item] = await rig.search()
    assert (item.duration_s, item.counters) == (7503, {"views": 12})
    assert (item.cover_url, item.published_s, item.tags) == ("", None, ())


async def test_requests_keep_their_distance(rig, autojump_clock):
    async with rig.running():
        for operation in (rig.search, rig.search, rig.related, rig.search, rig.ranking, rig.describe):
            await operation()
    assert min(later - earlier for (earlier, _), (later, _) in pairwise(rig.site.requests)) == 1
    assert min(later - earlier for earlier, later in pairwise(rig.times(site.SEARCH))) == 5


async def test_a_cool_down_outlasts_a_restart(rig, autojump_clock):
    rig.site.misbehave("412")
    async with rig.running():
        await refusal(rig.search())
    async with rig.running():
        assert "rests for" in str(await refusal(rig.ranking()))
        assert len(rig.site.requests) == 1
        await trio.sleep(HOUR_S)
        assert await rig.ranking()


async def test_a_restart_does_not_refill_the_allowance(rig, autojump_clock):
    async with rig.running():
        while len(rig.site.requests) < SOURCE.pacing.daily_requests:
            await rig.related()
    async with rig.running():
        assert "allowance" in str(await refusal(rig.related()))
        assert len(rig.site.requests) == 600
        await trio.sleep(DAY_S)
        assert await rig.related()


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
        for operation in (rig.search, rig.related, rig.ranking, rig.describe):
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


async def test_a_base_url_replaces_every_host_over_a_real_socket(tmp_path, mock_clock):
    # Time runs fast to shorten the gaps, but not so fast that a request times out.
    mock_clock.rate = 3
    rig = Rig(tmp_path)
    rig.site, rig.world = StandInBilibili(STARS), evolve(real_world(), now=rig.world.now)
    rig.site.qr_delivery = "ticket"
    with on_socket(rig.site) as address:
        rig.site.public_url = address
        (tmp_path / "config.toml").write_text(
            f'[sources.bilibili]\nbase_url = "{address}"\n', encoding="utf-8"
        )
        async with rig.running(), httpx.AsyncClient(transport=rig.world.transport, trust_env=False) as http:
            items = await rig.search("黑洞")
            code = await rig.start_qr()
            rig.site.confirm()
            assert (await rig.poll(code.key)).account_name == site.ACCOUNT_NAME
            covers = {(await http.get(item.cover_url)).content for item in items}
    assert len(covers) == len(STARS)
    assert all(cover.startswith(b"\x89PNG") for cover in covers)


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
