"""Clocks, and what Linux says of a process and its descendants."""

import math
import os
import time
from pathlib import Path

PATIENCE_S = 300


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def percentile_ms(samples_s, percent):
    """By nearest rank, so it is always a time that was measured."""
    return round(1000 * sorted(samples_s)[math.ceil(len(samples_s) * percent / 100) - 1], 2)


def cpu_s(pid):
    """With that of children that have ended."""
    ticks = (_read(one, "stat").rpartition(")")[2].split()[11:15] for one in _family(pid))
    return sum(int(tick) for some in ticks for tick in some) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid, measure="VmRSS"):
    """Resident memory, shared libraries included, in millions of bytes. "VmHWM" is its peak."""
    lines = (line.split() for one in _family(pid) for line in _read(one, "status").splitlines())
    return round(sum(int(line[1]) for line in lines if line[0] == f"{measure}:") * 1024 / 1e6)


def wait_until_quiet(running, quiet_s=0.5):
    """Until the daemon reports no work, and has used almost no CPU for a while."""
    for _ in range(math.ceil(PATIENCE_S / quiet_s)):
        before = cpu_s(running.process.pid)
        time.sleep(quiet_s)
        if (
            cpu_s(running.process.pid) - before < 0.025
            and not running.http.get("/runtime-status").json()["work"]
        ):
            return
    raise TimeoutError("the daemon never came to rest")


def wait_until_alone(running):
    """Until the embedder's worker has left."""
    for _ in range(PATIENCE_S):
        if len(_family(running.process.pid)) == 1:
            return
        time.sleep(1)
    raise TimeoutError("a worker never left")


def _family(pid):
    listed = (path.read_text(encoding="ascii") for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(one for children in listed for child in children.split() for one in _family(child))]


def _read(pid, name):
    return Path(f"/proc/{pid}/{name}").read_text(encoding="utf-8")
