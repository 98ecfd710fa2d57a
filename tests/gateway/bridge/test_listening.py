"""`bridge listen`, as a process."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from queue import SimpleQueue

import pytest

from gateway.cli.bridge_listening import stream_of
from storage.home import Home
from tests.running import COMMAND, daemon, run
from tests.standins.network import body_of, on_socket

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it interrupts a process with a signal")

DELIGHT = {"type": "delight.candidate", "bvid": "BV1", "title": "黑洞"}


@contextmanager
def listening(home, *flags):
    command = [*COMMAND, "--home", str(home), "bridge", "listen", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield lambda: json.loads(process.stdout.readline())
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (0, b"")
        finally:
            process.kill()


def test_it_prints_what_is_wanted_acknowledges_a_delight_and_connects_again(tmp_path):
    posted, credentials = SimpleQueue(), []
    frames = [
        "not JSON",
        "[]",
        '{"type": []}',
        '{"type": "runtime.heartbeat"}',
        json.dumps(DELIGHT | {"data": DELIGHT}),
    ]

    async def stream(scope, receive, send):
        credentials.extend(name for name, _ in scope["headers"] if name in (b"authorization", b"cookie"))
        if scope["type"] == "http":
            posted.put((scope["path"], json.loads(await body_of(receive))))
            await send({"type": "http.response.start", "status": 500})
            return await send({"type": "http.response.body"})
        await receive()
        await send({"type": "websocket.accept"})
        for frame in frames:
            await send({"type": "websocket.send", "text": frame})
        return await send({"type": "websocket.close"})

    with on_socket(stream) as address:
        url = f"{address.replace('http', 'ws')}/api/runtime-stream"
        with listening(tmp_path, "--ws-url", url) as line:
            hello = line()
            wanted = hello["data"]["event_types"]
            assert hello == {
                "ok": True,
                "data": {"status": "connected", "ws_url": url, "event_types": wanted},
            }
            assert len(set(wanted)) == 15 and wanted == sorted(wanted)
            assert line() == {"ok": True, "data": DELIGHT}
            assert posted.get(timeout=30) == ("/api/delight/sent", {"bvid": "BV1"})
            assert (line()["error_type"], line()) == ("connection_error", hello)
    assert credentials == []


def test_it_finds_the_homes_daemon_on_any_port(tmp_path):
    assert stream_of(Home(tmp_path)) == "ws://127.0.0.1:8420/api/runtime-stream"
    with daemon(tmp_path) as running, listening(tmp_path, "--events", "saved.changed, ") as line:
        assert line()["data"]["event_types"] == ["saved.changed"]
        running.http.post("/saved/favorite", json={"content_url": "https://example.org/1"}).raise_for_status()
        assert line() == {"ok": True, "data": {"type": "saved.changed"}}


@pytest.mark.parametrize("address", ["nowhere", "ws://127.0.0.1:1/api/事件", "ws://127.0.0.1:1/a b"])
def test_an_address_that_can_never_work_is_refused(tmp_path, address):
    ended = run(tmp_path, "bridge", "listen", "--ws-url", address)
    assert (ended.returncode, json.loads(ended.stdout)["error_type"]) == (1, "validation_error")
