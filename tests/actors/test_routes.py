"""Which way requests leave, through real proxies on loopback."""

import os
import ssl
import subprocess
import sys
from contextlib import aclosing

import httpx
import pytest
import trio
import trustme
from attrs import evolve

from actors.contracts import routes
from actors.contracts.routes import Routes, UnusableProxy, proxy_variables
from actors.contracts.world import real_world
from actors.llm.calls import Fault
from actors.llm.providers import provider_for
from actors.sources.fetching import PROXIED_LOOKUP_S, Unreachable, fetch
from storage.settings import InstanceSettings, NetworkSettings
from storage.wording import Refusal
from tests.actors.llm.providers.asking import KEY, Ear, ask, both_wires, failure, request
from tests.in_process import product
from tests.standins.feeds import StandInSite, redirect
from tests.standins.llm import StandInModel
from tests.standins.network import on_socket, virtual_world
from tests.standins.proxy import StandInProxy, behind_tls, listening

PROXY = "http://proxy.example:7890"
SYSTEM = NetworkSettings("system")
BLOG = "http://blog.example/"


@pytest.fixture(autouse=True)
def no_inherited_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
async def world():
    world = real_world()
    async with aclosing(world.transport):
        yield world


@pytest.fixture
def site():
    site = StandInSite("Blog")
    with on_socket(site) as site.url:
        yield site


@pytest.fixture
def server():
    server = StandInModel(lambda _: "Hello there")
    with on_socket(server) as server.url:
        yield server


def port(address):
    return int(address.rpartition(":")[2])


def route(url, network=SYSTEM):
    chosen = Routes()
    chosen.follow(lambda: network)
    return chosen.proxy_for(httpx.URL(url))


def through(world, proxy):
    world.routes.follow(lambda: NetworkSettings("custom", proxy))
    return world


def model(world, url, wire="openai"):
    return provider_for(InstanceSettings(wire, url, model="small"), KEY, world)


