"""Small invented content with clear tastes."""

import random

from storage.records import Candidate, Entry, Event, EventKind, Identity, Item
from tests.standins.bilibili import video
from tests.standins.network import EPOCH_S

TOPICS = {
    "美食": "红烧肉 饺子 火锅 面条 炒饭 炖汤 烤鱼 包子 豆腐 凉菜 排骨 蛋糕",
    "天文": "黑洞 土星 银河 彗星 月球 火星 星云 望远镜 恒星 日食 轨道 陨石",
    "篮球": "扣篮 三分 后卫 中锋 绝杀 季后赛 盖帽 运球 助攻 篮板 罚球 快攻",
    "园艺": "月季 多肉 修剪 播种 阳台 堆肥 绣球 浇水 扦插 盆栽 菜苗 花苞",
}


def videos(per_topic, first=1):
    made, chance = [], random.Random(first)
    for number in range(per_topic):
        for topic, words in TOPICS.items():
            title = " ".join(chance.sample(words.split(), 3))
            made.append(
                video(first + len(made), f"{title} {first + len(made)}", topic, f"作者{topic}{number % 7}")
            )
    return made


def about(topic, some):
    return [one for one in some if one["category"] == topic]


def item(number, title="", **details):
    return Item(
        Identity("web", f"n{number}", f"https://example.org/{number}"), title or f"title {number}", **details
    )


def candidate(number, title="", source="catalog", **details):
    return Candidate(item(number, title, **details), source)


def entry(position, kind=EventKind.VIEW, subject=None, *, at_s=None, origin="test", **fields):
    at_s = EPOCH_S + position if at_s is None else at_s
    return Entry(position, at_s, Event(f"e{position}", kind, origin, at_s, subject, **fields))
