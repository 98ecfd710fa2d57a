"""The extension's side of the queue of browser tasks. A site is a function from a task to what the visit saw."""

import json
from contextlib import asynccontextmanager

import trio

from actors.contracts.browsing import Captured, Visit
from supervision.groups import ungrouped

POLL_S = 5


def saw(task, *responses, **others):
    """A visit that ended well. Each response is an address and its JSON, and perhaps a status."""
    captured = (
        Captured(url, *(status or [200]), json.dumps(body, ensure_ascii=False))
        for url, body, *status in responses
    )
    return Visit(url=task.url, responses=tuple(captured), **others)


class StandInBrowser:
    def __init__(self, sites):
        """`sites` is by the source's name."""
        self.sites = sites
        self.visits = []

    async def run(self, queue, task_status=trio.TASK_STATUS_IGNORED):
        queue.attend()
        task_status.started()
        while True:
            if lease := await queue.claim():
                self.visits.append((trio.current_time(), lease.source, lease.task))
                await queue.deliver(lease.token, self.sites[lease.source](lease.task))
            else:
                await trio.sleep(POLL_S)


@asynccontextmanager
async def extension_on(queue, sites):
    """With no sites, there is no extension."""
    with ungrouped():
        async with trio.open_nursery() as nursery:
            browser = StandInBrowser(sites)
            if sites:
                await nursery.start(browser.run, queue)
            yield browser
            nursery.cancel_scope.cancel()
