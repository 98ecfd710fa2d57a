"""Pages that scripts draw, in the real Chromium, with every server a stand-in on loopback."""

import json
import os
import socket
from contextlib import asynccontextmanager

import pytest
from attrs import evolve

from actors.contracts.source import Subscribes
from actors.contracts.world import real_world
from actors.sources.platforms.pages import rendering
from storage import subscriptions
from storage.records import Subscription
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.browser.chromium import find_chromium
from tests.standins.feeds import Answer, redirect
from tests.standins.json_site import as_json
from tests.standins.network import InProcessNetwork, on_socket
from tests.standins.pages import TITLES, StandInListing, html

DRAW = """
const draw = (titles) => document.body.insertAdjacentHTML(
  "beforeend", titles.map((title, n) => `<h2><a href="/posts/${n}">${title}</a></h2>`).join(""));
const listed = fetch("/list.json").then((answer) => answer.json());
"""

needs_chromium = pytest.mark.skipif(not (find_chromium() or os.environ.get("CI")), reason="no Chromium")


def scripted(script="listed.then(draw)", body=""):
    site = StandInListing(html(f'{body}<script src="/app.js"></script>'))
    site.pages["/app.js"] = Answer(DRAW + script, headers={"content-type": "text/javascript"})
    site.pages["/list.json"] = as_json(TITLES)
    return site


@asynccontextmanager
async def pages(folder, hosts=None, *, on=True, flags=()):
    """Yields the link and the processes that it started. With `hosts`, the daemon's own requests open no socket."""
    (folder / "config.toml").write_text(
        f"[sources.pages]\nuse_program = {json.dumps(on)}\n", encoding="utf-8"
    )
    real, started = real_world(), []

    async def spawn(command, variables):
        started.append(await real.spawn([command[0], *flags, *command[1:]], variables))
        return started[-1]

    world, network = evolve(real, spawn=spawn), InProcessNetwork(hosts)
    if hosts:
        world = evolve(world, transport=network, resolve=network.resolve)
    async with real.transport, linked("pages", folder, world) as link:
        yield link, started


async def subscribe(link, address):
    added = await link.use(Subscribes, lambda client: client.subscribe(address, ""))
    await link.database.write(lambda db: subscriptions.add(db, added))


async def titles(link):
    browsed = await link.use(Subscribes, lambda client: client.browse(link.world.now()))
    return {one.item.title for one in browsed.candidates}


@needs_chromium
async def test_a_list_is_drawn_afresh_though_the_page_that_loads_it_is_unchanged(tmp_path):
    site = scripted()
    with on_socket(site) as url:
        async with pages(tmp_path) as (link, started):
            await link.database.write(lambda db: subscriptions.add(db, Subscription("pages", url)))
            assert await titles(link) == set(TITLES)
            site.pages["/list.json"] = as_json([*TITLES, "Throwing off the hump, in pictures"])
            assert len(await titles(link)) == 4
    assert [worker.returncode for worker in started] == [0, 0]


@needs_chromium
async def test_a_pages_scripts_reach_no_private_server_and_no_file(tmp_path):
    """The private server is a pair of bare sockets, so that even a connection or one datagram would show."""
    secret = tmp_path / "secret.js"
    secret.write_text('fetch("/read-the-file")', encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        private = f"127.0.0.1:{tcp.getsockname()[1]}"
        script = f"""
        const tries = [
          () => fetch("http://{private}/"), () => fetch("/onward"), () => fetch("{secret.as_uri()}"),
          () => fetch("/write", {{method: "POST"}}), () => navigator.sendBeacon("http://{private}/"),
          () => new WebSocket("ws://{private}/"), () => new EventSource("http://{private}/"),
          () => new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{private}/")']))),
          () => window.open("http://{private}/"),
          async () => {{
            const peer = new RTCPeerConnection({{iceServers: [
              {{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}},
              {{urls: "turn:{private}?transport=tcp", username: "a", credential: "b"}}]}});
            peer.createDataChannel("");
            await peer.setLocalDescription();
          }},
        ];
        for (const attempt of tries) Promise.resolve().then(attempt).catch(() => {{}});
        listed.then(draw).then(() => setTimeout(() => {{ location = "http://{private}/"; }}, 300));
        """
        tags = (
            f'<link rel="preconnect" href="http://{private}"><img src="http://{private}/">'
            f'<iframe src="http://{private}/"></iframe><script src="{secret.as_uri()}"></script>'
        )
        site = scripted(script, tags)
        site.pages["/onward"] = redirect(302, f"http://{private}/")
        with on_socket(site) as url:
            async with pages(tmp_path) as (link, _):
                await subscribe(link, url)
        for server, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()
    assert {asked.path for asked in site.requests} == {"/", "/app.js", "/list.json", "/onward"}


@needs_chromium
async def test_a_public_page_may_load_from_other_public_sites_but_only_so_much(tmp_path, monkeypatch):
    monkeypatch.setattr(rendering, "MOST_REQUESTS", 6)
    script = """
    fetch("https://nas.lan/").catch(() => fetch("https://api.example/list.json")).then((answer) => answer.json())
      .then(draw).then(() => { for (let n = 0; n < 10; n++) fetch(`https://api.example/${n}`); });
    """
    api, nas = scripted(), scripted()
    async with pages(tmp_path, {"kiln.example": scripted(script), "api.example": api, "nas.lan": nas}) as (
        link,
        _,
    ):
        await subscribe(link, "kiln.example")
    assert (len(api.requests), nas.requests) == (3, [])


@needs_chromium
async def test_a_page_that_never_ends_is_given_up_and_its_worker_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(rendering, "TIMEOUT_S", 6)
    async with pages(tmp_path, {"kiln.example": scripted("while (true) {}")}) as (link, started):
        with pytest.raises(Refusal, match="too long to render"):
            await subscribe(link, "kiln.example")
    assert started[0].returncode is not None


async def test_no_browser_starts_unless_it_is_allowed_and_needed(tmp_path):
    hosts = {"kiln.example": scripted(), "plain.example": StandInListing()}
    async with pages(tmp_path, hosts, on=False) as (link, unasked):
        with pytest.raises(Refusal, match=r"sources\.pages\.use_program"):
            await subscribe(link, "kiln.example")
    async with pages(tmp_path, hosts) as (link, unneeded):
        await subscribe(link, "plain.example")
    assert unasked == unneeded == []


# -S hides the installed packages.
@pytest.mark.parametrize(("flags", "remedy"), [(["-S"], "--extra render"), ([], "OPENBILICLAW_CHROMIUM")])
async def test_what_is_not_installed_is_named(tmp_path, monkeypatch, flags, remedy):
    monkeypatch.setenv("OPENBILICLAW_CHROMIUM", str(tmp_path / "no-browser"))
    async with pages(tmp_path, {"kiln.example": scripted()}, flags=flags) as (link, _):
        with pytest.raises(Refusal, match=remedy):
            await subscribe(link, "kiln.example")
