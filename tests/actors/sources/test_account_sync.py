import pytest
import trio

from actors.contracts.browsing import BrowserTask, Visit
from actors.contracts.source import AccountPage, Changed, Login, Pacing, Source
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources.account_places import MOST_FAILURES, Places
from gateway.operations import table
from storage.records import Event, EventKind, Receipt
from storage.secrets import Secret
from storage.wording import Refusal, Text
from tests.in_process import product
from tests.standins.browser import extension_on
from tests.standins.network import EPOCH_S


class Site:
    """Lists of numbers, newest first, two to a page. A cursor is the last number given."""

    def __init__(self, *, dated=False, daily_requests=1000, in_browser=False, **lengths):
        self.lengths, self.dated = lengths, dated
        self.asked, self.broken, self.reach = [], set(), 1000
        site = self

        class Client:
            def __init__(self, access):
                self.access = access

            async def verify_cookie(self, pasted):
                return Login(Secret("me"), pasted.value or "me")

            async def account_lists(self):
                return list(site.lengths)

            async def read_account_list(self, name, cursor):
                await (
                    self.access.visit(BrowserTask("account", "https://site.example/"))
                    if in_browser
                    else self.access.pace()
                )
                return site.page(name, cursor)

        self.source = Source(
            "site",
            Text("站", "Site"),
            hosts=("site.example",),
            client=Client,
            login_with=None if in_browser else Text("名字", "Name"),
            uses_browser=in_browser,
            pacing=Pacing(daily_requests=daily_requests),
        )

    def page(self, name, cursor):
        self.asked.append((name, cursor))
        if name in self.broken or cursor in self.broken:
            raise Changed
        top = int(cursor or self.lengths[name] + 1) - 1
        numbers = range(top, max(0, top - 2), -1)
        events = [
            Event(
                f"{name}{n}", EventKind.FOLLOW, "site", EPOCH_S - 999 + n if self.dated else None, text=f"{n}"
            )
            for n in numbers
        ]
        goes_on, is_reachable = top > 2, self.lengths[name] - top + 2 < self.reach
        cursor = str(top - 1) if goes_on and is_reachable else None
        return AccountPage(events, cursor, is_cut_short=goes_on and not is_reachable)

    def running(self, folder, **options):
        return product(folder, extra_sources=[self.source], **options)


async def connect(app, name=""):
    await app(table.COOKIE_LOGIN, name="site", cookie=name)


async def sync(app):
    synced = await app(table.SYNC_ACCOUNT, name="site")
    return synced["status"], synced["imported"]


async def listed(app):
    return next(one for one in (await app(table.SOURCES))["items"] if one["name"] == "site")


async def stored(app):
    return (await app.rows("SELECT count(*) FROM events WHERE origin = 'site'"))[0][0]


@pytest.mark.parametrize(("dated", "requests"), [(True, 2), (False, 3)])
async def test_a_later_sync_reads_only_as_far_as_what_is_new(dated, requests, tmp_path, autojump_clock):
    site = Site(likes=12, dated=dated)
    async with site.running(tmp_path) as app:
        await connect(app)
        assert await sync(app) == ("complete", 12)
        site.asked.clear()
        assert (await sync(app), len(site.asked)) == (("empty", 0), 1)
        site.asked.clear()
        site.lengths["likes"] += 3
        assert (await sync(app), len(site.asked)) == (("complete", 3), requests)


@pytest.mark.parametrize("dated", [True, False])
async def test_a_long_list_is_partial_and_the_rest_follows_across_restarts(dated, tmp_path, autojump_clock):
    site = Site(likes=45, dated=dated)
    async with site.running(tmp_path) as app:
        await connect(app)
        assert await sync(app) == ("partial", 20)
    site.lengths["likes"] += 25
    async with site.running(tmp_path) as app:
        source = await listed(app)
        assert "20 new. More will follow from 1 of 1 lists." in source["account"]["last_sync"]["sentence"]
        assert source["health"]["state"] == "working"
        assert [(await sync(app))[0] for _ in range(4)] == ["partial", "partial", "complete", "empty"]
        assert await stored(app) == 70


