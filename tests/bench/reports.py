"""What a report costs on a heavy history, and what a full folder adds to a forgetting."""

import random
import tempfile
import time
from functools import partial
from pathlib import Path

from actors.library.reports.folder import MOST_FILES
from actors.library.reports.periods import period_keyed
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from tests.actors.library.reports.reporting import Clock, did, files, living, report
from tests.samples import TOPICS, item
from tests.virtual_time import run_virtually

ACTS_A_DAY = {"view": 90, "like": 7, "favorite": 3}
DAYS = 7 * MOST_FILES


async def cpu_ms(work):
    began = time.process_time()
    await work
    return round((time.process_time() - began) * 1000)


async def trial(folder):
    chance, last_day, last_week = random.Random(0), period_keyed("2026-12-20"), period_keyed("2026-W51")

    def thing():
        words = chance.sample(TOPICS[chance.choice(list(TOPICS))].split(), 3)
        return item(chance.getrandbits(48), " ".join(words))

    async with living(folder, Clock("2026-12-21 12:00")) as app:
        for back in range(DAYS):
            for kind, count in ACTS_A_DAY.items():
                await did(app, f"{last_day.moved(-back).key} 09:00", kind, *(thing() for _ in range(count)))
        await app.tree.profiler.current()
        figures = {"events": DAYS * sum(ACTS_A_DAY.values())}
        await report(app, "today")
        figures["day_cpu_ms"] = await cpu_ms(report(app, last_day.key))
        figures["week_cpu_ms"] = await cpu_ms(report(app, last_week.key))
        for back in range(MOST_FILES):
            for period in (last_day.moved(-back), last_week.moved(-back)):
                await report(app, period.key)
        rewrite = partial(app.tree.library.reporter.forget, Selection(), Words("forgotten"))
        figures["none_touched_cpu_ms"] = await cpu_ms(rewrite())
        for path in (folder / "reports").iterdir():
            path.write_bytes(b"")
        figures["all_touched_cpu_ms"] = await cpu_ms(rewrite())
        return figures | {"files": len(files(folder))}


def measure():
    with tempfile.TemporaryDirectory() as folder:
        return run_virtually(trial, Path(folder))
