import socket
import ssl
import subprocess
import sys
from contextlib import suppress

import pytest
import trio
import trustme

from actors.channels.protocol import NeedsUser
from actors.channels.qq import problems
from actors.channels.qq.sockets import MOST_HANDSHAKES
from actors.contracts.world import real_world
from tests.actors.channels.qq.desks import HOST, PORT, RecordingDesk, desk_for, until
from tests.standins.onebot import BOT, OWNER, TOKEN, Sent, StandInOneBot

both_modes = pytest.mark.parametrize("mode", ["forward", "reverse"])
UPGRADE = (
    b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a2V5\r\n"
)


def request(target=b"/", host=b"us"):
    return b"GET %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (target, host, UPGRADE)


async def converse(desk, bridge):
    bridge.say("你好")
    await until(lambda: desk.arrivals)
    assert await desk.send("[CQ:at,qq=all]")
    assert (desk.texts, desk.accounts, desk.logins) == (["你好"], [str(BOT)], 1)
    assert bridge.sent == [Sent(OWNER, "[CQ:at,qq=all]")]
    bridge.say("last words")
    bridge.drop()
    await until(lambda: desk.ending)
    assert (desk.ending.text, desk.texts[-1]) == (problems.DROPPED, "last words")


@both_modes
async def test_a_conversation_and_a_second_connection(autojump_clock, mode):
    bridge = StandInOneBot()
    async with desk_for(bridge, mode=mode).listening() as desk:
        await converse(desk, bridge)
    async with desk.listening():
        assert await desk.send()
        assert bridge.connections == 2


async def test_forward_on_a_real_socket():
    bridge = StandInOneBot()
    with bridge.serving() as url:
        async with RecordingDesk(real_world(), base_url=url).listening() as desk:
            await converse(desk, bridge)
        assert isinstance(await RecordingDesk(real_world(), base_url=url, api_key="no").listen(), NeedsUser)


async def test_wss_needs_a_trusted_certificate(tmp_path, monkeypatch):
    bridge, authority, context = StandInOneBot(), trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with bridge.serving(context) as url:
        assert "certificate" in str(await RecordingDesk(real_world(), base_url=url).listen())
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        async with RecordingDesk(real_world(), base_url=url).listening() as desk:
            await converse(desk, bridge)


async def test_reverse_on_a_real_socket_once_the_port_is_free():
    bridge = StandInOneBot()
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        url = f"ws://127.0.0.1:{squatter.getsockname()[1]}"
        assert "in use" in str(await RecordingDesk(real_world(), mode="reverse", base_url=url).listen())
    async with RecordingDesk(real_world(), mode="reverse", base_url=url).listening() as desk:
        with bridge.dialling(url):
            await converse(desk, bridge)


def test_importing_it_loads_no_websocket_library():
    code = "import sys, actors.channels.qq.channel; sys.exit('trio_websocket' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_it_has_no_configuration_while_off():
    assert desk_for(None, enabled=False).qq.configuration is None
    assert desk_for(None).qq.configuration == desk_for(None).qq.configuration
    assert desk_for(None).qq.configuration != desk_for(None, api_key="new").qq.configuration


@pytest.mark.parametrize("is_napcat", [True, False])
async def test_a_wrong_token_needs_the_user(autojump_clock, is_napcat):
    bridge = StandInOneBot("another")
    bridge.is_napcat = is_napcat
    desk = desk_for(bridge)
    ending = await desk.listen()
    assert (type(ending), ending.text, desk.logins) == (NeedsUser, problems.WRONG_TOKEN, 0)


@pytest.mark.parametrize(
    ("chosen", "why"),
    [
        *(
            ({"base_url": f"ws://{place}"}, problems.BAD_ADDRESS)
            for place in ("", "a:x", "a:0", "[::", "a b", "a..b")
        ),
        ({"mode": "reverse", "api_key": ""}, problems.NEEDS_TOKEN),
        ({"mode": "reverse", "base_url": f"wss://{HOST}:1"}, problems.NO_TLS),
    ],
)
async def test_unusable_settings_need_the_user(autojump_clock, chosen, why):
    ending = await desk_for(None, **chosen).listen()
    assert (type(ending), ending.text) == (NeedsUser, why)


async def test_an_absent_bridge_is_named_without_the_token(autojump_clock):
    ending = await desk_for(None, base_url=f"ws://{HOST}:{PORT}/?access_token={TOKEN}").listen()
    assert ending.text == problems.UNREACHABLE.fill(place=f"{HOST}:{PORT}")


@pytest.mark.parametrize(
    "reply",
    [b"", b"SSH-2.0\r\n\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", b"HTTP/1.1 101 X\r\n\r\n"],
)
async def test_another_kind_of_server_is_said_to_be_so(autojump_clock, reply):
    class Server:
        async def serve(self, stream):
            await stream.receive_some()
            await stream.send_all(reply)

    assert (await desk_for(Server()).listen()).text == problems.NOT_A_BRIDGE.fill(place=f"{HOST}:{PORT}")


