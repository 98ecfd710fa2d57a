"""The recall index over 100,000 events: how fast it is built, how large it is, and how long a search takes."""

import random
import statistics
import tempfile
import time
from pathlib import Path

import trio

from actors.contracts.world import real_world
from actors.memory import indexing
from tests.bench.serve.homes import Homes
from tests.in_process import product

EVENTS = 100_000
QUERIES = 200
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"


def measure():
    with (
        tempfile.TemporaryDirectory() as folder,
        Homes(Path(folder)).stocked(events=EVENTS, pool=300) as home,
    ):
        return trio.run(_measure, home)


async def _measure(home):
    async with product(home, world=real_world()) as app:
        [(before,)] = await app.rows(_SIZE)
        batches_s, waiting = [], True
        while waiting:
            began_s = time.perf_counter()
            waiting = await app.tree.around.database.write(indexing.index_more)
            batches_s.append(time.perf_counter() - began_s)
        [(after,)] = await app.rows(_SIZE)
        figures = {
            "events_per_s": round(EVENTS / sum(batches_s)),
            "batch_ms": _spread(batches_s),
            "index_mb": round((after - before) / 2**20, 1),
        }
        chance = random.Random(0)
        titles = [title for (title,) in await app.rows("SELECT title FROM items WHERE length(title) > 8")]
        for name, length in (("one_character", 1), ("two_characters", 2), ("message", 6)):
            times_s = []
            for title in chance.sample(titles, QUERIES):
                start = chance.randrange(len(title) - length)
                text = title[start : start + length]
                began_s = time.perf_counter()
                await app.tree.recall.search(
                    f"还记得我上次说的{text}吗" if name == "message" else text, any_word=name == "message"
                )
                times_s.append(time.perf_counter() - began_s)
            figures[f"{name}_ms"] = _spread(times_s)
        return figures


def _spread(times_s):
    cuts = statistics.quantiles(times_s, n=20)
    return {"p50": round(cuts[9] * 1000, 1), "p95": round(cuts[18] * 1000, 1)}
