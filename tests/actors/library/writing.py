"""A product with a Bilibili account that can be written to."""

from contextlib import asynccontextmanager

from gateway.operations import table
from tests.in_process import product
from tests.samples import videos
from tests.standins.bilibili_writes import WritableBilibili, writable_hosts
from tests.standins.network import virtual_world

VIDEOS = videos(3)
VIDEO = VIDEOS[0]["id"]


def world_with_account(seed=0):
    site = WritableBilibili(VIDEOS, now=lambda: world.now())
    world = virtual_world(writable_hosts(site), seed)
    return site, world


async def allow(app, *actions, allowed=True):
    for action in actions:
        await app(table.PERMIT, outlet="bilibili", action=action, allowed=allowed)


@asynccontextmanager
async def logged_in(folder, *actions):
    site, world = world_with_account()
    async with product(folder, world=world) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await allow(app, *actions)
        yield app, site
