"""The bounds on one GET, and its guard against private addresses."""

import gzip

import httpx
import pytest
import trio
from attrs import evolve

from actors.contracts.world import real_world
from actors.sources.fetching import MAX_REDIRECTS, TIMEOUT_S, Unreachable, fetch, origin, redacted
from storage.wording import Cause, Refusal
from tests.standins.feeds import Answer, StandInSite, redirect
from tests.standins.network import on_socket, virtual_world

HOME = "https://blog.example/"
MB = 2**20


@pytest.fixture
def site():
    return StandInSite("Blog")


@pytest.fixture
def world(site):
    return virtual_world({"blog.example": site, "other.example": site, "nas.lan": site})


@pytest.fixture
def served(site):
    with on_socket(site) as url:
        yield url


@pytest.fixture
async def real():
    world = real_world()
    yield world
    await world.transport.aclose()


def resolving_to(world, *addresses):
    async def resolve(_host):
        return list(addresses)

    return evolve(world, resolve=resolve)


async def get(world, url, trusted=(), redirects=True, **options):
    origins = [origin(address) for address in trusted]
    return await fetch(world, url, {}, trusted=origins.__contains__, redirects=redirects, **options)


async def test_any_status_is_returned_and_redirects_are_followed_only_if_asked(world, site):
    site.pages["/"] = redirect(302, "/missing")
    assert (await get(world, HOME, redirects=False)).status == 302
    followed = await get(world, HOME)
    assert (followed.status, followed.url) == (404, f"{HOME}missing")


@pytest.mark.parametrize(
    ("statuses", "moved"), [((), False), ((301, 308), True), ((301, 302), False), ((307, 301), False)]
)
async def test_a_move_is_for_good_only_if_every_hop_is(world, site, statuses, moved):
    site.pages = {f"/{hop}": redirect(status, f"/{hop + 1}") for hop, status in enumerate(statuses)}
    assert (await get(world, f"{HOME}0")).moved_for_good is moved


async def test_a_redirect_loop_ends(world, site):
    site.pages["/"] = redirect(302, "/")
    with pytest.raises(Unreachable, match="too many redirects"):
        await get(world, HOME)
    assert len(site.requests) == MAX_REDIRECTS + 1


async def test_the_time_limit_covers_all_hops(world, site, autojump_clock):
    site.pages["/"], site.delay_s = redirect(302, "/feed.xml"), TIMEOUT_S * 0.6
    with pytest.raises(Unreachable, match="timed out"):
        await get(world, HOME)
    assert trio.current_time() == TIMEOUT_S


async def test_the_time_limit_covers_a_body_that_trickles_and_a_lookup_that_hangs(autojump_clock):
    async def hang(_host):
        await trio.sleep_forever()

    async def trickle():
        while True:
            await trio.sleep(1)
            yield b"."

    slow = evolve(
        virtual_world(), transport=httpx.MockTransport(lambda _: httpx.Response(200, content=trickle()))
    )
    for world in (slow, evolve(slow, resolve=hang)):
        with pytest.raises(Unreachable, match="timed out"):
            await get(world, HOME)
    assert trio.current_time() == 2 * TIMEOUT_S


@pytest.mark.parametrize(
    "url",
    ["file:///etc/hosts", "ftp://blog.example/", "http://xn--/", "http://blog.example:99999/", "http://[::1"],
)
async def test_only_valid_web_addresses_are_fetched_or_followed(world, site, url):
    site.pages["/"] = redirect(302, url)
    for start in (url, HOME):
        with pytest.raises(Unreachable, match="not valid"):
            await get(world, start, trusted=[start])


async def test_the_size_limit_is_on_the_decompressed_body(world, site):
    site.pages["/"] = Answer(gzip.compress(bytes(MB + 1)), headers={"content-encoding": "gzip"})
    assert len((await get(world, HOME, max_bytes=MB + 1)).body) == MB + 1
    with pytest.raises(Refusal, match="more than 1 MB") as raised:
        await get(world, HOME, max_bytes=MB)
    assert raised.value.cause is Cause.TOO_LARGE