async def untrusted(world, url):
    return await fetch(world, url, {}, trusted=lambda _: False, redirects=True)


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "127.0.0.1", "[::1]", "[::ffff:127.0.0.1]", "127.1", "0x7f.0x1", "app.localhost."),
        *("192.168.1.7", "100.64.0.7", "nas", "nas.local", "api.moonshot.cn", "API.DeepSeek.com"),
    ],
)
def test_local_and_chinese_hosts_go_direct(host):
    network = NetworkSettings("custom", PROXY)
    assert route(f"http://{host}/", network) is None
    assert route("http://notdeepseek.com/", network) == PROXY


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({}, None),
        ({"HTTP_PROXY": PROXY}, None),
        ({"https_proxy": "proxy.example:7890", "ALL_PROXY": "socks5://other.example:1"}, PROXY),
        ({"ALL_PROXY": "socks://proxy.example:1080/"}, "socks5://proxy.example:1080"),
        ({"ALL_PROXY": PROXY, "NO_PROXY": "other.example, .LLM.example"}, None),
        ({"ALL_PROXY": PROXY, "NO_PROXY": "llm.example:443"}, None),
        ({"ALL_PROXY": PROXY, "NO_PROXY": "*"}, None),
        ({"ALL_PROXY": PROXY, "NO_PROXY": "m.example,llm.example:80,10.0.0.0/8,::1"}, PROXY),
    ],
)
def test_the_system_route_follows_the_environment_and_the_direct_one_does_not(monkeypatch, variables, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert route("https://api.llm.example/") == proxy
    assert route("https://api.llm.example/", NetworkSettings("direct")) is None


def test_the_socks_proxy_of_windows_is_read_as_version_5(monkeypatch):
    registry = {"socks": "socks://127.0.0.1:1080", "https": "socks4://127.0.0.1:1080"}
    monkeypatch.setattr(routes, "getproxies", lambda: registry)
    assert route("https://llm.example/") == "socks5://127.0.0.1:1080"


@pytest.mark.parametrize("value", ["ftp://me:hunter2@proxy.example", "http://:hunter2", "http://[hunter2"])
async def test_an_unusable_variable_is_named_and_stops_nothing_else(
    tmp_path, monkeypatch, world, server, value
):
    monkeypatch.setenv("ALL_PROXY", value)
    async with product(tmp_path, world=world):
        assert (await ask(model(world, server.url))).text == "Hello there"
        with pytest.raises(Unreachable) as raised:
            await untrusted(world, BLOG)
        for text in (raised.value.text, (await failure(model(world, "https://llm.example"))).text):
            assert "ALL_PROXY" in text.en and "hunter2" not in repr(text)
    with pytest.raises(UnusableProxy, match=r"network\.proxy"):
        route(BLOG, NetworkSettings("custom", value))


async def test_a_saved_route_applies_at_once_and_spares_the_sources_chinese_sites(tmp_path, world, site):
    first, second = (StandInProxy({"blog.example": port(site.url)}) for _ in range(2))
    async with listening(first) as one, listening(second) as two, product(tmp_path, world=world) as app:
        await app.tree.settings.change(("network", "proxy"), f"http://{one}")
        await app.tree.settings.change(("network", "route"), "custom")
        assert (await untrusted(world, BLOG)).status == 200
        await app.tree.settings.change(("network", "proxy"), f"socks://{two}")
        assert (await untrusted(world, BLOG)).status == 200
        hosts = ("api.bilibili.com", "i0.hdslb.com", "www.zhihu.com", "i.ytimg.com", "api.bgm.tv")
        proxied = [host for host in hosts if world.routes.proxy_for(httpx.URL(f"https://{host}/"))]
    assert first.asked == second.asked == ["blog.example"]
    assert proxied == ["i.ytimg.com", "api.bgm.tv"]


@both_wires
async def test_a_model_on_loopback_ignores_the_proxy(monkeypatch, world, server, wire):
    proxy = StandInProxy({})
    async with listening(proxy) as address:
        monkeypatch.setenv("HTTP_PROXY", f"http://{address}")
        world.routes.follow(lambda: SYSTEM)
        assert (await ask(model(world, server.url, wire))).text == "Hello there"
        assert (await failure(model(world, "http://llm.example", wire))).fault is Fault.BUSY
    assert proxy.asked == ["llm.example"]


def certified(authority, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    return context


@both_wires
@pytest.mark.parametrize("scheme", ["http", "socks"])
async def test_a_stream_crosses_a_proxy_over_tls(tmp_path, monkeypatch, world, server, wire, scheme):
    authority, ear = trustme.CA(), Ear()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    async with (
        listening(behind_tls(certified(authority, "llm.example"), port(server.url))) as secured,
        listening(StandInProxy({"llm.example": port(secured)})) as address,
    ):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{address}/")
        world.routes.follow(lambda: SYSTEM)
        await model(world, "https://llm.example", wire).complete(request(), frozenset(), ear)
    assert "".join(ear) == "Hello there"


@both_wires
async def test_a_bad_certificate_goes_to_the_user_and_nothing_is_sent(world, server, wire):
    async with listening(behind_tls(certified(trustme.CA(), "127.0.0.1"), port(server.url))) as secured:
        direct = await failure(model(world, f"https://{secured}", wire))
        async with listening(StandInProxy({"llm.example": port(secured)})) as address:
            proxied = await failure(model(through(world, f"http://{address}"), "https://llm.example", wire))
            with pytest.raises(Unreachable, match="certificate"):
                await untrusted(world, "https://llm.example/")
    assert (direct.fault, proxied.fault, server.calls) == (Fault.CERTIFICATE, Fault.CERTIFICATE, [])
    assert "SSL_CERT_FILE" in direct.text.en


async def test_a_proxy_that_fails_is_blamed_and_not_the_model(world, server):
    async def not_socks(client):
        await client.receive_some()
        await client.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    async def blames_proxy(proxy):
        failed = await failure(model(through(world, proxy), "http://llm.example"))
        return failed.fault is Fault.UNREACHABLE and "through the proxy" in failed.text.en

    guarded = StandInProxy({"llm.example": port(server.url)}, login="me:p@ss")
    async with listening(guarded) as address, listening(not_socks) as other:
        assert await blames_proxy(f"socks5://{other}")
        assert await blames_proxy(f"http://me:wrong@{address}")
        assert (await ask(model(through(world, f"http://me:p%40ss@{address}"), "http://llm.example"))).text
    assert await blames_proxy(f"http://{address}")


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_content_cannot_reach_a_private_address_through_a_proxy(world, site, scheme):
    async def resolve(host):
        return [{"blog.example": "198.18.0.9"}.get(host, "127.0.0.1")]

    proxy = StandInProxy(dict.fromkeys(("blog.example", "inner.example", "127.0.0.1"), port(site.url)))
    async with listening(proxy) as address:
        world = evolve(through(world, f"{scheme}://{address}"), resolve=resolve)
        for private in (site.url, "http://inner.example/"):
            site.pages["/"] = redirect(302, private)
            with pytest.raises(Refusal, match="private address"):
                await untrusted(world, BLOG)
    assert set(proxy.asked) == {"blog.example"}
    assert len(site.requests) == 2


async def test_only_a_proxied_name_may_go_without_a_lookup(autojump_clock):
    async def resolve(host):
        if host == "slow.example":
            await trio.sleep_forever()
        raise OSError("no such host")

    hosts = dict.fromkeys(("blog.example", "slow.example", "nas.lan"), StandInSite())
    world = evolve(virtual_world(hosts), resolve=resolve)
    with pytest.raises(Unreachable):
        await untrusted(world, BLOG)
    through(world, PROXY)
    assert (
        (await untrusted(world, BLOG)).status
        == (await untrusted(world, "http://slow.example/")).status
        == 200
    )
    assert trio.current_time() == PROXIED_LOOKUP_S
    with pytest.raises(Unreachable):
        await untrusted(world, "http://nas.lan/")


async def test_a_child_process_takes_the_same_route(monkeypatch, site):
    async def child_fetches(network, *urls):
        program = "import sys, httpx2\nfor url in sys.argv[1:]: httpx2.get(url).raise_for_status()"
        environment = os.environ | proxy_variables(network)
        await trio.run_process(
            [sys.executable, "-c", program, *urls], env=environment, stdin=subprocess.DEVNULL
        )

    proxy = StandInProxy({"blog.example": port(site.url)})
    async with listening(proxy) as address:
        monkeypatch.setenv("all_proxy", f"socks://{address}/")
        monkeypatch.setenv("HTTPS_PROXY", "ftp://unusable")
        await child_fetches(SYSTEM, BLOG, site.url)
        await child_fetches(NetworkSettings("direct"), site.url)
    assert (proxy.asked, len(site.requests)) == (["blog.example"], 3)
