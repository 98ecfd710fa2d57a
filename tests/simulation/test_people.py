"""Whether the profile finds and follows a person, over weeks of virtual time on the real tree."""

from collections import Counter

import pytest
import trio

from actors.contracts.world import DAY_S
from gateway.operations import table
from tests.actors.soul.people import Person, running, specifics, weights

FIELDS = {"美食": "food", "天文": "science", "篮球": "sport", "园艺": "home", "吉他": "music"}


@pytest.mark.parametrize("seed", [1, 2])
async def test_all_five_interests_are_found_however_unequal(tmp_path, autojump_clock, seed):
    async with running(tmp_path) as app:
        person = Person(app, seed)
        for days_ago in range(28, 0, -1):
            await person.watch(
                days_ago, 美食=8, 天文=3, 篮球=1, 园艺=days_ago % 3 == 0, 吉他=days_ago % 7 == 0
            )
        await person.did("view", person.find("汽车", 3), watch_seconds=2)
        summary = await person.profile()
        searched = {interest["name"] for interest in (await app(table.INTERESTS))["items"]}
    assert list(weights(summary["likes"])) == list(FIELDS.values())
    assert searched >= FIELDS.keys() and "汽车" not in searched


async def test_a_change_of_taste_is_followed_within_a_week_and_a_quiet_interest_stays(
    tmp_path, autojump_clock
):
    async with running(tmp_path, settings="pool.adventure = 0\n") as app:
        person = Person(app)
        for days_ago in range(120, 0, -1):
            await person.watch(days_ago, 美食=8, 园艺=days_ago % 7 == 0)
        await app.stock([one for topic in FIELDS for one in person.find(topic, 120)])
        before = Counter(card["topic_label"] for card in await app.cards(10))
        await person.live(7, 天文=8)
        summary = await app(table.PROFILE)
        after = Counter(card["topic_label"] for card in await app.cards(10))
    assert (before.most_common(1)[0][0], after.most_common(1)[0][0]) == ("美食", "天文")
    assert summary["likes"][0]["field"] == "science"
    assert specifics(summary["likes"])["home", "园艺"] >= 0.15
    notes = {note["observation"] for note in summary["recent_awareness"]}
    assert {"More science this past week.", "Less food this past week."} <= notes


async def test_ten_updates_a_day_and_one_give_the_same_decay(tmp_path, autojump_clock):
    async def weights_over_time(folder, updates):
        folder.mkdir()
        async with running(folder) as app:
            person, seen = Person(app), []
            await person.watch(3, 美食=10, 园艺=4)
            await person.watch(天文=6)
            for _ in range(8):
                for _ in range(updates):
                    await trio.sleep(DAY_S / updates)
                    await app.tree.journal.enrich([])
                    await app.tree.profiler.current()
                seen.append(weights((await app(table.PROFILE))["likes"]))
            return seen

    once, often = await weights_over_time(tmp_path / "a", 1), await weights_over_time(tmp_path / "b", 10)
    assert once == often
    assert once[-1]["science"] < once[0]["science"]
