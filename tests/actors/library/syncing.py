"""Saved entries on Bilibili and X, and a stand-in for the extension that saves on X."""

import trio

from actors.contracts.browsing import Ending, SaveOutcome, Visit
from gateway.operations import table
from tests.actors.library.writing import VIDEOS

UNDER_WAY = ("pending", "syncing")


def video(number):
    return f"https://www.bilibili.com/video/{VIDEOS[number]['id']}"


def post(number):
    return f"https://x.com/beans/status/190000000000000000{number}"


async def keep(app, *urls, kind="favorite", **more):
    return [(await app(table.SAVE, kind=kind, content_url=url, **more))["item_key"] for url in urls]


async def start(app, *named, kind="favorite"):
    return await app(table.SYNC_SAVED, kind=kind, item_keys=list(named))


async def ended(app, batch):
    with trio.fail_after(3600):
        while any(one["status"] in UNDER_WAY for one in batch["items"]):
            await trio.sleep(2)
            batch = await app(table.SYNC_TASK, task_id=batch["task_id"])
    return batch["items"]


async def synced(app, *named, kind="favorite"):
    items = await ended(app, await start(app, *named, kind=kind))
    return [(one["status"], one["error_code"]) for one in items]


async def entries(app, kind="favorite"):
    """Oldest first."""
    return (await app(table.SAVED, kind=kind))["items"][::-1]


class Extension:
    """Each of `mishaps` spoils one save: a `Visit` to answer with, or "lost", which presses and never answers."""

    def __init__(self):
        self.handle, self.is_there = "me", True
        self.tasks, self.presses, self.mishaps = [], [], []

    async def run(self, app):
        while True:
            await trio.sleep(3)
            if (
                self.is_there
                and (lease := await app.tree.browser.claim())
                and (visit := self._do(lease.task))
            ):
                await app.tree.browser.deliver(lease.token, visit)

    def _do(self, task):
        self.tasks.append(task)
        if not self.handle:
            return Visit(Ending.LOGGED_OUT, saving=SaveOutcome.LOGIN_REQUIRED)
        if not (wish := task.save or task.look):
            return Visit(url=task.url, html=f'<a href="/{self.handle}">')
        mishap = self.mishaps.pop(0) if task.save and self.mishaps else None
        if isinstance(mishap, Visit):
            return mishap
        if (self.handle, wish.content_id) in self.presses:
            return Visit(saving=SaveOutcome.ALREADY_SAVED)
        if task.look:
            return Visit(saving=SaveOutcome.NOT_PRESSED)
        self.presses.append((self.handle, wish.content_id))
        return None if mishap else Visit(saving=SaveOutcome.SAVED)


async def connect_x(app):
    app.tree.browser.attend()
    await app(table.COOKIE_LOGIN, name="twitter", cookie="")
    await app(table.PERMIT, outlet="twitter", action="favorite", allowed=True)
