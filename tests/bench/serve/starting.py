"""From launching the process to its first answer, and to its first cards."""

import http.client
import json
import os
import socket
import statistics
import subprocess
import time
from contextlib import closing

from tests.bench.serve.probes import seconds
from tests.running import COMMAND

LAUNCHES = 5


def measure(homes, events=100_000):
    with homes.stocked(events=events, pool=300) as home:
        # The first launch only fills the disk cache.
        _launch(home)
        pings_s, batches_s = zip(*(_launch(home) for _ in range(LAUNCHES)), strict=True)
    helps_s = [seconds(_help) for _ in range(LAUNCHES)]
    capabilities_s, capabilities_cpu_s = zip(*(_capabilities() for _ in range(LAUNCHES)), strict=True)
    return {
        "capabilities_s": round(statistics.median(capabilities_s), 2),
        "capabilities_cpu_s": round(statistics.median(capabilities_cpu_s), 2),
        "help_s": round(statistics.median(helps_s), 2),
        "start_to_ping_s": round(statistics.median(pings_s), 2),
        "start_to_first_batch_s": round(statistics.median(batches_s), 2),
    }


def _help():
    subprocess.run([*COMMAND, "--help"], capture_output=True, check=True)


def _capabilities():
    """Wall time and CPU time. Windows does not count the CPU time of a child."""
    before = os.times()
    wall_s = seconds(
        lambda: subprocess.run([*COMMAND, "bridge", "capabilities"], capture_output=True, check=True)
    )
    after = os.times()
    return wall_s, after.children_user + after.children_system - before.children_user - before.children_system


def _launch(home):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command, began = (
        [*COMMAND, "--home", home, "serve", "--port", str(port), "--no-browser"],
        time.perf_counter(),
    )
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            with closing(_connect(process, port)) as connection:
                connection.request("GET", "/api/ping")
                assert json.load(connection.getresponse())["status"] == "ok"
                ping_s = time.perf_counter() - began
                connection.request("POST", "/api/recommendations/reshuffle")
                assert len(json.load(connection.getresponse())["items"]) == 10
                return ping_s, time.perf_counter() - began
        finally:
            process.terminate()


def _connect(process, port):
    while process.poll() is None:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            connection.connect()
        except ConnectionRefusedError:
            time.sleep(0.01)
        else:
            return connection
    raise ChildProcessError("the daemon did not start")
