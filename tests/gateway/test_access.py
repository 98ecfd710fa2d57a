import re

import pytest
import trio

from actors.tree import open_tree
from gateway.operations import table
from gateway.operations.operation import Access
from storage.wording import Refusal
from tests.in_process import Product
from tests.standins.network import virtual_world
from tests.visiting import EXTENSION, HERE, KEY, ON_THE_LAN, PASSWORD, Door, door, exchange, log_in, status_of

PLUGIN = "http://127.0.0.1:3080"
# Written out here, so that making a route public is a decision.
PUBLIC = {
    "/api/ping",
    "/api/health",
    "/api/qr-info",
    "/api/project-stats",
    "/api/auth/status",
    "/api/auth/login",
    "/api/auth/logout",
    "/api/auth/extension-token",
    "/api/extension/knock",
    "/login",
    "/panel",
    "/offline",
    "/worker.js",
    "/static/x",
    "/picks.atom",
}


def every_route(server):
    for rule in server.url_map.iter_rules():
        for method in rule.methods - {"OPTIONS"}:
            yield method, re.sub("<[^>]+>", "x", rule.rule), rule.websocket


async def answers(entry, method, path, is_websocket, address="192.168.1.20", headers=None):
    if not is_websocket:
        response = await entry.phone(address).request(method, path, headers=headers)
        to_login = response.headers.get("Location", "").startswith("/login?")
        return response.status_code not in (401, 403) and not to_login
    sent, listed = [], {"host": "192.168.1.5:8420", **(headers or {})}
    scope = {"type": "websocket", "path": path, "scheme": "ws", "query_string": b"", "client": (address, 1)}
    scope |= {"headers": [(k.encode(), v.encode()) for k, v in listed.items()], "http_version": "1.1"}
    scope |= {"asgi": {}, "extensions": {"websocket.http.response": {}}}

    async def send(message):
        sent.append(message["type"])

    with trio.move_on_after(1):
        await entry.server(scope, trio.sleep_forever, send)
    assert sent
    return "websocket.accept" in sent


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("192.168.1.20", {}),
        ("192.168.1.20", {"Host": "127.0.0.1:8420", "X-Forwarded-For": "127.0.0.1"}),
        ("192.168.1.20", {"Cookie": "obc_session=", "Authorization": "Bearer made-up"}),
        ("fd00::20", {"Origin": EXTENSION}),
        # Through a proxy on this computer that nobody named, and a page that pointed its own name here.
        ("127.0.0.1", {"Host": "127.0.0.1:8420", "X-Forwarded-For": "203.0.113.9"}),
        ("127.0.0.1", {"Host": "elsewhere.example:8420"}),
    ],
)
async def test_only_the_public_routes_answer_a_remote_caller(tmp_path, autojump_clock, address, headers):
    headers = {name.lower(): value for name, value in headers.items()}
    async with door(tmp_path) as entry:
        routes = list(every_route(entry.server))
        answered = {route[1] for route in routes if await answers(entry, *route, address, headers)}
        assert len(routes) > len(table.OPERATIONS) and "/api/ping" in answered
        assert answered <= PUBLIC
        await entry.app(table.SWITCH_PASSWORD, enabled=False)
        assert [route for route in routes if await answers(entry, *route, address, headers)] == []


async def test_a_session_opens_all_but_what_belongs_to_this_computer(tmp_path, autojump_clock):
    async with door(tmp_path) as entry:
        phone = await entry.logged_in()
        assert (await phone.get("/api/auth/status")).json() == {
            "enabled": True,
            "authenticated": True,
            "trust_loopback": True,
            "env_managed": False,
            "can_manage": False,
        }
        assert [await status_of(phone, path) for path in ("/m", "/phone", "/api/recommendations")] == [
            200
        ] * 3
        cookie = {"cookie": f"obc_session={phone.cookies['obc_session']}", "origin": ON_THE_LAN}
        assert await answers(entry, "GET", "/api/runtime-stream", True, headers=cookie)
        kept = [op for op in table.OPERATIONS.values() if op.access not in (Access.PUBLIC, Access.USER)]
        assert {table.INIT, table.SET_AUTOSTART, table.SWITCH_PASSWORD, table.EXPORT} <= set(kept)
        for operation in kept:
            refused = await phone.request(operation.method, f"/api{operation.path}")
            assert (refused.status_code, refused.json()["error"]) == (403, "local_only")
        assert (await entry.client().get("/api/auth/status")).json()["can_manage"]


