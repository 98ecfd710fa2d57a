import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from actors.pool.exploration import exploring_slots
from gateway.operations import table
from tests.in_process import product
from tests.samples import about, videos
from tests.standins.bilibili import video

VIDEOS = videos(200)
HISTORY = about("美食", VIDEOS)[:20]
# Other topics that share a word with cooking.
NEARBY = [
    video(5000 + number, f"{topic}遇上{dish} 第{number}话", topic, f"{topic}作者{number}")
    for number, (topic, dish) in enumerate(
        (topic, dish) for topic in ("历史", "旅行", "手工") for dish in ("饺子", "火锅", "豆腐", "蛋糕")
    )
]


def exploring(cards):
    return [card for card in cards if card["exploring"]]


@given(st.integers(0, 10**6), st.lists(st.integers(1, 25), min_size=1), st.integers(0, 5))
def test_the_share_holds_however_the_cards_are_cut_into_batches(served, sizes, adventure):
    explored = 0
    for number, size in enumerate([*sizes, -sum(sizes) % 10]):
        explored += len(exploring_slots(served + sum(sizes[:number]), size, adventure))
    assert explored == adventure * -(-sum(sizes) // 10)


@pytest.mark.parametrize("level", [0, 1, 3, 5])
async def test_the_control_sets_how_many_cards_in_ten_leave_the_usual_topics(tmp_path, autojump_clock, level):
    async with product(tmp_path, settings="pool.target = 60", scheduled=True) as app:
        await app.did("favorite", HISTORY)
        await app.stock(VIDEOS + NEARBY)
        await app(table.SET_ADVENTURE, level=level)
        cards = []
        for _ in range(8):
            await trio.sleep(60)
            cards += await app.cards(10)
    assert len(exploring(cards)) == 8 * level
    assert [card["title"] for card in cards if card["exploring"] == (card["topic_label"] == "美食")] == []


async def test_a_small_step_names_its_thread_and_topics_take_turns(tmp_path, autojump_clock):
    async with product(tmp_path, settings="pool.target = 60") as app:
        await app.did("favorite", HISTORY)
        await app.stock(VIDEOS + NEARBY)
        steps = exploring(await app.cards(30))
    assert {card["topic_label"] for card in steps} == {"历史", "旅行", "手工"}
    for card in steps:
        assert card["evidence"]["subject"] in {past["title"] for past in HISTORY}
        assert card["evidence"]["subject"] in card["expression"]
        assert card["topic_label"] in card["expression"]
        assert "explores" in card["why"][0]


async def test_a_disliked_topic_is_not_explored_again(tmp_path, autojump_clock):
    async with product(tmp_path, settings="pool.target = 100\npool.adventure = 2") as app:
        await app.did("favorite", HISTORY)
        await app.stock(VIDEOS)
        disliked = exploring(await app.cards(10))[0]
        await app.answer(disliked, "dislike")
        await trio.sleep(10)
        later = exploring(await app.cards(20))
    assert len(later) == 4
    assert disliked["topic_label"] not in {card["topic_label"] for card in later}


async def test_with_no_history_nothing_is_called_exploring(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS)
        cards = await app.cards(20)
    assert (len(cards), exploring(cards)) == (20, [])
