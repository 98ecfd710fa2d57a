"""Claims, releases, answers, crashes and time in any order: one lease at a time, and only its answer counts."""

import tempfile
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.contracts.browsing import BrowserTask, Visit
from actors.sources.browser_queue import LEASE_S, MOST_CLAIMS
from storage import browser_tasks
from storage.packing import pack
from tests.actors.sources.test_browser_queue import running
from tests.virtual_time import run_virtually

STEPS = ("claim", "claim", "release", "release stale", "answer", "answer stale", "wait", "crash")
PAGES = [f"https://site.example/{number}" for number in range(3)]


async def live(folder, steps):
    async with running(folder) as app:
        queue, around = app.tree.browser, app.tree.around
        for url in PAGES:
            task = pack(BrowserTask("search", url))
            await around.database.write(
                lambda db, task=task: browser_tasks.enqueue(
                    db, "one", task, around.world.now(), asked_by_user=False
                )
            )
        # The model: the claims left to each page that has no answer, and the lease that stands.
        left, held, ends_s, stale = dict.fromkeys(PAGES, MOST_CLAIMS), None, 0, [""]
        for step in steps:
            if step == "claim":
                is_taken = held and trio.current_time() < ends_s
                due = None if is_taken else next((url for url in left if left[url]), None)
                lease = await queue.claim()
                assert (lease and lease.task.url) == due
                if not is_taken:
                    stale += [held.token] if held else []
                    held, ends_s = lease, trio.current_time() + LEASE_S
                if lease:
                    left[due] -= 1
            elif step == "release stale":
                await queue.release(stale[-1])
            elif step == "answer stale":
                assert not await queue.deliver(stale[-1], Visit())
            elif step in ("release", "answer") and held:
                if step == "release":
                    await queue.release(held.token)
                else:
                    assert await queue.deliver(held.token, Visit())
                    del left[held.task.url]
                stale, held = [*stale, held.token], None
            elif step == "wait":
                await trio.sleep(0.6 * LEASE_S)
            elif step == "crash":
                app.tree.supervisor.kill("browser")
                await trio.sleep(61)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(STEPS), min_size=8, max_size=20))
@example(
    ["claim", "release", "claim", "release stale", "claim", "answer stale", "release", "claim", "answer"]
)
@example(["claim", "crash", "claim", "release", "crash", "claim", "wait", "wait", "claim", "answer stale"])
def test_a_release_frees_its_own_lease_and_no_other(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), steps)
