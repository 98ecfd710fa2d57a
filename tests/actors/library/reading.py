"""A product with videos that can be read in depth."""

from contextlib import asynccontextmanager

from gateway.operations import table
from tests.in_process import product
from tests.standins.bilibili import video
from tests.standins.bilibili_videos import DeepBilibili, spoken, video_hosts
from tests.standins.critic import IN_PROCESS
from tests.standins.network import virtual_world

VIDEOS = [video(1, "手冲咖啡的水温实验", "美食", "豆子"), video(2, "给老爷车换轮胎", "汽车", "扳手")]
VIDEO, OTHER = (one["id"] for one in VIDEOS)
URL = f"https://www.bilibili.com/video/{VIDEO}"
SAID = [f"第{n}句说的是研磨和萃取" for n in range(200)]


def stocked(site):
    site.tracks[1] = {"ai-zh": spoken(["机器听写"]), "zh-Hans": spoken(SAID), "en-US": spoken(["Hello"])}
    site.chapters = [{"from": 0, "to": 300, "content": "准备"}, {"from": 300, "to": 600, "content": "品尝"}]
    site.comments[VIDEO] = [f"评论{n}" for n in range(45)]
    site.threads[101] = [f"回复{n}" for n in range(25)]
    return site


def site_and_world(model=None, seed=0):
    site = stocked(DeepBilibili(VIDEOS, now=lambda: world.now()))
    world = virtual_world(video_hosts(site) | {"model.example": model}, seed)
    return site, world


@asynccontextmanager
async def reader(folder, model=None, *, login=True, window=32000, vision=False, scheduled=False):
    site, world = site_and_world(model)
    instance = IN_PROCESS.replace("32000", str(window)) + "vision = true\n" * vision
    settings = 'embedding.provider = "off"\n' + (instance if model else "")
    async with product(folder, world=world, settings=settings, scheduled=scheduled) as app:
        if login:
            await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        yield app, site