async def test_a_list_that_is_cut_short_stays_partial_without_being_read_again(tmp_path, autojump_clock):
    site = Site(likes=12)
    site.reach = 6
    async with site.running(tmp_path) as app:
        await connect(app)
        assert await sync(app) == ("partial", 6)
        assert (await sync(app), len(site.asked)) == (("partial", 0), 4)
        assert "only the latest part" in (await listed(app))["account"]["last_sync"]["sentence"]


async def test_a_failing_list_blocks_no_other_and_is_tried_ever_less_often(tmp_path, autojump_clock):
    site = Site(history=4, likes=6)
    site.broken.add("history")
    async with site.running(tmp_path, scheduled=True) as app:
        await connect(app)
        await trio.sleep(60)
        assert await stored(app) == 6
        health = (await listed(app))["health"]
        assert health["state"] == "partial" and "account sync" in health["sentence"]
        assert (await app(table.STATUS))["problems"] == []
        await trio.sleep(DAY_S)
        assert 5 <= site.asked.count(("history", "")) <= 10
        site.broken.clear()
        await trio.sleep(7 * HOUR_S)
        assert (await stored(app), (await listed(app))["health"]["state"]) == (10, "working")


async def test_a_cursor_that_keeps_failing_gives_way_to_reading_from_the_top(tmp_path, autojump_clock):
    site = Site(likes=6)
    site.broken.add("5")
    async with site.running(tmp_path) as app:
        await connect(app)
        assert await sync(app) == ("partial", 2)
        site.lengths["likes"] += 1
        for _ in range(MOST_FAILURES):
            await sync(app)
        assert (await sync(app), await stored(app)) == (("empty", 0), 7)


def test_a_page_stored_just_before_a_crash_does_not_pass_for_old():
    places = Places(newest_s={"likes": 0.0}).begun(["likes"], position=7)
    page = Site(likes=12).page("likes", "")
    again = places.after(places.pending[0], page, [Receipt(8, duplicate=True), Receipt(9, duplicate=True)])
    assert [reading.cursor for reading in again.pending] == ["11"]


async def test_it_leaves_half_of_each_days_allowance(tmp_path, autojump_clock):
    site = Site(likes=16, daily_requests=10)
    async with site.running(tmp_path, scheduled=True) as app:
        await connect(app)
        await trio.sleep(8 * HOUR_S)
        source = await listed(app)
        assert (source["requests_today"], source["health"]["state"]) == (5, "working")
        assert "its share" in source["account"]["last_sync"]["problem"]
        await trio.sleep(DAY_S)
        assert await stored(app) == 16


async def test_it_waits_for_the_browser(tmp_path, autojump_clock):
    site = Site(likes=4, in_browser=True)
    async with site.running(tmp_path, scheduled=True) as app:
        await connect(app)
        await trio.sleep(DAY_S)
        with pytest.raises(Refusal, match="extension"):
            await sync(app)
        source = await listed(app)
        assert (source["account"]["last_sync"], source["health"]["state"]) == (None, "needs_browser")
        async with extension_on(app.tree.browser, {"site": lambda task: Visit()}):
            await trio.sleep(400)
            assert (await stored(app), (await listed(app))["health"]["state"]) == (4, "working")


async def test_another_account_is_read_from_the_start(tmp_path, autojump_clock):
    site = Site(likes=6, dated=True)
    async with site.running(tmp_path) as app:
        await connect(app, "one")
        await sync(app)
        await connect(app, "two")
        assert (await listed(app))["account"]["last_sync"] is None
        await sync(app)
        assert len(site.asked) == 6


async def test_asking_during_a_scheduled_sync_gives_its_result(tmp_path, autojump_clock):
    site = Site(likes=12)
    async with site.running(tmp_path, scheduled=True) as app:
        await connect(app)
        assert await sync(app) == ("complete", 12)
        await trio.sleep(HOUR_S)
        assert (len(site.asked), (await listed(app))["account"]["last_sync"]["imported"]) == (6, 12)
