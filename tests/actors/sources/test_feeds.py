"""Subscribing and polling, through the source's real link and database."""

from contextlib import asynccontextmanager
from email.utils import formatdate

import httpx
import pytest
import trio
from attrs import evolve

from actors.contracts.source import Fetched, Pacing, Subscribes
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources.platforms.feeds import guessing
from actors.sources.polling.poller import POLLING_TIMEOUT_S
from storage import subscriptions
from storage.records import Basis, Evidence, Subscription
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins.feeds import Answer, StandInSite, redirect
from tests.standins.network import EPOCH_S, virtual_world

FEED = "https://blog.example/feed.xml"
NEXT_POLL_S = 1.25 * HOUR_S


class Feeds:
    def __init__(self, link):
        self.link = link

    async def subscribe(self, address):
        found = await self.link.use(
            Subscribes, lambda client: client.subscribe(address, ""), asked_by_user=True
        )
        await self.link.database.write(lambda db: subscriptions.add(db, found))
        return found

    async def refusal(self, address):
        with pytest.raises(Refusal) as raised:
            await self.subscribe(address)
        text = raised.value.text
        assert text.zh.endswith("。") and text.en.endswith(".")
        return text.en

    async def add(self, *addresses, title=""):
        """As an OPML import does."""
        imported = [Subscription("feeds", address, title) for address in addresses]
        await self.link.database.write(lambda db: [subscriptions.add(db, feed) for feed in imported])

    async def browse(self, after_s=0):
        await trio.sleep(after_s)
        return await self.link.use(Subscribes, lambda client: client.browse())

    async def titles(self, after_s=0):
        return [candidate.item.title for candidate in (await self.browse(after_s)).candidates]

    async def stored(self):
        return await self.link.database.read(subscriptions.load)


def site(title):
    made = StandInSite(title)
    made.publish(f"{title} post")
    return made


def page_linking(*addresses):
    links = (f'<link rel="alternate" type="application/atom+xml" href="{address}">' for address in addresses)
    return Answer(f"<html><head>{''.join(links)}</head></html>")


@pytest.fixture
def blog():
    return site("Blog")


@pytest.fixture
def running(blog, tmp_path):
    @asynccontextmanager
    async def run(others=None):
        async with linked("feeds", tmp_path, virtual_world({"blog.example": blog, **(others or {})})) as link:
            yield Feeds(link)

    return run


@pytest.mark.parametrize(
    "typed",
    [
        FEED,
        "https://blog.example",
        " blog.example ",
        "blog.example/feed.xml#top",
        "feed://blog.example/feed.xml",
    ],
)
async def test_a_feed_is_found_however_its_address_is_typed(running, autojump_clock, typed):
    async with running() as feeds:
        assert await feeds.subscribe(typed) == Subscription("feeds", FEED, "Blog")


async def test_a_site_without_https_is_tried_over_http_unless_the_address_holds_a_key(
    running, autojump_clock, blog
):
    async def plain_only(scope, receive, send):
        if scope["scheme"] == "https":
            raise httpx.ConnectError("refused")
        await blog(scope, receive, send)

    async with running({"old.example": plain_only}) as feeds:
        assert "Could not reach old.example: " in await feeds.refusal("old.example/feed.xml?key=hunter2")
        assert (await feeds.subscribe("old.example")).address == "http://old.example/feed.xml"


async def test_comment_feeds_and_links_that_do_not_parse_are_passed_over(running, autojump_clock, blog):
    blog.pages["/"] = page_linking("/comments/feed", "/about", "feed.xml")
    blog.pages["/comments/feed"] = Answer(site("Comments").rss("https://blog.example"))
    blog.pages["/about"] = page_linking()
    async with running() as feeds:
        assert (await feeds.subscribe("blog.example")).address == FEED


async def test_usual_paths_are_tried_beside_the_page_and_then_at_the_top(running, autojump_clock, blog):
    blog.pages["/mei/index.html"] = blog.pages["/lan"] = page_linking()
    blog.pages["/mei/atom.xml"] = Answer(site("Mei").rss("https://blog.example/mei"))
    async with running() as feeds:
        assert (await feeds.subscribe("blog.example/mei/index.html")).title == "Mei"
        assert (await feeds.subscribe("blog.example/lan")).address == FEED


