"""The stand-in browser, joined to the daemon by the operations that the extension uses, and liable to mishaps."""

import json
from collections import defaultdict, deque
from contextlib import suppress

import trio
from attrs import asdict, evolve

from actors.contracts.browsing import BrowserTask, Ending, Visit
from actors.contracts.news import BrowserTaskWaiting
from actors.sources.browser_queue import LEASE_S, Lease
from gateway.operations import table, wire
from gateway.operations.performing import perform
from storage.wording import Refusal
from tests.standins.browser import StandInBrowser

MISHAPS = ("twice", "late", "closed", "garbage", "captcha", "logged out")
ASKS_EVERY_S = 100


class Extension:
    """It is the queue that a `StandInBrowser` works from."""

    def __init__(self, pages):
        self.browser, self.mishaps = StandInBrowser(defaultdict(lambda: _unopened, pages)), deque()
        # Leases whose answer was taken twice.
        self.doubled = []
        self._tree = self._news = None

    async def run(self, tree):
        tree.around.presence.extensions.publish(1)
        with tree.around.news.listen(1000) as self._news:
            self._tree = tree
            await self.browser.run(self)

    def attend(self):
        """Asking for a task says as much."""

    async def claim(self):
        with suppress(Refusal):
            if task := (await self._ask(table.NEXT_TASK, source="any"))["task"]:
                token, source, seconds = (task.pop(name) for name in ("token", "source", "lease_seconds"))
                return Lease(token, source, wire.parse(task, BrowserTask), seconds)
        with trio.move_on_after(ASKS_EVERY_S):
            while not isinstance(await anext(self._news), BrowserTaskWaiting):
                pass
        return None

    async def deliver(self, token, visit):
        mishap = self.mishaps.popleft() if self.mishaps else ""
        await trio.sleep(LEASE_S + 5 if mishap == "late" else 2)
        cut_short = tuple(evolve(one, body=one.body[: len(one.body) // 2]) for one in visit.responses)
        visit = {
            "garbage": evolve(visit, responses=cut_short, state=visit.state[:9]),
            "captcha": Visit(Ending.CHALLENGE),
            "logged out": Visit(Ending.LOGGED_OUT),
        }.get(mishap, visit)
        taken = 0
        for _ in range({"closed": 0, "twice": 2}.get(mishap, 1)):
            with suppress(Refusal):
                taken += (await self._ask(table.TASK_RESULT, token=token, visit=_as_json(visit)))["accepted"]
        self.doubled += [token] * (taken > 1)

    async def _ask(self, operation, **request):
        return await perform(operation, self._tree, request, "en", is_users=False)


def _unopened(task):
    """Bilibili's search page, which its client falls back on, has no stand-in here."""
    return Visit(Ending.FAILED)


def _as_json(visit):
    return json.loads(json.dumps(asdict(visit)))
