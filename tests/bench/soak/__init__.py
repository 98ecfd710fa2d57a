"""A real daemon under steady light load with 50 WebSocket clients, one of which never reads. Linux only."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
import trio

from tests.bench.kills.audit import audit
from tests.bench.kills.load import Load, stocked
from tests.bench.serve.probes import cpu_s, memory_mb
from tests.bench.soak import flatness
from tests.bench.soak.clients import Reader, come_and_go, never_reading, unsent_bytes

READERS, VISITORS = 44, 5
MIX = {Load.events: 8, Load.reshuffle: 4, Load.feedback: 3, Load.save: 3, Load.chat: 1, Load.rule: 1}
# From nothing, the run itself would multiply the history, and with it the ranker and the caches.
HISTORY_THOUSANDS = 6
ACT_EVERY_S = 1.0
SAMPLE_EVERY_S = 5.0
LONGEST_GAP_S = 15.0
STOP_WITHIN_S = 10.0


def measure(minutes=20, seed=0):
    with tempfile.TemporaryDirectory() as scratch:
        home, load = Path(scratch) / "home", Load(Path(scratch))
        with (
            stocked(home, pool=300, offered=2000) as running,
            never_reading(httpx.URL(running.url).port) as silent,
        ):
            for batch in range(HISTORY_THOUSANDS):
                load.history(running.http, random.Random(batch))
            samples, readers, visits = trio.run(
                _soak, running, silent, load, minutes * 60, random.Random(seed)
            )
            figures, failures = flatness.judge(samples)
            figures["cpu_seconds"] = round(cpu_s(running.process.pid))
            actors = running.http.get("/actors").json()["items"]
            failures += [f"{one['name']} crashed: {one['last_error']}" for one in actors if one["restarts"]]
            figures["stop_seconds"] = _stop(running.process, failures)
        failures += audit(home, load.promises)
    # It is blocked from when its queue last moved, since the readers show that frames kept coming.
    unsent = samples[-1]["unsent_bytes"]
    blocked_s = next(one["at_s"] for one in samples if one["unsent_bytes"] == unsent)
    if not unsent or blocked_s > minutes * 60 / 2:
        failures.append("the silent client's buffers were not full for half of the run")
    if (gap_s := max(reader.longest_gap_s for reader in readers)) > LONGEST_GAP_S:
        failures.append(f"a reader heard nothing for {gap_s:.0f} s")
    return {
        **figures,
        "silent_client": {"unsent_bytes": unsent, "blocked_from_s": blocked_s},
        "readers": {
            "fewest_frames": min(reader.frames for reader in readers),
            "fewest_bytes": min(reader.size for reader in readers),
            "longest_gap_s": round(gap_s, 1),
        },
        "visits": dict(visits),
        "acknowledged": load.acknowledged(),
        "failures": failures,
    }


async def _soak(running, silent, load, seconds, chance):
    port, began_s = httpx.URL(running.url).port, trio.current_time()
    samples, readers, visits = [], [Reader(began_s) for _ in range(READERS)], Counter()
    async with trio.open_nursery() as nursery:
        for reader in readers:
            nursery.start_soon(reader.read, port)
        for _ in range(VISITORS):
            nursery.start_soon(come_and_go, port, random.Random(chance.random()), visits)
        nursery.start_soon(_act, running.http, load, chance)
        while trio.current_time() - began_s < seconds:
            await trio.sleep(SAMPLE_EVERY_S)
            at_s = round(trio.current_time() - began_s)
            samples.append(
                {"at_s": at_s, **_usage(running.process.pid), "unsent_bytes": unsent_bytes(silent)}
            )
            print(*(f"{name}={value}" for name, value in samples[-1].items()), file=sys.stderr)
        for reader in readers:
            reader.note_time()
        nursery.cancel_scope.cancel()
    return samples, readers, visits


async def _act(http, load, chance):
    while True:
        [action] = chance.choices(list(MIX), list(MIX.values()))
        await trio.to_thread.run_sync(action, load, http, chance)
        await trio.sleep(ACT_EVERY_S)


def _usage(pid):
    descriptors, threads = (len(list(Path(f"/proc/{pid}/{part}").iterdir())) for part in ("fd", "task"))
    return {"memory_mb": memory_mb(pid), "descriptors": descriptors, "threads": threads}


def _stop(process, failures):
    """With the silent client still connected, and a frame stuck on its way there."""
    began_s = time.monotonic()
    process.terminate()
    try:
        if code := process.wait(STOP_WITHIN_S):
            failures.append(f"SIGTERM ended the daemon with {code}")
    except subprocess.TimeoutExpired:
        failures.append("SIGTERM did not end the daemon")
        process.kill()
    return round(time.monotonic() - began_s, 2)
