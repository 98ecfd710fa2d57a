"""Links, faults, kills, restarts and forgetting in any order: no task is lost or doubled, and no file is stray."""

import tempfile
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.library.archive.tasks import PAUSES_S
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.archiving import SITE, archiving
from tests.actors.test_forgetting import files_holding
from tests.standins.articles import CAPTCHA, article, library_site
from tests.standins.feeds import redirect
from tests.virtual_time import run_virtually

SECRETS = ("青色的山", "白色的云")
ACTS = (
    "add",
    "add",
    "shorten",
    "retry",
    "paste",
    "remove",
    "forget",
    "restart",
    "wait",
    "hang",
    "500",
    "wall",
)
# An act, the page that it is about, and after how many reads and writes the archivist is killed.
STEPS = st.tuples(st.sampled_from(ACTS), st.integers(0, 1), st.none() | st.integers(0, 14))


class Life:
    def __init__(self, folder):
        self.folder, self.site = folder, library_site()
        # The ids that were acknowledged for each page's own address, and not taken back.
        self.owed = {}
        for page, secret in enumerate(SECRETS):
            self.site.pages[f"/{page}"] = article(f"第 {page} 页", f"这一页写的是{secret}。")
            self.site.pages[f"/to{page}"] = redirect(302, f"{SITE}/{page}")

    async def act(self, app, act, page):
        listed = (await app(table.ARCHIVES))["items"]
        task = next((one for one in listed if one["url"].endswith(str(page))), {"id": 999})
        if act == "add":
            added = await app(table.ARCHIVE, link=f"{SITE}/{page}")
            assert self.owed.setdefault(page, added["id"]) == added["id"]
        elif act == "shorten":
            await app(table.ARCHIVE, link=f"https://short.example/to{page}")
        elif act == "retry":
            await app(table.RETRY_ARCHIVE, id=task["id"])
        elif act == "paste":
            await app(table.SUPPLY_TEXT, id=task["id"], text=f"抄下来的\n{SECRETS[page]}")
            await trio.sleep(1)
            assert (await app.task(task))["source"] == "manual"
        elif act == "remove":
            self.owed = {page: number for page, number in self.owed.items() if number != task["id"]}
            await app(table.REMOVE_ARCHIVE, id=task["id"])
        elif act == "forget":
            self.owed.pop(page, None)
            await app(table.FORGET, matching=SECRETS[page])
            if all(one["status"] not in ("pending", "fetching") for one in listed):
                assert files_holding(self.folder, SECRETS[page]) == []
        elif act == "wait":
            await trio.sleep(400)
        else:
            self.site.misbehave(CAPTCHA if act == "wall" else act, times=2)

    async def step(self, app, act, page, kill_after):
        app.fuse.left = None if act == "forget" else kill_after
        try:
            await self.act(app, act, page)
        except Refusal:
            assert act not in ("add", "shorten", "forget") or app.fuse.has_blown
        await trio.sleep(2)
        app.fuse.left, app.fuse.has_blown = None, False
        await self.check(app)

    async def check(self, app):
        tasks = (await app(table.ARCHIVES))["items"]
        assert set(self.owed.values()) <= {task["id"] for task in tasks}
        kept = [task for task in tasks if task["status"] == "archived"]
        for task in kept:
            assert SECRETS[int(task["url"][-1])] in app.markdown(task)
        fetched = [task["url"][-1] for task in kept if task["source"] == "http"]
        assert len(set(fetched)) == len(fetched)
        return tasks

    async def end(self, app):
        self.site.behave()
        await trio.sleep(sum(PAUSES_S) + 600)
        tasks = await self.check(app)
        assert not {task["status"] for task in tasks} & {"pending", "fetching"}
        named = await app.rows("SELECT json_extract(task, '$.folder') FROM archives")
        assert {path.name for path in app.tree.home.archive.glob("*")} <= {folder for (folder,) in named}
        identify = app.tree.around.platforms.identify
        assert {signal.key for signal in await app.signals()} == {identify(task["url"]).key for task in tasks}


async def live(folder, steps):
    life, ahead = Life(folder), list(steps)
    while True:
        async with archiving(folder, life.site) as app:
            while ahead and ahead[0][0] != "restart":
                await life.step(app, *ahead.pop(0))
            if not ahead:
                return await life.end(app)
            ahead.pop(0)


@settings(max_examples=6)
@given(st.lists(STEPS, min_size=6, max_size=14))
@example(
    [
        step
        for writes in range(1, 16)
        for step in (("add", 0, writes), ("wait", 0, None), ("remove", 0, writes % 4), ("wait", 0, None))
    ]
)
@example([("hang", 0, None), ("add", 0, None), ("paste", 0, None), ("shorten", 0, 5), ("forget", 0, None)])
def test_no_task_is_lost_or_doubled_and_no_file_is_stray(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), steps)
