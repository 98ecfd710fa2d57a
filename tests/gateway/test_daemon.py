"""The real process, on real sockets."""

import itertools
import json
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

import httpx
import pytest
import trio
from trio_websocket import ConnectionClosed, ConnectionRejected, open_websocket_url

from tests.in_process import event
from tests.running import COMMAND, daemon, exported, run, run_json, write_bookmarks, write_catalogue
from tests.samples import videos

VIDEOS = videos(10)


def stream_url(running):
    return f"{running.url.replace('http', 'ws')}/api/runtime-stream"


def test_kill_9_during_a_stream_of_events_loses_none_that_was_acknowledged(tmp_path):
    acknowledged = []

    def send(url, sender, enough, goal):
        with httpx.Client(trust_env=False) as http, suppress(httpx.TransportError):
            for batch in itertools.count():
                sent = [event("view", video, f"{sender} {batch} {video['id']}") for video in VIDEOS[:5]]
                if http.post(f"{url}/api/events", json={"events": sent}).json()["accepted"] == 5:
                    acknowledged.extend(f"client:{one['event_id']}" for one in sent)
                if len(acknowledged) >= goal:
                    enough.set()

    run_json(tmp_path, "init", "--interest", "天文")
    for life in range(3):
        with daemon(tmp_path) as running:
            enough = threading.Event()
            arguments = [(running.url, f"{life}.{n}", enough, len(acknowledged) + 300) for n in range(3)]
            senders = [threading.Thread(target=send, args=some) for some in arguments]
            for sender in senders:
                sender.start()
            assert enough.wait(60)
            running.process.kill()
            for sender in senders:
                sender.join()
    assert set(acknowledged) <= {record["event_id"] for record in exported(tmp_path, "event")}
    assert run_json(tmp_path, "doctor")["ok"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
async def test_sigterm_closes_streams_and_exits_cleanly_with_clients_connected(tmp_path):
    with (
        daemon(tmp_path) as running,
        socket.create_connection(("127.0.0.1", httpx.URL(running.url).port)) as stalled,
        socket.socket() as deaf,
    ):
        # Small buffers, so that one long answer which is never read blocks the daemon's send.
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        if sys.platform == "linux":
            deaf.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        deaf.connect(stalled.getpeername())
        deaf.sendall(b"GET /api/openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert deaf.recv(12) == b"HTTP/1.1 200"
        stalled.sendall(b"POST /api/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        running.http.get("/ping")
        async with open_websocket_url(stream_url(running)) as stream:
            running.process.send_signal(signal.SIGTERM)
            with pytest.raises(ConnectionClosed) as closed:
                await stream.get_message()
        assert closed.value.reason.code == 1001
        assert running.process.wait(30) == 0
    assert not (tmp_path / "daemon.json").exists()


async def test_the_stream_tells_of_activity_and_refuses_a_foreign_origin_or_host(tmp_path):
    run_json(tmp_path, "init", "--interest", "天文")
    with daemon(tmp_path) as running:
        async with open_websocket_url(stream_url(running), extra_headers=[("Origin", running.url)]) as stream:
            running.http.post("/events", json={"events": [event("view", video) for video in VIDEOS[:3]]})
            with trio.fail_after(30):
                frame = json.loads(await stream.get_message())
        assert frame == {"type": "activity.added", "count": 3, "data": {"type": "activity.added", "count": 3}}
        with pytest.raises(ConnectionRejected) as rejected:
            async with open_websocket_url(
                stream_url(running), extra_headers=[("Origin", "https://elsewhere.example")]
            ):
                pass
        assert rejected.value.status_code == 403
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
        upgrade |= {"Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==", "Host": "elsewhere.example"}
        assert running.http.get("/runtime-stream", headers=upgrade).status_code == 403


def test_commands_use_the_running_daemon_and_a_second_daemon_is_refused(tmp_path):
    home = tmp_path / "家 home"
    with daemon(home) as running:
        second = run(home, "serve", "--port", 0, "--no-browser")
        assert (second.returncode, running.url in second.stderr) == (1, True)
        taken = run(tmp_path / "other", "serve", "--port", httpx.URL(running.url).port, "--no-browser")
        assert (taken.returncode, "--port" in taken.stderr) == (1, True)
        assert run_json(home, "import", write_bookmarks(tmp_path / "b.html", VIDEOS[:4]))["imported"] == 4
        run_json(home, "sources", "add", write_catalogue(tmp_path / "c.jsonl", VIDEOS))
        cards = run_json(home, "recommend", "--refresh", "--limit", 3)["items"]
        assert len(cards) == 3
        assert running.http.get("/recommendations").json()["items"] == cards
        # A refused request whose body goes unread must not stall the next one on its connection.
        statuses = [
            running.http.post(path, json={"x": "y" * 3000}).status_code
            for path in ["/export", "/recommendations/refresh"] * 50
        ]
        assert statuses == [403, 200] * 50


def test_it_will_not_listen_beyond_loopback_without_a_password(tmp_path):
    refused = run(tmp_path, "serve", "--host", "0.0.0.0", "--no-browser")
    assert (refused.returncode, "loopback" in refused.stderr) == (1, True)


def test_the_tests_and_their_processes_are_kept_to_loopback():
    # Raising the audit event by hand tries the guard without opening any socket.
    attempt = "import sys; sys.audit('socket.connect', None, ('elsewhere.example', 80))"
    assert (
        "tests may not reach"
        in subprocess.run([sys.executable, "-c", attempt], capture_output=True, text=True).stderr
    )
    with pytest.raises(PermissionError):
        sys.audit("socket.getaddrinfo", "elsewhere.example", 80, 0, 0, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_ends_an_import_quietly_and_running_it_again_completes_it(tmp_path):
    bookmarks = write_bookmarks(tmp_path / "b.html", videos(8000))
    command = [*COMMAND, "--home", str(tmp_path), "import", str(bookmarks)]
    # A shell that runs the tests in the background leaves Ctrl+C ignored in every child.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", preexec_fn=heed_ctrl_c
    ) as importing:
        assert "Importing" in importing.stderr.readline()
        importing.send_signal(signal.SIGINT)
        assert "Traceback" not in importing.communicate(timeout=60)[1]
    again = run_json(tmp_path, "import", bookmarks)
    assert (importing.returncode != 0, again["imported"] + again["duplicates"]) == (True, 32000)
