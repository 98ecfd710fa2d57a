"""The real tree, in front of one site that answers for every host."""

import traceback
from contextlib import asynccontextmanager

import trio
from attrs import evolve

from gateway.operations import table
from tests.actors.soul.people import LOCAL
from tests.in_process import Product, product
from tests.standins.articles import library_site
from tests.standins.network import run_inline, virtual_world

SITE = "https://blog.example"
HOSTS = ("blog.example", "short.example", "nas.lan", "b23.tv", "mp.weixin.qq.com", "zhuanlan.zhihu.com")


class Fuse:
    """Runs blocking work, and kills the archivist once it has done so much of it."""

    supervisor = left = None
    has_blown = False

    async def __call__(self, work, **how):
        result = await run_inline(work, **how)
        if self.left is not None and _is_archivists():
            self.left -= 1
            if self.left < 0:
                self.left, self.has_blown = None, self.supervisor.kill("archivist")
        return result


def _is_archivists():
    return any("Archivist" in frame.f_code.co_qualname for frame, _ in traceback.walk_stack(None))


class Archiving(Product):
    def __init__(self, tree, site, fuse=None):
        super().__init__(tree)
        self.site, self.fuse = site, fuse

    async def archive(self, link, **more):
        return await self(table.ARCHIVE, link=link, wait=True, **more)

    async def of(self, answer, path="/page"):
        self.site.pages[path] = answer
        return await self.archive(SITE + path)

    async def task(self, task):
        return (await self(table.ARCHIVED, id=task["id"]))["task"]

    def file(self, task, name="page.md"):
        return self.tree.home.archive / task["folder"] / name

    def markdown(self, task):
        return self.file(task).read_text(encoding="utf-8")

    async def signals(self):
        return (await self.tree.learner.learn()).signals


@asynccontextmanager
async def archiving(folder, site=None, hosts=None, *, settings="", scheduled=True):
    site = site or library_site()
    # Another seed for each start, or it would make up the same ids again.
    world = virtual_world(dict.fromkeys(HOSTS, site) | (hosts or {}), seed=trio.current_time())
    world = evolve(world, blocking=(fuse := Fuse()))
    async with product(folder, settings=LOCAL + settings, scheduled=scheduled, world=world) as app:
        fuse.supervisor = app.tree.supervisor
        yield Archiving(app.tree, site, fuse)
    await trio.sleep(1)
