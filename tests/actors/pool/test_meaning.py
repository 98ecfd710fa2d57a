"""What the embedder adds to the feed, against a stand-in that knows a few words in both languages."""

import random

import trio

from actors.contracts.world import DAY_S
from gateway.operations import table
from tests.in_process import product
from tests.samples import TOPICS, about, videos
from tests.standins.bilibili import video
from tests.standins.embeddings import StandInEmbeddings, english_words

REMOTE = """
pool.target = 40
pool.adventure = 0
[embedding]
provider = "openai"
base_url = "https://vectors.example/v1"
model = "m"
"""
CHINESE = videos(40)


def english(per_topic):
    chance = random.Random(1)
    titles = [(" ".join(chance.sample(english_words(t), 3)), t) for _ in range(per_topic) for t in TOPICS]
    # Neither the category nor the creator gives the topic away.
    return {
        topic: [
            video(7000 + n, title, "Video", f"maker {n}") for n, (title, t) in enumerate(titles) if t == topic
        ]
        for topic in TOPICS
    }


ENGLISH = english(40)
ALL_ENGLISH = sorted((one for some in ENGLISH.values() for one in some), key=lambda one: one["id"])


def among(cards, some):
    return sum(card["bvid"] in {one["id"] for one in some} for card in cards)


def running(folder, server, **options):
    return product(folder, {"vectors.example": server}, settings=REMOTE, **options)


async def test_a_chinese_history_finds_english_videos_and_says_how(tmp_path, autojump_clock):
    history = about("天文", CHINESE)[:10]
    async with running(tmp_path, StandInEmbeddings()) as app:
        await app.did("favorite", history)
        await app.stock(ALL_ENGLISH)
        cards = await app.cards(10)
        assert (await app(table.HEALTH))["embedding_ready"]
    assert among(cards, ENGLISH["天文"]) == 10
    for card in cards:
        assert card["evidence"]["subject"] in {past["title"] for past in history}
        assert card["evidence"]["subject"] in card["expression"] and "another language" in card["expression"]


async def test_an_english_interest_finds_chinese_videos(tmp_path, autojump_clock):
    async with running(tmp_path, StandInEmbeddings()) as app:
        await app(table.ADD_INTERESTS, interests=["gardening"])
        await app.stock(CHINESE)
        assert among(await app.cards(10), about("园艺", CHINESE)) == 10


async def test_cards_come_while_the_embedder_is_down_and_improve_once_it_is_back(tmp_path, autojump_clock):
    server = StandInEmbeddings()
    server.misbehave("503", times=1000)
    async with running(tmp_path, server, scheduled=True) as app:
        await app.did("favorite", about("篮球", CHINESE)[:10])
        await app.stock(ALL_ENGLISH)
        await trio.sleep(5)
        assert len((await app(table.CURRENT_PAGE, limit=2))["items"]) == 2
        assert "matched by their words" in (await app(table.STATUS))["embedding"]
        assert not next(c for c in (await app(table.CHECK))["checks"] if c["name"] == "embedding")["ok"]
        server.recover()
        await trio.sleep(300)
        assert among((await app(table.CURRENT_PAGE))["items"], ENGLISH["篮球"]) == 10
        await trio.sleep(3600)
        asked = len(server.requests)
        await trio.sleep(2 * DAY_S)
    assert len(server.requests) == asked
    assert len(server.embedded) == len(set(server.embedded))


async def test_a_dislike_reaches_what_means_the_same_in_other_words(tmp_path, autojump_clock):
    async def shown_after_a_dislike(folder, provider):
        folder.mkdir()
        settings = REMOTE.replace("40", "200").replace('"openai"', f'"{provider}"')
        hosts = {"vectors.example": StandInEmbeddings()}
        async with product(folder, hosts, settings=settings, scheduled=True) as app:
            await app.stock([*about("篮球", CHINESE)[:1]])
            [card] = await app.cards(1)
            await app.answer(card, "dislike")
            await app.stock(ENGLISH["篮球"] + ENGLISH["园艺"], "english.jsonl")
            await trio.sleep(60)
            return among(await app.cards(20), ENGLISH["篮球"])

    assert await shown_after_a_dislike(tmp_path / "on", "openai") == 0
    assert await shown_after_a_dislike(tmp_path / "off", "off") >= 5


async def test_a_translated_repost_folds_into_its_original_and_seeing_one_counts_for_both(
    tmp_path, autojump_clock
):
    def clip(number, title, seconds):
        return {**video(number, title, "Video", f"maker {number}"), "duration": seconds}

    offered = [
        clip(1, "用望远镜看土星和月球", 300),
        clip(2, "Saturn and the moon by telescope", 301),
        clip(3, "Saturn and the moon in a telescope", 900),
        clip(4, "阳台上的月季修剪", 420),
    ]
    async with running(tmp_path, StandInEmbeddings(), scheduled=True) as app:
        await app.stock(offered)
        await trio.sleep(60)
        cards = await app.cards(10)
        assert (among(cards, offered[:2]), len(cards)) == (1, 3)
        await app.stock([clip(5, "Pruning a rose on the balcony", 420)], "later.jsonl")
        await trio.sleep(60)
        assert await app.cards(10) == []
        assert await app.rows("SELECT count(*) FROM pool") == [(0,)]