@pytest.mark.parametrize(
    ("page", "feed"),
    [
        ("www.youtube.com/channel/UC1_a/videos", "www.youtube.com/feeds/videos.xml?channel_id=UC1_a"),
        ("www.youtube.com/playlist?list=PL1", "www.youtube.com/feeds/videos.xml?playlist_id=PL1"),
        ("www.reddit.com/r/pottery/", "www.reddit.com/r/pottery/.rss"),
        ("github.com/mei/kiln.js", "github.com/mei/kiln.js/releases.atom"),
        ("github.com/mei/kiln/releases.atom", "github.com/mei/kiln/releases.atom"),
    ],
)
async def test_well_known_sites_need_no_page(running, autojump_clock, blog, page, feed):
    url = httpx.URL(f"https://{feed}")
    blog.pages[url.path] = Answer(blog.rss("https://blog.example"))
    async with running({url.host: blog}) as feeds:
        assert (await feeds.subscribe(page)).address == str(url)
    assert len(blog.requests) == 1


@pytest.mark.parametrize(
    ("name", "page", "feed"),
    [
        ("relative", "https://daringfireball.net/", "https://daringfireball.net/feeds/main"),
        ("absolute", "http://inessential.com/", "http://inessential.com/xml/rss.xml"),
        ("other-host", "https://sixcolors.com/", "http://feedpress.me/sixcolors"),
    ],
)
def test_real_pages_name_their_feeds(shared, name, page, feed):
    body = (shared / f"samples/web/autodiscovery-{name}.html").read_bytes()
    assert guessing.linked_from(Fetched(page, 200, httpx.Headers(), body)) == [feed]


@pytest.mark.parametrize(
    "typed", ["", "my favourite blog", "file:///etc/hosts", "rsshub://a/b", "http://[", "a:b"]
)
async def test_what_is_no_web_address_is_refused(running, autojump_clock, typed):
    async with running() as feeds:
        assert "not a web address" in await feeds.refusal(typed)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("404", "not found"),
        ("401", "login"),
        ("500", "HTTP 500"),
        ("challenge", "person in a browser"),
        ("truncated", "damaged"),
        ("hang", "timed out"),
        ("page", "no feed was found"),
    ],
)
async def test_a_refusal_names_the_cause_and_no_secret(running, autojump_clock, blog, fault, cause):
    blog.misbehave(fault, times=50)
    async with running() as feeds:
        said = await feeds.refusal("https://me:hunter2@blog.example/?k=hunter2")
    assert cause in said and "hunter2" not in said


async def test_a_feed_that_the_user_typed_may_be_on_their_own_network(running, autojump_clock):
    async with running({"nas.lan": site("NAS")}) as feeds:
        assert (await feeds.subscribe("nas.lan:1200")).address == "http://nas.lan:1200/feed.xml"
        assert await feeds.titles() == ["NAS post"]


@pytest.mark.parametrize(
    "lure", [page_linking("http://nas.lan/feed.xml"), redirect(301, "http://nas.lan/feed.xml")]
)
async def test_a_site_cannot_point_into_the_users_network(running, autojump_clock, blog, lure):
    nas = site("NAS")
    blog.pages = {"/": lure, "/feed.xml": Answer(status=404)}
    async with running({"nas.lan": nas}) as feeds:
        assert "private address" in await feeds.refusal("blog.example")
        await feeds.add("https://blog.example/")
        assert await feeds.titles() == []
    assert nas.requests == []


@pytest.mark.parametrize("how", [Feeds.subscribe, Feeds.add])
@pytest.mark.parametrize(
    "lure", [page_linking("//cdn.example/feed.xml"), redirect(308, "//cdn.example/feed.xml")]
)
async def test_nor_through_a_name_that_turns_private_later(blog, tmp_path, autojump_clock, lure, how):
    cdn, addresses = site("CDN"), {"blog.example": "198.18.0.1", "cdn.example": "198.18.0.2"}
    blog.pages["/"] = lure

    async def resolve(host):
        return [addresses[host]]

    world = evolve(virtual_world({"blog.example": blog, "cdn.example": cdn}), resolve=resolve)
    async with linked("feeds", tmp_path, world) as link:
        await how(Feeds(link), "https://blog.example/")
        assert await Feeds(link).titles() == ["CDN post"]
    addresses["cdn.example"] = "127.0.0.1"
    cdn.requests.clear()
    async with linked("feeds", tmp_path, world) as link:
        await Feeds(link).browse(NEXT_POLL_S)
        assert "private address" in (await Feeds(link).stored())[0].problem.en
    assert cdn.requests == []


async def test_an_imported_page_becomes_its_feed_and_keeps_its_title(running, autojump_clock):
    async with running() as feeds:
        await feeds.add("https://blog.example/", title="Mine")
        [candidate] = (await feeds.browse()).candidates
        [stored] = await feeds.stored()
    assert (stored.address, stored.problem) == (FEED, None)
    assert (candidate.source, candidate.subscription_id) == ("feeds", stored.id)
    assert candidate.lead == Evidence(Basis.SUBSCRIBED, "Mine")