@pytest.mark.parametrize("answer", [None, {"status": "failed"}, {"status": "ok", "data": []}])
async def test_it_is_not_connected_without_a_login(autojump_clock, answer):
    bridge = StandInOneBot()
    bridge.answers["get_login_info"] = answer
    desk = desk_for(bridge)
    assert ((await desk.listen()).text, desk.logins) == (problems.NO_LOGIN, 0)


async def test_qq_going_offline_is_noticed_then_and_on_reconnecting(autojump_clock):
    bridge = StandInOneBot()
    async with desk_for(bridge).listening() as desk:
        bridge.is_online = False
        bridge.push({"post_type": "meta_event", "meta_event_type": "heartbeat", "status": {"online": False}})
        await until(lambda: desk.ending)
    assert desk.ending.text == (await desk.listen()).text == problems.OFFLINE
    assert desk.logins == 1


@both_modes
async def test_a_quiet_connection_lasts_and_a_dead_one_ends(autojump_clock, mode):
    bridge = StandInOneBot()
    async with desk_for(bridge, mode=mode).listening() as desk:
        await trio.sleep(600)
        assert desk.ending is None
        bridge.drop(silently=True)
        await trio.sleep(91)
        assert desk.ending.text == problems.SILENT


@pytest.mark.parametrize(
    ("bridge", "why"),
    [({"token": "another"}, problems.WRONG_TOKEN), ({"role": "Event"}, problems.NOT_UNIVERSAL)],
)
async def test_reverse_says_why_it_turned_a_bridge_away(autojump_clock, bridge, why):
    desk = desk_for(StandInOneBot(**bridge), mode="reverse")
    ending = await desk.listen()
    # The remedy may be on the bridge's side, so it must go on listening.
    assert (type(ending) is NeedsUser, ending.text, desk.logins) == (False, why, 0)


async def test_a_new_bridge_replaces_the_old_and_a_wrong_token_does_not(autojump_clock):
    old, new, wrong = StandInOneBot(redial_s=999), StandInOneBot(), StandInOneBot("another")
    async with desk_for(old, mode="reverse").listening() as desk, trio.open_nursery() as nursery:
        for bridge in (new, wrong):
            nursery.start_soon(bridge.keep_dialling, lambda: desk.world.dial(HOST, PORT, False))
        await trio.sleep(100)
        await desk.send()
        assert (desk.ending, old.is_connected, len(new.sent), wrong.connections) == (None, False, 1, 0)
        nursery.cancel_scope.cancel()


async def test_stalled_and_garbled_clients_do_not_keep_the_bridge_out(autojump_clock):
    bridge = StandInOneBot()
    garbled = [
        b"\x16\x03\x01\r\n\r\n",
        b"POST / HTTP/1.1\r\nHost: a\r\n\r\n",
        request(host=b"\xff"),
        request(),
    ]
    async with desk_for(None, mode="reverse").listening() as desk, trio.open_nursery() as nursery:
        for opening in [b"GET / HT"] * 2 * MOST_HANDSHAKES + garbled:
            await (await desk.world.dial(HOST, PORT, False)).send_all(opening)
        nursery.start_soon(bridge.keep_dialling, lambda: desk.world.dial(HOST, PORT, False))
        await trio.sleep(0.1)
        assert desk.logins == 1
        await trio.sleep(100)
        assert desk.ending is None
        nursery.cancel_scope.cancel()


@pytest.mark.parametrize("frame", [b"\xff" * 20, b"\x81\x82\0\0\0\0\xff\xfe", b"\x88\x81\0\0\0\0x"])
async def test_a_broken_frame_ends_in_a_refusal(autojump_clock, frame):
    async with desk_for(None, mode="reverse").listening() as desk:
        stream = await desk.world.dial(HOST, PORT, False)
        await stream.send_all(request(b"/?access_token=" + TOKEN.encode()))
        assert (await stream.receive_some()).startswith(b"HTTP/1.1 101")
        with suppress(trio.BrokenResourceError):
            await stream.send_all(frame)
        await until(lambda: desk.ending)
        assert desk.ending.text == problems.DROPPED


async def test_nonsense_is_passed_over_and_a_failed_commit_is_tried_again(autojump_clock):
    bridge = StandInOneBot()
    async with desk_for(bridge).listening() as desk:
        desk.failures_to_come = 2
        for frame in ("", "[" * 9_999, "9" * 9_999, b"\xff", "null", {"echo": [1]}, {"post_type": {}}):
            bridge.push(frame)
        bridge.say("one")
        bridge.say("two")
        await trio.sleep(10)
        assert (desk.texts, desk.ending) == (["one", "two"], None)
