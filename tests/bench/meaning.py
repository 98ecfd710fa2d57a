"""What meaning adds to words, on real titles. Thresholds are chosen on the even-indexed topics only."""

import gzip
import json
import random
import re
import statistics
from collections import defaultdict
from pathlib import Path

import numpy as np
import platformdirs
import trio
from attrs import evolve

from actors.contracts.world import HOUR_S, real_world
from actors.taste.background import Background
from actors.taste.meaning import aversion, bridges, echoes, wording_of
from actors.taste.ranker import fit
from storage.records import EventKind, Identity, Item
from supervision.latest import wait_until
from tests.actors.taste.embedders import embedder
from tests.samples import entry
from tests.standins.network import EPOCH_S

CATALOGUES = Path(__file__).parents[3] / "shared" / "catalog"
# Invented and model-labelled: an English title, its translation and a rewording, on each line.
RETITLED = Path(__file__).with_name("retitled.tsv")
VECTORS = platformdirs.user_cache_path("openbiliclaw-bench")
# Each topic's Bilibili categories, and its YouTube category.
TOPICS = {
    "music": ("翻唱 音乐现场 音乐综合 MV 演奏 原创音乐 乐评盘点", "Music"),
    "sports": ("篮球 足球 竞技体育 运动综合", "Sports"),
    "animals": ("喵星人 汪星人 野生动物 动物综合 小宠异宠 动物二创", "Pets & Animals"),
    "cars": ("汽车生活 新能源车 改装玩车 赛车 购车攻略 摩托车", "Autos & Vehicles"),
    "technology": ("数码 科学科普 科工机械 计算机技术 极客DIY 软件应用", "Science & Technology"),
    "food and style": ("美食制作 美妆护肤 穿搭 时尚潮流", "Howto & Style"),
    "games": ("单机游戏 网络游戏 手机游戏 电子竞技", "Gaming"),
    "film": ("影视杂谈 影视剪辑 预告·资讯 动漫杂谈", "Film & Animation"),
    "education": ("人文历史 校园学习 社科·法律·心理", "Education"),
    "comedy": ("搞笑 小剧场", "Comedy"),
}
_INTERESTS = "音乐 体育比赛 宠物 汽车 科技数码 烹饪和美妆 电子游戏 电影 历史 搞笑"
TYPED = {
    topic: Item(Identity("web", topic, ""), interest)
    for topic, interest in zip(TOPICS, _INTERESTS.split(), strict=True)
}
HALVES = {"tuned_half": list(TOPICS)[::2], "held_out_half": list(TOPICS)[1::2]}
PER_TOPIC = 120
UNPAIRED = 300
HISTORIES = 5
LIKES = 20
DISLIKES = 3
TOP = 20
# The category whose titles are most alike.
CROWDED = "数码", 1500


def catalogue(platform, in_script):
    with gzip.open(CATALOGUES / f"{platform}.jsonl.gz", "rt", encoding="utf-8") as lines:
        videos = list({v["title"]: v for v in map(json.loads, lines) if in_script(v["title"])}.values())
    random.Random(0).shuffle(videos)
    return videos


def item_of(video, platform):
    """Without its category, which is the label."""
    identity = Identity(platform, video["id"], "")
    return Item(identity, video["title"], author=video["author"], duration_s=video["duration"])


def sample(videos, platform):
    """Items and their topics. Those of unpaired categories have None."""
    topic_of = {name: topic for topic, (zh, en) in TOPICS.items() for name in (*zh.split(), en)}
    return [
        (item_of(video, platform), topic)
        for topic in (*TOPICS, None)
        for video in [v for v in videos if topic_of.get(v["category"]) == topic][
            : PER_TOPIC if topic else UNPAIRED
        ]
    ]


async def embed(texts):
    """Through the real embedder, whose database is kept for the next run."""
    VECTORS.mkdir(parents=True, exist_ok=True)
    async with embedder(VECTORS, real_world()) as running:
        await running.vectors(texts[:1])
        await wait_until(lambda: running.state.ready or running.state.failing, running.embedder.state)
        meanings = await running.vectors(texts, HOUR_S)
        assert running.state.ready, running.state.detail.en
        return meanings


def drawn(labelled, topic, count, seed):
    return random.Random(f"{topic} {seed}").sample([item for item, own in labelled if own == topic], count)


def by_words(likes, candidates, background):
    history = [entry(number, EventKind.LIKE, item) for number, item in enumerate(likes, 1)]
    return fit(history, background, len(history), EPOCH_S + len(history)).score(candidates)


def top_share(scores, fitting, seed):
    """Ties are broken at random."""
    shuffled = np.random.default_rng(seed).permutation(len(scores))
    return fitting[shuffled[np.argsort(-scores[shuffled], kind="stable")[:TOP]]].mean()


