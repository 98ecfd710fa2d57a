"""Events acknowledged a second, in batches of 50."""

import http.client
import itertools
import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import httpx

from tests.bench.serve.probes import memory_mb, wait_until_quiet
from tests.running import daemon

BATCH = 50
BATCHES = 600


def measure(homes, events=100_000):
    figures = {}
    with homes.stocked(events=events, pool=300) as home, daemon(home) as running:
        for name, connections in (("one_connection", 1), ("four_connections", 4)):
            bodies = batches(homes.acts(name), BATCHES)
            wait_until_quiet(running)
            began = time.perf_counter()
            with ThreadPoolExecutor(connections) as clients:
                shares = [bodies[first::connections] for first in range(connections)]
                accepted = sum(clients.map(partial(send, running), shares))
            figures[f"per_second_{name}"] = round(accepted / (time.perf_counter() - began))
            assert accepted == BATCH * BATCHES
        return figures | {"peak_memory_mb": memory_mb(running.process.pid, "VmHWM")}


def batches(acts, count):
    """Encoded beforehand, so that the client's own work is not counted."""
    sent = (
        {
            "type": kind,
            "event_id": str(uuid.uuid4()),
            "timestamp": int(time.time() * 1000),
            "url": f"https://www.bilibili.com/video/{video['id']}/?spm_id_from=333",
            "title": f"{video['title']}_哔哩哔哩_bilibili",
            "metadata": {"author": video["author"]},
        }
        for kind, video in acts
    )
    return [json.dumps({"events": list(itertools.islice(sent, BATCH))}).encode() for _ in range(count)]


def send(running, bodies):
    """Returns how many events were accepted as new."""
    accepted = 0
    with closing(http.client.HTTPConnection("127.0.0.1", httpx.URL(running.url).port)) as connection:
        for body in bodies:
            connection.request("POST", "/api/events", body, {"Content-Type": "application/json"})
            accepted += json.load(connection.getresponse())["accepted"]
    return accepted