async def test_the_cookie_alone_changes_nothing(tmp_path, autojump_clock):
    async with door(tmp_path) as entry:
        phone = entry.phone()
        cookie = (await log_in(phone)).headers["Set-Cookie"]
        assert ("HttpOnly" in cookie, "SameSite=Lax" in cookie, "Secure" in cookie) == (True, True, False)
        proof, foreign = {"X-OBC-Auth": "1"}, {"Origin": "http://192.168.1.5:9000"}
        for headers in ({}, proof, {"Origin": ON_THE_LAN}, proof | foreign):
            refused = await phone.post("/api/learning", json={"on": False}, headers=headers)
            assert (refused.status_code, refused.json()["error"]) == (403, "csrf")
        assert entry.app.tree.around.settings.value.learning
        assert [await status_of(phone, path) for path in ("/api/recommendations", "/api/rules")] == [403, 200]
        assert (await phone.get("/api/recommendations", headers=proof)).status_code == 200
        token = phone.cookies["obc_session"]
        socket = {"cookie": f"obc_session={token}", "origin": foreign["Origin"]}
        assert not await answers(entry, "GET", "/api/runtime-stream", True, headers=socket)
        # In a query it works for images, and nowhere else.
        assert await status_of(entry.phone(), f"/api/image-proxy?url=x&token={token}") == 400
        assert await status_of(entry.phone(), f"/api/rules?token={token}") == 401


async def test_five_wrong_passwords_lock_one_address_out_for_a_quarter_hour(tmp_path, autojump_clock):
    statuses = []

    async def guess(number):
        statuses.append((await log_in(entry.phone(f"fd00::{number + 1}"), "a guess")).status_code)

    async with door(tmp_path) as entry:
        async with trio.open_nursery() as nursery:
            for number in range(9):
                nursery.start_soon(guess, number)
        assert sorted(statuses) == [401] * 5 + [429] * 4
        await trio.sleep(14 * 60)
        assert (await log_in(entry.phone("fd00::1"))).json()["error"] == "locked"
        assert (await log_in(entry.phone())).status_code == 200
        await trio.sleep(61)
        assert (await log_in(entry.phone("fd00::1"))).status_code == 200


async def test_sessions_outlast_a_restart_and_end_when_told(tmp_path, autojump_clock):
    async with door(tmp_path) as entry:
        tokens = [(await entry.logged_in()).cookies["obc_session"] for _ in range(3)]
    stored = "".join(path.read_text("utf-8", "replace") for path in tmp_path.iterdir() if path.is_file())
    assert not any(secret in stored for secret in (*tokens, PASSWORD))
    async with door(tmp_path, password="") as entry:
        phones = [entry.phone(Authorization=f"Bearer {token}") for token in tokens]
        await phones[0].post("/api/auth/logout")
        assert [await status_of(phone) for phone in phones] == [401, 200, 200]
        assert (await phones[0].post("/api/auth/logout?all=true")).status_code == 401
        await phones[1].post("/api/auth/logout?all=true")
        assert [await status_of(phone) for phone in phones] == [401, 401, 401]
        phone = await entry.logged_in()
        await entry.app(table.SWITCH_PASSWORD, enabled=True, password="another password")
        assert (await status_of(phone), (await log_in(phone)).status_code) == (401, 401)


async def test_only_a_named_proxy_is_believed(tmp_path, autojump_clock):
    def through(proxy, claimed):
        return entry.client(proxy, X_Forwarded_For=claimed, X_Forwarded_Proto="https", Host="home.example")

    async with door(tmp_path, 'trusted_proxies = ["127.0.0.1", "10.0.0.0/24"]') as entry:
        for number in range(5):
            await log_in(through("127.0.0.1", f"198.51.100.{number}, 203.0.113.9, 10.0.0.2"), "a guess")
            await log_in(through("192.168.1.9", f"198.51.100.{number}"), "a guess")
        assert (await log_in(through("127.0.0.1", "203.0.113.9"))).status_code == 429
        assert (await log_in(through("192.168.1.9", "203.0.113.10"))).status_code == 429
        assert "Secure" in (await log_in(through("127.0.0.1", "203.0.113.10"))).headers["Set-Cookie"]
        assert await status_of(entry.client(X_Forwarded_For="127.0.0.1")) == 401


