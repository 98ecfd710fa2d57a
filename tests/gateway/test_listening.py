"""Real sockets. 127.0.0.2 is loopback too, but only a listener on every interface answers there."""

import socket
import sys

import httpx
import pytest
import trio
from trio_websocket import ConnectionClosed, open_websocket_url

from actors.access.addresses import likeliest_first
from tests.running import daemon, run, run_json, until
from tests.visiting import PASSWORD


def listens(host, port):
    try:
        socket.create_connection((host, port), 2).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no 127.0.0.2")
def test_the_network_opens_and_closes_without_a_restart(tmp_path):
    with daemon(tmp_path) as running:
        port = httpx.URL(running.url).port
        beyond = ["127.0.0.2", *(["::1"] if socket.has_dualstack_ipv6() else [])]
        assert "password" in run(tmp_path, "access", "open").stderr
        assert run(tmp_path, "access", "password", typed="\n").returncode == 1
        assert run(tmp_path, "access", "password", typed=f"{PASSWORD}\r\n").returncode == 0
        assert not any(listens(host, port) for host in beyond)
        assert run_json(tmp_path, "access", "open")["open"]
        until(lambda: all(listens(host, port) for host in beyond))
        phone = httpx.Client(
            base_url=f"http://127.0.0.2:{port}/api", headers={"Host": "pc.lan"}, trust_env=False
        )
        assert phone.get("/rules").status_code == 401
        assert phone.post("/auth/login", json={"password": PASSWORD}).status_code == 200
        assert phone.get("/rules").status_code == 200
        assert run(tmp_path, "access", "password", "--remove").returncode == 0
        until(lambda: not any(listens(host, port) for host in beyond) and listens("127.0.0.1", port))
        assert running.process.poll() is None and not run_json(tmp_path, "access", "show")["open"]


async def test_a_revoked_sessions_stream_is_closed(tmp_path):
    with daemon(tmp_path) as running:
        running.http.post("/auth/admin", json={"enabled": True, "password": PASSWORD})
        token = running.http.post("/auth/login", json={"password": PASSWORD}).cookies["obc_session"]
        url = f"{running.url.replace('http', 'ws')}/api/runtime-stream?token={token}"
        async with open_websocket_url(url, extra_headers=[("X-Forwarded-For", "192.168.1.20")]) as stream:
            running.http.post("/network/sessions/end")
            with trio.fail_after(30), pytest.raises(ConnectionClosed) as closed:
                while True:
                    await stream.get_message()
        assert closed.value.reason.code == 4401


def test_the_address_offered_first_is_the_one_a_phone_can_reach():
    adapters = [
        ("lo", "127.0.0.1"),
        ("Meta Tunnel", "198.18.0.1"),
        ("VMware Network Adapter VMnet8", "192.168.80.1"),
        ("Ethernet", "169.254.3.4"),
        ("WLAN", "10.0.0.7"),
    ]
    assert likeliest_first(adapters) == ["10.0.0.7", "192.168.80.1"]


def test_stop_ends_the_daemon_cleanly(tmp_path):
    with daemon(tmp_path) as running:
        assert running.http.post("/stop").status_code == 403
        assert run_json(tmp_path, "stop")["was_running"]
        assert running.process.wait(20) == 0
    assert not run_json(tmp_path, "stop")["was_running"]
