"""Reshuffles: as fast as one client can ask, and at a steady pace while an import and maintenance run."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.serve.probes import memory_mb, percentile_ms, seconds, wait_until_quiet
from tests.running import daemon, write_bookmarks

RESHUFFLES = 150
BOOKMARKS = 40_000
BUSY_PACE_S = 0.05


def measure(homes, pool, events=100_000):
    # A run of reshuffles may take most of the pool. The refill that it sets off competes with it.
    in_a_row = min(RESHUFFLES, pool // 12)
    reshuffles, pings, statuses = [], [], []
    with homes.stocked(events=events, pool=pool) as home, daemon(home) as running:
        for _ in range(RESHUFFLES // in_a_row):
            wait_until_quiet(running)
            for _ in range(in_a_row):
                pings.append(seconds(lambda: running.http.get("/ping").raise_for_status()))
                statuses.append(seconds(lambda: running.http.get("/runtime-status").raise_for_status()))
            reshuffles += [reshuffle_s(running) for _ in range(in_a_row)]
        peak_mb = memory_mb(running.process.pid, "VmHWM")
    ping_ms, status_ms = percentile_ms(pings, 50), percentile_ms(statuses, 50)
    p50_ms, p99_ms = percentile_ms(reshuffles, 50), percentile_ms(reshuffles, 99)
    return {
        "ping_ms": ping_ms,
        "status_ms": status_ms,
        "status_in_pings": round(status_ms / ping_ms, 2),
        "reshuffle_p50_ms": p50_ms,
        "reshuffle_p50_in_pings": round(p50_ms / ping_ms, 1),
        "reshuffle_p99_ms": p99_ms,
        "reshuffle_p99_in_pings": round(p99_ms / ping_ms, 1),
        "peak_memory_mb": peak_mb,
    }


def measure_while_busy(homes):
    with (
        homes.stocked(events=100_000, pool=3000) as home,
        daemon(home) as running,
        ThreadPoolExecutor() as others,
    ):
        bookmarks = write_bookmarks(home / "b.html", itertools.islice(homes.videos("imported"), BOOKMARKS))
        wait_until_quiet(running)
        began = time.perf_counter()
        importing = others.submit(running.http.post, "/import/upload", content=bookmarks.read_bytes())
        maintaining = others.submit(_sweep_until_done, running, importing)
        reshuffles = []
        while not importing.done() and len(reshuffles) < RESHUFFLES:
            reshuffles.append(reshuffle_s(running))
            time.sleep(BUSY_PACE_S)
        assert importing.result().json()["imported"] == BOOKMARKS
        import_s = time.perf_counter() - began
        return {
            "import_s": round(import_s, 1),
            "sweeps": maintaining.result(),
            "reshuffles": len(reshuffles),
            "reshuffle_p50_ms": percentile_ms(reshuffles, 50),
            "reshuffle_p99_ms": percentile_ms(reshuffles, 99),
        }


def reshuffle_s(running):
    began = time.perf_counter()
    response = running.http.post("/recommendations/reshuffle")
    took_s = time.perf_counter() - began
    assert len(response.json()["items"]) == 10, response.text
    return took_s


def _sweep_until_done(running, importing):
    """Each tighter limit on length has the maintainer go through the pool and remove some of it."""
    sweeps = 0
    while not importing.done():
        sweeps += 1
        limit = {"kind": "max_minutes", "value": str(max(15, 40 - 2 * sweeps))}
        running.http.post("/rules", json=limit).raise_for_status()
        time.sleep(0.5)
    return sweeps
