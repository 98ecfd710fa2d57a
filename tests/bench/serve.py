"""The real daemon with a pool of 300: starting, serving, taking events, idling and stopping. Linux only."""

import itertools
import os
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.bench.tastes import CATALOGUE, catalogue
from tests.in_process import event
from tests.running import COMMAND, daemon, run_json, write_bookmarks

UPGRADE = (
    b"GET /api/runtime-stream HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n"
)
IDLE_S = 20


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def median_ms(action, times):
    return round(1000 * statistics.median(seconds(action) for _ in range(times)), 1)


def idle(process):
    def cpu_s():
        fields = Path(f"/proc/{process.pid}/stat").read_text(encoding="ascii").split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    time.sleep(5)
    before = cpu_s()
    time.sleep(IDLE_S)
    pages = int(Path(f"/proc/{process.pid}/statm").read_text(encoding="ascii").split()[1])
    return {
        "idle_cpu_percent": round(100 * (cpu_s() - before) / IDLE_S, 2),
        "idle_memory_mb": pages * os.sysconf("SC_PAGE_SIZE") // 2**20,
    }


def events_per_second(running, videos):
    batches = [[event("view", video) for video in videos[at : at + 50]] for at in range(0, 5000, 50)]
    took_s = seconds(lambda: [running.http.post("/events", json={"events": batch}) for batch in batches])
    return round(5000 / took_s)


def stop_with_clients(running):
    """Twenty open streams that never answer, and a request that never finishes."""
    with ExitStack() as clients:
        stalled = b"POST /api/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
        for opening in (*itertools.repeat(UPGRADE, 20), stalled):
            clients.enter_context(
                socket.create_connection(("127.0.0.1", httpx.URL(running.url).port))
            ).sendall(opening)
        running.http.get("/ping")
        return round(
            seconds(lambda: (running.process.send_signal(signal.SIGTERM), running.process.wait())), 2
        )


def measure():
    videos = catalogue()
    figures = {"help_ms": median_ms(lambda: subprocess.run([*COMMAND, "--help"], capture_output=True), 5)}
    with tempfile.TemporaryDirectory() as home:
        run_json(home, "import", write_bookmarks(Path(home) / "b.html", videos[:500]))
        run_json(home, "sources", "add", CATALOGUE)
        run_json(home, "discover")
        began = time.perf_counter()
        with daemon(home) as running:
            running.http.get("/ping")
            figures |= {"start_to_ping_s": round(time.perf_counter() - began, 2), **idle(running.process)}
            figures["ping_ms"] = median_ms(lambda: running.http.get("/ping"), 200)
            figures["status_ms"] = median_ms(lambda: running.http.get("/runtime-status"), 200)
            figures["reshuffle_ms"] = median_ms(lambda: running.http.post("/recommendations/reshuffle"), 25)
            figures["events_per_second"] = events_per_second(running, videos[500:])
            figures["sigterm_s"] = stop_with_clients(running)
    return figures