def crossing(own, foreign, rows, topics):
    """Likes of one topic in one language, and candidates of every topic in the other."""
    candidates = [item for item, _ in foreign]
    vectors, background = rows(candidates), Background.of(candidates)
    shares, named_fit, meaning_by_topic = defaultdict(list), [], defaultdict(list)
    for topic in topics:
        fitting = np.array([label == topic for _, label in foreign])
        for seed in range(HISTORIES):
            likes = drawn(own, topic, LIKES, seed)
            strength, anchor = bridges(vectors, rows(likes))
            meaning_by_topic[topic].append(top_share(strength, fitting, seed))
            shares["top_by_meaning"].append(meaning_by_topic[topic][-1])
            shares["top_by_words"].append(top_share(by_words(likes, candidates, background), fitting, seed))
            shares["top_at_random"].append(fitting.mean())
            shares["named_of_topic"].append((anchor[fitting] >= 0).mean())
            shares["named_of_others"].append((anchor[~fitting] >= 0).mean())
            named_fit += fitting[anchor >= 0].tolist()
    return means(shares | {"named_that_fit": named_fit}) | {"top_by_topic": means(meaning_by_topic)}


def naming(anchor_topics, foreign, anchor):
    """How many candidates have an anchor named, and how often that anchor is of their own topic."""
    fits = [anchor_topics[n] == topic for (_, topic), n in zip(foreign, anchor, strict=True) if n >= 0]
    return {"named": len(fits)} | means({"named_that_fit": fits})


def long_history(own, foreign, rows, topics):
    """Every title of these topics is liked, so accidents have the most chances."""
    likes, labels = zip(*((item, topic) for item, topic in own if topic in topics), strict=True)
    return naming(labels, foreign, bridges(rows([item for item, _ in foreign]), rows(likes))[1])


def typing(foreign, rows, topics):
    interests = rows([TYPED[topic] for topic in topics])
    return naming(
        topics, foreign, bridges(rows([item for item, _ in foreign]), interests, range(len(topics)))[1]
    )


def disliking(own, foreign, rows, topics):
    """The share that is penalised by a half or more, after dislikes of one topic and likes of another."""
    vectors, shares = rows([item for item, _ in foreign]), defaultdict(list)
    for disliked, liked in zip(topics, [*topics[1:], topics[0]], strict=True):
        for seed in range(HISTORIES):
            dislikes, likes = drawn(own, disliked, DISLIKES, seed), drawn(own, liked, LIKES, seed)
            penalties = aversion(vectors, rows(dislikes), rows(likes))
            for (item, topic), penalty in zip(foreign, penalties, strict=True):
                if item not in dislikes:
                    kind = {disliked: "disliked_topic", liked: "liked_topic"}.get(topic, "other_topics")
                    shares[kind].append(penalty >= 0.5)
    return means(shares)


def retitled():
    lines = [line.split("\t") for line in RETITLED.read_text(encoding="utf-8").splitlines()]
    return [
        [Item(Identity("web", title, ""), title, author=title, duration_s=600) for title in line]
        for line in lines
    ]


def folding(pairs, rows):
    def folded(pair):
        return echoes(pair, rows(pair))[1] == 0

    untimed = [[evolve(item, duration_s=None) for item in pair] for pair in pairs]
    return means({"same_length": list(map(folded, pairs)), "no_length": list(map(folded, untimed))})


def folded_titles(items, rows):
    originals = echoes(items, rows(items))
    return [f"{item.title} = {items[n].title}" for item, n in zip(items, originals, strict=True) if n >= 0]


def means(samples):
    return {name: round(statistics.fmean(values), 3) for name, values in samples.items()}


def measure():
    bilibili = catalogue("bilibili", re.compile("[一-鿿].*[一-鿿]").search)
    zh, en = sample(bilibili, "bilibili"), sample(catalogue("youtube", str.isascii), "youtube")
    crowded = [item_of(video, "bilibili") for video in bilibili if video["category"] == CROWDED[0]][
        : CROWDED[1]
    ]
    sampled, invented = [item for item, _ in zh + en], retitled()
    meanings = trio.run(
        embed, [wording_of(item) for items in (sampled, crowded, TYPED.values(), *invented) for item in items]
    )

    def rows(items):
        return meanings.of([wording_of(item) for item in items])

    return {
        half: {
            "zh_finds_en": crossing(zh, en, rows, topics),
            "en_finds_zh": crossing(en, zh, rows, topics),
            "long_zh_history": long_history(zh, en, rows, topics),
            "typed_zh_interests": typing(en, rows, topics),
            "zh_dislikes_on_zh": disliking(zh, zh, rows, topics),
            "zh_dislikes_on_en": disliking(zh, en, rows, topics),
        }
        for half, topics in HALVES.items()
    } | {
        "titles": {"zh": len(zh), "en": len(en), "unreadable": int((~rows(sampled).any(axis=1)).sum())},
        "translations_folded": folding([[title, translated] for title, translated, _ in invented], rows),
        "rewordings_folded": folding([[title, reworded] for title, _, reworded in invented], rows),
        "folded_in_sample": folded_titles(sampled, rows),
        "folded_in_crowded_category": folded_titles(crowded, rows),
    }
