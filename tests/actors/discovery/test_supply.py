import trio

from actors.contracts.source import Source
from actors.contracts.world import DAY_S, HOUR_S
from gateway.operations import table
from storage.wording import Text
from supervision.latest import wait_until
from tests.in_process import bilibili_hosts, product
from tests.samples import TOPICS, about, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.network import EPOCH_S

SMALL_POOL = "pool.target = 60"


def stand_in():
    return StandInBilibili(videos(150), now=lambda: EPOCH_S + trio.current_time())


async def by_source(app):
    return {
        source["name"]: source["available"]
        for source in (await app(table.SOURCES))["items"]
        if source["available"]
    }


async def start(app, interests=tuple(TOPICS)):
    await app(table.ADD_INTERESTS, interests=list(interests))
    await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)


async def test_nothing_is_asked_until_a_source_is_on_nor_while_the_pool_is_full(tmp_path, autojump_clock):
    site = stand_in()
    async with product(tmp_path, bilibili_hosts(site), settings=SMALL_POOL, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await trio.sleep(DAY_S)
        assert site.requests == []
        await start(app)
        await trio.sleep(60)
        assert await by_source(app) == {"bilibili": 60}
        asked = len(site.requests)
        await app.cards(3)
        await trio.sleep(2 * DAY_S)
        assert len(site.requests) == asked
        await app.cards(20)
        await trio.sleep(60)
        assert await by_source(app) == {"bilibili": 60}


async def test_a_blocked_sources_share_is_lent_and_then_claimed_back(tmp_path, autojump_clock):
    site = stand_in()
    site.misbehave("412")
    async with product(tmp_path, bilibili_hosts(site), settings=SMALL_POOL, scheduled=True) as app:
        await start(app)
        await app.stock(videos(60, first=5000))
        await trio.sleep(60)
        assert await by_source(app) == {"catalog": 60}
        assert "rests for" in (await app(table.STATUS))["problems"][0]
        assert len(site.requests) == 1
        await trio.sleep(HOUR_S)
        assert await by_source(app) == {"bilibili": 50, "catalog": 10}
        assert (await app(table.STATUS))["problems"] == []


async def test_a_source_with_a_bug_is_parked_and_the_rest_carry_on(tmp_path, autojump_clock):
    class Buggy:
        def __init__(self, access):
            self.access = access

        async def search(self, text, page):
            raise KeyError(text)

    buggy = Source("buggy", Text("坏", "Buggy"), client=Buggy, share=9)
    async with product(tmp_path, settings=SMALL_POOL, scheduled=True, extra_sources=[buggy]) as app:
        await app(table.ADD_INTERESTS, interests=list(TOPICS))
        await app(table.SWITCH_SOURCE, name="buggy", enabled=True)
        await app.stock(videos(60))
        await trio.sleep(120)
        actors = {actor["name"]: actor for actor in (await app(table.ACTORS))["items"]}
        assert actors["buggy"]["state"] == "parked"
        assert actors["buggy.link"]["last_error"].startswith("KeyError")
        assert await by_source(app) == {"catalog": 60}
        assert "Buggy hit a fault" in (await app(table.STATUS))["problems"][0]


async def test_an_account_becomes_signals_and_a_broken_sync_resumes(tmp_path, autojump_clock):
    site, food = stand_in(), about("美食", videos(150))
    site.history, site.favorites, site.followings = food[:70], food[70:75], ["作者天文3"]
    async with product(tmp_path, bilibili_hosts(site)) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)

        async def fail_once_something_is_in():
            await wait_until(lambda: app.tree.journal.position.value, app.tree.journal.position)
            site.misbehave("garbage")

        async with trio.open_nursery() as nursery:
            nursery.start_soon(fail_once_something_is_in)
            broken = await app(table.SYNC_ACCOUNT, name="bilibili")
        assert (broken["status"], broken["imported"]) == ("partial", 30)
    async with product(tmp_path, bilibili_hosts(site)) as app:
        assert await app(table.SYNC_ACCOUNT, name="bilibili") == {
            "imported": 46,
            "status": "complete",
            "problem": None,
        }
        assert (await app(table.SYNC_ACCOUNT, name="bilibili"))["status"] == "empty"
        await app(table.DISCOVER)
        cards = await app.cards(20)
        assert {card["topic_label"] for card in cards} == {"美食"}
        assert "作者天文3" in [creator["name"] for creator in (await app(table.INTERESTS))["creators"]]
        assert not {card["bvid"] for card in cards} & {video["id"] for video in food[:75]}
        await app(table.LOG_OUT, name="bilibili")
    assert "SESSDATA" not in (tmp_path / "secrets.json").read_text(encoding="utf-8")