@pytest.mark.parametrize(
    ("body", "encoding"),
    [(b"plain", "gzip"), (gzip.compress(gzip.compress(b"a")), "gzip, gzip"), (b"a", "br"), (b"a", "zstd")],
    ids=["false", "stacked", "brotli", "zstandard"],
)
async def test_false_stacked_or_unasked_compression_is_refused(world, site, body, encoding):
    site.pages["/"] = Answer(body, headers={"content-encoding": encoding})
    with pytest.raises(Unreachable, match="decompressed"):
        await get(world, HOME)


@pytest.mark.parametrize(
    ("location", "follows"),
    [
        ("/next", True),
        (f"{HOME}next", True),
        ("http://blog.example/next", False),
        ("https://other.example/next", False),
    ],
)
async def test_a_password_or_cookie_stays_with_its_site(world, site, location, follows):
    site.pages["/"] = redirect(301, location)
    await get(world, "https://me:pw@blog.example/")
    assert ["authorization" in asked.headers for asked in site.requests] == [True, follows]
    site.requests.clear()
    await fetch(world, HOME, {"Cookie": "a=b", "Authorization": "c"}, trusted=lambda _: False, redirects=True)
    assert [name in site.requests[1].headers for name in ("cookie", "authorization")] == [follows] * 2


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.7", "192.168.1.7", "::1", "fe80::7", "fec0::7", "224.0.0.7"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::127.0.0.1", "2002:7f00:1::"),
    ],
)
async def test_a_name_with_any_private_address_is_refused(world, site, address):
    with pytest.raises(Refusal, match="private address") as raised:
        await get(resolving_to(world, "198.18.0.1", address), HOME)
    assert (raised.value.cause, site.requests) == (Cause.FORBIDDEN, [])


async def test_a_public_address_is_still_public_on_a_network_that_translates_it(world):
    assert (await get(resolving_to(world, "64:ff9b::198.18.0.1"), HOME)).status == 200


@pytest.mark.parametrize("host", ["nas.lan", "nas.lan.", "router", "198.18.0.1"])
async def test_a_proxy_apps_range_does_not_pass_off_a_local_name_or_the_app_itself(site, host):
    world = resolving_to(virtual_world({host: site}), "198.18.0.1")
    with pytest.raises(Refusal, match="private address"):
        await get(world, f"http://{host}/")
    assert site.requests == []


@pytest.mark.parametrize("start", [HOME, "http://nas.lan:1200/"])
async def test_trust_does_not_follow_a_redirect_to_another_host_or_port(world, site, start):
    site.pages["/"] = redirect(302, "http://nas.lan/feed.xml")
    with pytest.raises(Refusal, match="private address"):
        await get(world, start, trusted=[start])
    assert len(site.requests) == 1


async def test_a_loopback_server_is_reached_only_if_trusted(real, served, site):
    with pytest.raises(Refusal, match="private address"):
        await get(real, served)
    assert site.requests == []
    assert b"<title>Blog</title>" in (await get(real, f"{served}/feed.xml", trusted=[served])).body


async def test_a_name_that_looked_public_but_connects_to_loopback_is_refused(real, served, site, monkeypatch):
    # Only loopback can be connected to here, so it stands in for the name.
    monkeypatch.setattr("actors.sources.fetching.is_local", lambda _host: False)
    with pytest.raises(Refusal, match="private address"):
        await get(resolving_to(real, "198.18.0.1"), served)
    assert site.requests == []


async def test_a_failure_shows_no_secret(world):
    with pytest.raises(Unreachable, match="connection failed") as raised:
        await get(world, "https://me:hunter2@down.example/feed?k=hunter2")
    assert "hunter2" not in repr(raised.value.text)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:p@ss@a.example/feed", "https://****@a.example/feed"),
        (
            "https://a.example/feed?limit=5&api-key=s&code=t",
            "https://a.example/feed?limit=5&api-key=****&code=****",
        ),
        ("https://a.example/@mei.rss", "https://a.example/@mei.rss"),
    ],
)
def test_redaction(url, shown):
    assert redacted(url) == shown
