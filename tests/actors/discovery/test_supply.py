import trio

from actors.contracts.source import Source
from actors.contracts.world import DAY_S, HOUR_S
from gateway.operations import table
from storage.wording import Text
from supervision.latest import wait_until
from tests.in_process import NO_DELIVERY, bilibili_hosts, product
from tests.running import write_bookmarks
from tests.samples import TOPICS, about, videos
from tests.standins.bilibili import VIEW, StandInBilibili, video
from tests.standins.feeds import StandInSite
from tests.standins.network import EPOCH_S

SMALL_POOL = f"{NO_DELIVERY}pool.target = 60"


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
        assert (broken["status"], broken["imported"]) == ("partial", 71)
    async with product(tmp_path, bilibili_hosts(site)) as app:
        resumed = await app(table.SYNC_ACCOUNT, name="bilibili")
        assert (resumed["status"], resumed["imported"], resumed["problem"]) == ("complete", 5, None)
        assert (await app(table.SYNC_ACCOUNT, name="bilibili"))["status"] == "empty"
        await app(table.DISCOVER)
        cards = await app.cards(20)
        # The following feed names no category.
        categories = {video["id"]: video["category"] for video in site.videos.values()}
        assert {categories[card["bvid"]] for card in cards if not card["exploring"]} == {"美食"}
        assert "作者天文3" in [creator["name"] for creator in (await app(table.INTERESTS))["creators"]]
        assert not {card["bvid"] for card in cards} & {video["id"] for video in food[:75]}
        await app(table.LOG_OUT, name="bilibili")
    assert "SESSDATA" not in (tmp_path / "secrets.json").read_text(encoding="utf-8")


async def test_only_a_followed_creators_own_videos_are_said_to_be_theirs(tmp_path, autojump_clock):
    both = [video(1, "新作", "游戏", "老番茄"), video(2, "吐槽老番茄", "杂谈", "路人")]
    site = StandInBilibili(both, now=lambda: EPOCH_S + trio.current_time())
    site.followings = ["老番茄"]
    async with product(tmp_path, bilibili_hosts(site)) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await app(table.SYNC_ACCOUNT, name="bilibili")
        await app(table.DISCOVER)
        bases = {card["up_name"]: card["evidence"]["basis"] for card in await app.cards()}
    assert bases == {"老番茄": "followed", "路人": "exploring"}


async def test_a_deleted_bookmark_is_looked_up_once_and_holds_up_no_other(tmp_path, autojump_clock):
    site, history = stand_in(), [*videos(1), *videos(1, first=7000)]
    async with product(tmp_path, bilibili_hosts(site), scheduled=True) as app:
        await app(table.IMPORT, path=str(write_bookmarks(tmp_path / "b.html", history)))
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        for _ in range(4):
            await trio.sleep(HOUR_S)
            await app.cards(100)
        assert await app.rows("SELECT sum(from_source) FROM events JOIN items ON key = item_key") == [(4,)]
    assert [path for _, path in site.requests].count(VIEW) == 8


async def test_removing_an_interest_makes_room_for_what_the_user_likes_now(tmp_path, autojump_clock):
    async with product(tmp_path, settings=SMALL_POOL, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=["美食"])
        await app.stock(videos(100))
        await app.did("view", about("天文", videos(100))[:5])
        await app(table.REMOVE_INTERESTS, interests=["美食"])
        await trio.sleep(HOUR_S)
        assert {card["topic_label"] for card in await app.cards() if not card["exploring"]} == {"天文"}


async def test_a_feed_that_is_down_is_shown_and_asking_again_reads_it_again(tmp_path, autojump_clock):
    blog = StandInSite("A blog")
    blog.publish("First post")
    async with product(tmp_path, {"blog.example": blog}, settings="pool.target = 1", scheduled=True) as app:
        await app(table.SUBSCRIBE, address="https://blog.example/feed.xml")
        await trio.sleep(100)
        blog.misbehave("500", times=2)
        assert not (await app(table.CHECK, live=True))["checks"][-1]["ok"]
        await trio.sleep(100)
        await app(table.REFRESH)
        await trio.sleep(100)
        assert "blog.example" in (await app(table.STATUS))["problems"][0]
        blog.publish("Second post")
        assert (await app(table.DISCOVER))["found"] == 2
        assert (await app(table.STATUS))["problems"] == []


async def test_feeds_on_a_hanging_host_do_not_keep_a_healthy_one_from_the_first_minute(
    tmp_path, autojump_clock
):
    hanging, blog = StandInSite("Hanging"), StandInSite("A blog")
    hanging.misbehave("hang", times=1000)
    blog.publish("First post")
    addresses = [*(f"https://slow.example/{number}" for number in range(20)), "https://blog.example/feed.xml"]
    outlines = "".join(f'<outline text="feed" xmlUrl="{address}"/>' for address in addresses)
    (tmp_path / "f.opml").write_text(f"<opml><body>{outlines}</body></opml>", encoding="utf-8")
    async with product(tmp_path, {"slow.example": hanging, "blog.example": blog}, scheduled=True) as app:
        assert (await app(table.IMPORT, path=str(tmp_path / "f.opml")))["imported"] == 21
        await trio.sleep(40)
        assert [card["title"] for card in await app.cards()] == ["First post"]
