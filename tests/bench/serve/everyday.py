"""An empty home with the default settings: a first import, its first cards, some use, rest, and a restart."""

import itertools
import signal
import socket
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from gateway.operations import table
from tests.bench.serve import intake
from tests.bench.serve.probes import cpu_s, memory_mb, seconds, wait_until_alone, wait_until_quiet
from tests.bench.tastes import CATALOGUE, catalogue
from tests.running import daemon, run_json, write_bookmarks

UPGRADE = (
    b"GET /api/runtime-stream HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n"
)
SETTLE_S = 5
IDLE_S = 15


def measure(homes):
    with tempfile.TemporaryDirectory() as home:
        bookmarks = write_bookmarks(Path(home) / "b.html", catalogue()[:5000])
        with daemon(home) as running:
            figures = {
                "first_cards_s": round(seconds(lambda: _import_until_cards(running, home, bookmarks)), 1)
            }
            _use(running, homes)
            figures["memory_embedded_s"] = round(seconds(lambda: _embed_memory(running)))
            # The worker has not left yet.
            figures["embedding_peak_memory_mb"] = memory_mb(running.process.pid, "VmHWM")
            figures |= {"idle_after_use": _idle(running), "sigterm_s": _stop(running)}
        with daemon(home) as running:
            return figures | {"idle_after_restart": _idle(running)}


def _import_until_cards(running, home, bookmarks):
    assert run_json(home, "import", bookmarks)["imported"] == 5000
    run_json(home, "sources", "add", CATALOGUE)
    deadline = time.monotonic() + 120
    while not (cards := running.http.get("/recommendations").json()["items"]) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert cards and all(card["evidence"]["event_id"] for card in cards)


def _use(running, homes):
    running.http.get(f"{running.url}/web").raise_for_status()
    for _ in range(10):
        card = running.http.post("/recommendations/reshuffle").json()["items"][0]
        like = {"recommendation_id": card["id"], "feedback_type": "like", "request_id": str(card["id"])}
        running.http.post("/feedback", json=like).raise_for_status()
    assert intake.send(running, intake.batches(homes.acts("browsed"), 100)) == 5000


def _embed_memory(running):
    """Left alone, it would begin at some time during the idling."""
    wait_until_quiet(running, quiet_s=3)
    running.http.post(table.PREPARE_MEMORY.path, json={}).raise_for_status()
    while running.http.get(table.MEMORY_STATUS.path).json()["meaning"]["state"] != "ready":
        time.sleep(2)


def _idle(running):
    wait_until_quiet(running, quiet_s=3)
    wait_until_alone(running)
    time.sleep(SETTLE_S)
    before = cpu_s(running.process.pid)
    time.sleep(IDLE_S)
    return {
        "idle_cpu_percent": round(100 * (cpu_s(running.process.pid) - before) / IDLE_S, 2),
        "idle_memory_mb": memory_mb(running.process.pid),
        "peak_memory_mb": memory_mb(running.process.pid, "VmHWM"),
        "pool": running.http.get("/runtime-status").json()["pool_available_count"],
    }


def _stop(running):
    """With twenty open streams that never answer, and a request that never finishes."""
    with ExitStack() as clients:
        stalled = b"POST /api/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
        for opening in (*itertools.repeat(UPGRADE, 20), stalled):
            client = clients.enter_context(
                socket.create_connection(("127.0.0.1", httpx.URL(running.url).port))
            )
            client.sendall(opening)
        running.http.get("/ping")
        return round(
            seconds(lambda: (running.process.send_signal(signal.SIGTERM), running.process.wait())), 2
        )