async def test_polls_are_hourly_and_conditional_across_a_restart(running, autojump_clock, blog):
    blog.feed_headers["last-modified"] = modified = formatdate(EPOCH_S, usegmt=True)
    async with running() as feeds:
        await feeds.add(FEED)
        await feeds.browse()
    async with running() as feeds:
        await feeds.browse(HOUR_S - 1)
        assert len(blog.requests) == 1
        assert await feeds.titles(0.25 * HOUR_S) == ["Blog post"]
        blog.publish("Second")
        assert await feeds.titles(NEXT_POLL_S) == ["Second", "Blog post"]
    first, second, third = (asked.headers for asked in blog.requests)
    assert "if-none-match" not in first and "OpenBiliClaw" in first["user-agent"]
    assert second["if-none-match"].startswith('W/"') and second["if-modified-since"] == modified
    assert third == second


async def test_an_unchanged_body_is_not_parsed_again(running, autojump_clock, blog, monkeypatch):
    blog.sends_etag = False
    # It cannot be sent back, and must not spoil the next request.
    blog.feed_headers["last-modified"] = "周二"
    async with running() as feeds:
        await feeds.add(FEED)
        await feeds.browse()
        monkeypatch.delattr("actors.sources.platforms.feeds.discovery.parse_feed")
        assert await feeds.titles(NEXT_POLL_S) == ["Blog post"]
        assert (len(blog.requests), (await feeds.stored())[0].problem) == (2, None)


@pytest.mark.parametrize("fault", ["500", "404", "garbage", "truncated", "page", "hang", "challenge"])
async def test_a_failing_feed_keeps_its_entries_spares_the_others_and_recovers(
    running, autojump_clock, blog, fault
):
    other = site("Other")
    async with running({"other.example": other}) as feeds:
        await feeds.add(FEED, "https://other.example/feed.xml")
        await feeds.browse()
        before, _ = await feeds.stored()
        blog.misbehave(fault)
        other.publish("News")
        assert set(await feeds.titles(NEXT_POLL_S)) == {"Blog post", "Other post", "News"}
        failed, spared = await feeds.stored()
        assert "blog.example" in failed.problem.en and spared.problem is None
        assert (failed.address, failed.state["validators"]) == (FEED, before.state["validators"])
        await feeds.browse(1.25 * DAY_S)
        assert [feed.problem for feed in await feeds.stored()] == [None, None]


async def test_failures_back_off_up_to_a_day(running, autojump_clock, blog):
    blog.misbehave("500", times=10)
    waits_s = [0]
    async with running() as feeds:
        await feeds.add(FEED)
        for _ in range(10):
            await feeds.browse(waits_s[-1] + 1)
            waits_s.append((await feeds.stored())[0].state["next_poll_s"] - feeds.link.world.now())
    assert waits_s[1] < HOUR_S and waits_s[:8] == sorted(waits_s[:8])
    assert DAY_S <= waits_s[-1] <= 1.2 * DAY_S


def rss_with_ttl(minutes):
    return f'<rss version="2.0"><channel><title>A</title><ttl>{minutes}</ttl></channel></rss>'


@pytest.mark.parametrize(
    ("answer", "hours"),
    [
        (Answer(rss_with_ttl(5), headers={"cache-control": "max-age=60"}), 1),
        (Answer(rss_with_ttl(180)), 3),
        (Answer(rss_with_ttl("soon"), headers={"cache-control": "public, max-age=14400"}), 4),
        (Answer(rss_with_ttl(999_999)), 24),
        (Answer(status=429, headers={"retry-after": "7200"}), 2),
        (Answer(status=503, headers={"retry-after": formatdate(EPOCH_S + 5 * HOUR_S, usegmt=True)}), 5),
        (Answer(status=429, headers={"retry-after": "9" * 400}), 7 * 24),
        (Answer(status=429, headers={"retry-after": "whenever"}), 0.25),
        (Answer("<html><title>Just a moment...</title>"), 24),
    ],
)
async def test_a_feed_is_left_alone_as_long_as_it_asks_within_bounds(
    running, autojump_clock, blog, answer, hours
):
    blog.pages["/feed.xml"] = answer
    async with running() as feeds:
        await feeds.add(FEED)
        await feeds.browse()
        await feeds.browse(hours * HOUR_S - 1)
        assert len(blog.requests) == 1
        await feeds.browse(0.21 * hours * HOUR_S)
        assert len(blog.requests) == 2