async def test_another_page_gets_in_only_when_listed(tmp_path, autojump_clock):
    async with door(tmp_path, password="") as entry:
        plugin = entry.client(Origin=PLUGIN, Sec_Fetch_Site="same-site")
        assert await status_of(plugin) == 403
        assert "Access-Control-Allow-Origin" not in (await plugin.options("/api/feedback")).headers
        await entry.app(table.SWITCH_ORIGIN, origin=f" {PLUGIN.upper()}/panel ", allowed=True)
        assert "X-OBC-Auth" in (await plugin.options("/api/feedback")).headers["Access-Control-Allow-Headers"]
        read = await plugin.get("/api/rules")
        assert (read.status_code, read.headers["Access-Control-Allow-Origin"]) == (200, PLUGIN)
        assert (await log_in(plugin)).json()["error"] == "auth_disabled"
        await plugin.post("/api/auth/admin", json={"enabled": True, "password": PASSWORD})
        assert (await status_of(plugin), (await log_in(plugin)).json()["error"]) == (
            401,
            "bearer_requires_ttl",
        )
        await entry.app.tree.settings.change(("server", "session_hours"), 2)
        plugin.headers["Authorization"] = bearer = f"Bearer {(await log_in(plugin)).json()['token']}"
        other = entry.client(Origin="https://elsewhere.example", Authorization=bearer)
        assert (await status_of(plugin), await status_of(other)) == (200, 403)
        assert (await log_in(other)).json()["error"] == "origin_forbidden"
        await trio.sleep(2 * 3600)
        assert await status_of(plugin) == 401
        with pytest.raises(Refusal, match="such as"):
            await entry.app(table.SWITCH_ORIGIN, origin="*", allowed=True)


async def test_the_plugin_does_not_take_a_warning_for_an_outage(tmp_path, autojump_clock):
    async with door(tmp_path, f'allowed_origins = ["{PLUGIN}"]', password="") as entry:
        entry.app.tree.home.settings.write_text("mistake = 1", encoding="utf-8")
        ours, theirs = [
            (await one.get("/api/health")).json() for one in (entry.client(), entry.client(Origin=PLUGIN))
        ]
        assert (ours["status"], theirs["status"], len(theirs["issues"])) == ("warning", "ok", 1)


async def test_a_listed_page_can_never_open_the_network(tmp_path, autojump_clock):
    async with door(tmp_path, f'allowed_origins = ["{PLUGIN}"]', password="") as entry:
        plugin = entry.client(Origin=PLUGIN)
        for path in ("/api/network", "/api/network/origins", "/api/extension/pair", "/api/config/mend"):
            assert (await plugin.post(path, json={"open": True})).json()["error"] == "local_only"


async def test_opening_the_network_needs_a_password_and_removing_that_closes_it(tmp_path, autojump_clock):
    async with door(tmp_path, password="") as entry:
        app, here = entry.app, entry.client()
        assert (await here.post("/api/network", json={"open": True})).json()["error"] == "password_required"
        short = await here.post("/api/auth/admin", json={"enabled": True, "password": "short"})
        assert (short.status_code, short.json()["error"]) == (400, "password_required")
        await app(table.SWITCH_PASSWORD, enabled=True, password=PASSWORD)
        assert not (await app(table.NETWORK))["open"]
        assert (await app(table.SWITCH_NETWORK, open=True))["open"]
        await app(table.SWITCH_PASSWORD, enabled=False)
        await app(table.SWITCH_PASSWORD, enabled=True, password=PASSWORD)
        assert not (await app(table.NETWORK))["open"]


async def test_a_stranger_is_not_told_what_is_wrong_with_the_settings(tmp_path, autojump_clock):
    async with door(tmp_path) as entry:
        entry.app.tree.home.settings.write_text("my_private_note = 1", encoding="utf-8")
        for path in ("/api/ping", "/api/health", "/login", "/offline"):
            assert "my_private_note" not in (await entry.phone().get(path)).text
        assert "my_private_note" in (await entry.client().get("/api/health")).text


async def test_this_computer_logs_in_too_when_it_is_not_trusted(tmp_path, autojump_clock):
    async with door(tmp_path, "trust_loopback = false") as entry:
        here = entry.client(Origin=HERE, X_OBC_Auth="1")
        assert await status_of(here, "/api/network") == 401
        await log_in(here)
        assert await status_of(here, "/api/network") == 200
        onward = [
            (await here.get("/login", params={"next": to})).headers["Location"]
            for to in ("/chat", "//x.example")
        ]
        assert onward == ["/chat", "/m"]


async def test_the_password_may_come_from_the_environment(tmp_path, autojump_clock, monkeypatch):
    monkeypatch.setenv("OPENBILICLAW_PASSWORD", PASSWORD)
    async with door(tmp_path, password="", scheduled=True) as entry:
        await entry.logged_in()
        refused = await entry.client().post("/api/auth/admin", json={"enabled": False})
        assert (refused.status_code, refused.json()["error"]) == (409, "env_managed")


