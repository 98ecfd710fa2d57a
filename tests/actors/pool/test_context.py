import math
import random
from datetime import datetime, timedelta

import pytest
import trio

from actors.journal.signals import fold
from actors.pool.moment import Moment, Traits, seconds_for
from actors.pool.rhythm import Pattern, When, patterns_in
from gateway.operations import table
from storage.local_time import local_day
from storage.records import Identity, Item
from tests.in_process import event, product
from tests.samples import TOPICS, about, entry, item, videos
from tests.standins.network import EPOCH_S

VIDEOS = videos(90)
FAMILIAR = "pool.adventure = 0"
TODAY = datetime.fromisoformat(local_day(EPOCH_S))


def at_s(days, hour):
    return (TODAY + timedelta(days=days, hours=hour)).timestamp()


def text(kind, words):
    return Item(Identity("web", "1", "https://example.org/", kind), "title", words)


def test_a_text_takes_its_estimated_reading_time_and_a_video_of_unknown_length_has_none():
    assert seconds_for(text("comment", "好")) == 60
    assert seconds_for(text("post", "字" * 900)) == 180
    assert seconds_for(text("comment", "a " * 440)) == pytest.approx(120)
    assert seconds_for(text("article", "Only a summary.")) == 300
    assert seconds_for(text("article", "字" * 5000)) == 900
    assert math.isnan(seconds_for(text("video", "A description.")))


@pytest.mark.parametrize(
    ("tag", "seconds", "is_light"),
    [
        ("搞笑", 600, True),
        ("美食", None, True),
        ("美食", 3600, False),
        ("物理", 600, False),
        ("物理", 100, True),
        ("新闻", 100, False),
        ("zzz", None, False),
    ],
)
def test_light_goes_by_field_and_length(tag, seconds, is_light):
    assert Moment(light=True).allows(Traits.of([item(1, tags=(tag,), duration_s=seconds)]))[0] == is_light


async def test_minutes_are_a_hard_limit_and_light_leaves_out_what_takes_effort(tmp_path, autojump_clock):
    lengths = [{**one, "duration": (None, 540, 600, 601)[n // 4 % 4]} for n, one in enumerate(VIDEOS[:160])]
    async with product(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "美食"])
        await app.stock(lengths)
        light = await app.cards(10, light=True)
        short = (await app(table.APPEND, limit=100, minutes=10))["items"]
        assert await app.cards(10, minutes=10) == []
        rest = await app.cards(100)
    assert len(light) == 10
    assert "天文" not in {card["topic_label"] for card in light}
    assert all("something light" in card["why"][-1] for card in light)
    assert {card["duration"] for card in short} == {540, 600}
    assert {card["why"][-1] for card in short} == {"It fits in your 10 min."}
    assert {card["duration"] for card in rest} == {0, 601}


def history(topic_at, days=28, seed=0):
    chance = random.Random(seed)
    times = [
        (day, hour) for day in range(-days, 0) for hour in (9, 14, 20) for _ in range(chance.randrange(4))
    ]
    return fold(
        entry(n, subject=item(n, tags=(topic_at(chance, at_s(*time)),)), at_s=at_s(*time))
        for n, time in enumerate(times)
    )


def test_habits_are_found_where_there_are_some_and_seldom_in_noise():
    def sport_at_weekends(chance, at_s):
        return (
            "篮球" if datetime.fromisoformat(local_day(at_s)).weekday() >= 5 else chance.choice(list(TOPICS))
        )

    assert Pattern(When.WEEKEND, "sport") in patterns_in(history(sport_at_weekends))
    noise = [history(lambda chance, _: chance.choice(list(TOPICS)), seed=seed) for seed in range(50)]
    assert not any(map(patterns_in, noise))


def test_one_binge_is_no_habit():
    binge = [entry(900 + n, subject=item(900 + n, tags=("篮球",)), at_s=at_s(-1, 2) + n) for n in range(200)]
    assert patterns_in([*history(lambda *_: "美食"), *fold(binge)]) == []


async def test_the_time_of_day_leans_the_feed_only_for_someone_with_a_habit(tmp_path, autojump_clock):
    async def batch(name, day, hour, *, has_habit):
        food, stars = about("美食", VIDEOS)[:14], about("天文", VIDEOS)[:14]
        (folder := tmp_path / name).mkdir()
        async with product(folder, settings=FAMILIAR) as app:
            await app.report(
                [
                    event("view", one) | {"timestamp": int(1000 * at_s(-1 - n, hours[has_habit or n % 2]))}
                    for some, hours in ((food, (9, 20)), (stars, (20, 9)))
                    for n, one in enumerate(some)
                ]
            )
            await app.describe(food + stars)
            await trio.sleep(at_s(day, hour) - app.tree.around.world.now())
            await app.stock(VIDEOS)
            cards = await app.cards(20)
        told = {line for card in cards for line in card["why"] if "than at other times" in line}
        return sum(card["topic_label"] == "美食" for card in cards), told

    morning, told_then = await batch("a", 1, 9, has_habit=True)
    evening, told = await batch("b", 1, 20, has_habit=True)
    assert 4 <= morning < evening <= 16
    assert told == {"You go for food more in the evening than at other times."}
    assert told_then == {"You go for science more in the morning than at other times."}
    without = await batch("c", 2, 9, has_habit=False)
    assert without == await batch("d", 2, 20, has_habit=False) == (without[0], set())