async def test_a_feed_that_is_gone_is_not_polled_again(running, autojump_clock, blog):
    blog.misbehave("410")
    async with running() as feeds:
        await feeds.add(FEED)
        await feeds.browse()
        await feeds.browse(30 * DAY_S)
        assert "closed for good" in (await feeds.stored())[0].problem.en
    assert len(blog.requests) == 1


@pytest.mark.parametrize(
    ("status", "path", "adopted"),
    [(301, "/feed.xml", True), (308, "/feed.xml", True), (302, "/feed.xml", False), (301, "/", False)],
)
async def test_only_a_permanent_redirect_to_a_feed_is_adopted(
    running, autojump_clock, blog, status, path, adopted
):
    async with running({"new.example": site("New")}) as feeds:
        await feeds.add(FEED)
        await feeds.browse()
        blog.pages["/feed.xml"] = redirect(status, f"https://new.example{path}")
        await feeds.browse(NEXT_POLL_S)
        assert (await feeds.stored())[0].address == ("https://new.example/feed.xml" if adopted else FEED)


async def test_sixteen_feeds_are_polled_a_call_most_overdue_first(running, autojump_clock, blog):
    async with running() as feeds:
        await feeds.add(FEED)
        await feeds.browse()
        await feeds.add(*(f"{FEED}?n={n}" for n in range(16)))
        assert (await feeds.browse(NEXT_POLL_S)).more
        assert len(blog.requests) == 17 and all(asked.query for asked in blog.requests[1:])
        assert not (await feeds.browse()).more
        assert len(blog.requests) == 18


async def test_hosts_are_polled_together_but_each_one_request_at_a_time(running, autojump_clock, blog):
    other = site("Other")
    blog.delay_s = other.delay_s = 5
    async with running({"other.example": other}) as feeds:
        await feeds.add(
            *(f"https://{host}.example/feed.xml?n={n}" for host in ("blog", "other") for n in range(3))
        )
        await feeds.browse()
        assert (trio.current_time(), blog.most_at_once, other.most_at_once) == (15, 1, 1)


async def test_many_hanging_feeds_on_one_host_do_not_outlast_the_job(running, autojump_clock, blog):
    blog.misbehave("hang", times=100)
    async with running() as feeds:
        await feeds.add(*(f"{FEED}?n={n}" for n in range(16)))
        assert [(await feeds.browse()).more for _ in range(16)] == [True] * 15 + [False]
        assert trio.current_time() <= 16 * POLLING_TIMEOUT_S
        assert all("timed out" in feed.problem.en for feed in await feeds.stored())


@pytest.mark.parametrize(
    "address",
    [
        "",
        "nonsense",
        "file:///etc/hosts",
        "http://[",
        "http://xn--/",
        "http://blog.example:99999/",
        "http://a\tb/",
    ],
)
async def test_an_imported_address_that_is_nonsense_is_that_feeds_problem(running, autojump_clock, address):
    async with running() as feeds:
        await feeds.add(address, FEED)
        assert await feeds.titles() == ["Blog post"]
        assert (await feeds.stored())[0].problem.en.startswith("Could not reach")


async def test_a_spent_allowance_is_no_feeds_fault(running, autojump_clock):
    async with running() as feeds:
        feeds.link.source = evolve(feeds.link.source, pacing=Pacing(daily_requests=0))
        await feeds.add(FEED, f"{FEED}?n=2")
        with pytest.raises(Refusal, match="allowance"):
            await feeds.browse()
        assert [(feed.problem, feed.state) for feed in await feeds.stored()] == [(None, {})] * 2


async def test_a_future_date_is_clamped_to_first_sight_and_stays_there(running, autojump_clock, blog):
    blog.publish("From the future", published_s=EPOCH_S + 400 * DAY_S)
    async with running() as feeds:
        await feeds.add(FEED)
        await feeds.browse()
        blog.publish("Later")
        dates = {found.item.title: found.item.published_s for found in (await feeds.browse(DAY_S)).candidates}
    assert (dates["From the future"], dates["Later"]) == (EPOCH_S, EPOCH_S + DAY_S)


async def test_a_feed_removed_during_its_poll_stays_removed(running, autojump_clock, blog):
    blog.delay_s = 5
    async with running() as feeds:
        await feeds.add(FEED)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(feeds.browse)
            await trio.sleep(1)
            await feeds.link.database.write(lambda db: subscriptions.remove(db, 1))
        assert (await feeds.stored(), await feeds.titles()) == ([], [])