async def test_an_extension_is_trusted_from_its_pairing_until_its_removal(tmp_path, autojump_clock):
    async with door(tmp_path, password="") as entry:
        unpaired = entry.client(Origin=EXTENSION)
        without_origin = entry.client(Sec_Fetch_Site="none", Sec_Fetch_Mode="cors")
        assert [await status_of(one) for one in (unpaired, without_origin)] == [403, 403]
        assert (await exchange(unpaired, KEY)).json()["error"] == "invalid_device_key"
        for page in (entry.client(), entry.client(Origin="https://www.bilibili.com")):
            assert (await page.post("/api/extension/knock", json={"key": KEY})).status_code == 403
        extension = await entry.paired()
        assert (await unpaired.post("/api/extension/knock", json={"key": KEY})).json()["paired"]
        assert await status_of(extension, "/api/sources/any/next-task") == 200
        assert await status_of(entry.client(), "/api/sources/any/next-task") == 403
        assert await status_of(extension, "/api/network") == 403
        policy = (await entry.client().get("/m")).headers["Content-Security-Policy"]
        assert policy.endswith(f"frame-ancestors {EXTENSION}")
        bearer = extension.headers["Authorization"]
        for origin in ("chrome-extension://" + "b" * 32, "https://www.bilibili.com"):
            assert await status_of(entry.client(Origin=origin, Authorization=bearer)) in (401, 403)
            assert not (await exchange(entry.client(Origin=origin), KEY)).json()["ok"]
        await entry.app(table.REVOKE_KEY, id="0123abcd")
        assert await status_of(extension) == 401
        assert (await entry.client().get("/m")).headers["Content-Security-Policy"].endswith("'none'")


async def test_device_keys_are_off_until_one_is_made_and_revoking_ends_every_session(
    tmp_path, autojump_clock
):
    async with door(tmp_path) as entry:
        await entry.paired()
        remote, phone = entry.phone(Origin=EXTENSION), await entry.logged_in()
        assert (await exchange(remote, KEY)).json()["error"] == "extension_access_disabled"
        key = (await entry.app(table.ADD_KEY, name="laptop"))["key"]
        assert key.partition(".")[2] not in entry.app.tree.home.access.read_text(encoding="utf-8")
        # A key that was paired here is no key from afar.
        assert (await exchange(remote, KEY)).status_code == 401
        remote.headers["Authorization"] = f"Bearer {(await exchange(remote, key)).json()['token']}"
        assert await status_of(remote) == 200
        await trio.sleep(86_400)
        assert await status_of(remote) == 401
        remote.headers["Authorization"] = f"Bearer {(await exchange(remote, key)).json()['token']}"
        await entry.app(table.REVOKE_KEY, id=key[8:16])
        assert [await status_of(remote), await status_of(phone)] == [401, 401]
        assert (await exchange(remote, key)).status_code == 401


async def test_an_extensions_session_gains_nothing_as_a_cookie(tmp_path, autojump_clock):
    async with door(tmp_path, "trust_loopback = false") as entry:
        cookie = f"obc_session={(await entry.paired()).headers['Authorization'].split()[1]}"
        panel = entry.client(Cookie=cookie, Origin=HERE, X_OBC_Auth="1")
        assert (await status_of(panel), await status_of(entry.phone(Cookie=cookie))) == (200, 401)
        assert (await panel.post("/api/auth/admin", json={"enabled": False})).status_code == 403
        assert await status_of(panel, "/api/sources/any/next-task") == 403


async def test_damaged_files_open_nothing(tmp_path, autojump_clock):
    async with door(tmp_path, "trust_loopback = false") as entry:
        await entry.app(table.SWITCH_NETWORK, open=True)
        home = entry.app.tree.home
        settings = home.settings.read_text(encoding="utf-8")
        home.settings.write_text(f"{settings}\n[pool", encoding="utf-8")
        with pytest.raises(Refusal):
            await entry.app(table.SWITCH_PASSWORD, enabled=False)
        assert entry.app.tree.access.has_password
    async with open_tree(home, virtual_world(), scheduled=True) as tree:
        assert tree.settings.is_degraded
        assert await status_of(Door(Product(tree)).client(), "/api/config") == 401
    home.settings.write_text(settings, encoding="utf-8")
    home.access.write_text('{"passw', encoding="utf-8")
    async with door(tmp_path, password="") as entry:
        assert await status_of(entry.client()) == 401
        assert "damaged" in (await log_in(entry.client())).json()["detail"]


async def test_logging_everyone_out_ends_the_private_feed(tmp_path, autojump_clock):
    async with door(tmp_path) as entry:
        path = (await entry.app(table.SWITCH_PICKS_FEED, enabled=True))["path"]
        assert await status_of(entry.phone(), path) == 200
        await entry.app(table.END_SESSION)
        assert await status_of(entry.phone(), path) == 404
