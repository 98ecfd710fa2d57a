"""Invented people, who do things day by day."""

import random

import trio

from actors.contracts.world import DAY_S
from gateway.operations import table
from tests.in_process import event, product
from tests.samples import TOPICS
from tests.standins.bilibili import video
from tests.standins.critic import IN_PROCESS

LOCAL = 'embedding.provider = "off"\npool.target = 60\n'
WORDS = TOPICS | {
    "吉他": "和弦 扫弦 指弹 调音 音阶 弹唱 拨片 琴弦 节拍 乐谱 泛音 推弦",
    "汽车": "轮胎 引擎 试驾 油耗 底盘 刹车",
}


def running(folder, model=None, settings="", **options):
    """With nothing in `settings` on a second run, the first run's stand."""
    written = "" if (folder / "config.toml").exists() else settings + LOCAL + (IN_PROCESS if model else "")
    return product(folder, {"model.example": model}, settings=written, **{"scheduled": True} | options)


class Person:
    def __init__(self, app, seed=0):
        self.app, self._chance, self._made = app, random.Random(seed), 1000 * seed

    def find(self, topic, count, word=""):
        """Videos that nobody has met."""
        found = []
        for _ in range(count):
            self._made += 1
            title = " ".join((word, *self._chance.sample(WORDS[topic].split(), 2), str(self._made))).strip()
            found.append(video(self._made, title, topic, f"作者{topic}{self._made % 5}"))
        return found

    async def did(self, kind, videos, days_ago=0, **details):
        """A source has described each video, as it would in time."""
        world = self.app.tree.around.world
        at_ms = (world.now() - days_ago * DAY_S) * 1000
        receipts = await self.app.report(
            [{**event(kind, one), "timestamp": at_ms, **details} for one in videos]
        )
        await self.app.describe(videos)
        return [receipt["event_id"] for receipt in receipts["receipts"]]

    async def watch(self, days_ago=0, **counts):
        return await self.did(
            "view", [one for topic, n in counts.items() for one in self.find(topic, n)], days_ago
        )

    async def live(self, days, **counts):
        for _ in range(days):
            await self.watch(**counts)
            await trio.sleep(DAY_S)

    async def profile(self, language="en"):
        await self.app(table.REFLECT)
        return await self.app(table.PROFILE, language, limit=20)


def weights(tree):
    return {domain["field"]: domain["weight"] for domain in tree}


def specifics(tree):
    return {
        (domain["field"], leaf["name"]): leaf["weight"] for domain in tree for leaf in domain["specifics"]
    }


def said(summary, target):
    return [
        one["text"] for topic in summary["topics"] if topic["target"] == target for one in topic["statements"]
    ]


def change(summary, words):
    return next(one for one in summary["recent_cognition_updates"] if words in one["summary"])
