from collections import Counter

import trio

from actors.contracts.news import ProbeRaised
from actors.contracts.world import DAY_S
from gateway.operations import table
from tests.actors.soul.people import Person, change, running, specifics
from tests.standins.bilibili import video
from tests.standins.llm import StandInModel


async def probed(app):
    person = Person(app)
    await person.watch(美食=12, 天文=6)
    return person, (await person.profile("zh"))["speculative_interests"]


def about(name, count, first=5000):
    return [video(first + n, f"{name} 第{n}讲", "杂谈", f"讲者{n}") for n in range(count)]


async def test_five_near_and_three_challenging_with_one_pushed_a_round_and_no_repeats(
    tmp_path, autojump_clock
):
    async with running(tmp_path) as app:
        with app.tree.around.news.listen(10_000) as heard:
            person, first = await probed(app)
            assert Counter(probe["probe_mode"] for probe in first) == {"near": 5, "challenge": 3}
            assert len((await app(table.PROBES))["items"]) == 6
            for _ in range(20):
                await person.live(1, 美食=2)
                live = (await app(table.PROFILE))["speculative_interests"]
                assert len({probe["category"] for probe in live}) == len(live) <= 8
            pushed = [heard.receive_nowait() for _ in range(heard.statistics().current_buffer_used)]
        raised = await app.rows(
            "SELECT subject FROM claims WHERE kind = 'probe' AND claim NOT LIKE '%\"state\"%'"
        )
    assert len(raised) == len(set(raised)) > 16
    assert 2 < sum(isinstance(news, ProbeRaised) for news in pushed) <= 21


async def test_a_confirmed_guess_is_a_like_that_gets_at_most_a_quarter_of_the_feed_for_a_week(
    tmp_path, autojump_clock
):
    async with running(tmp_path, settings="pool.adventure = 0\n") as app:
        person, probes = await probed(app)
        name = probes[-1]["domain"]
        await app.stock(person.find("美食", 200) + about(name, 200))
        answer = await app(table.ANSWER_PROBE, domain=name, response="confirm")
        assert answer["action"] == "confirmed" and name in {
            name for _, name in specifics((await person.profile())["likes"])
        }
        assert not (await app(table.ANSWER_PROBE, domain=name, response="reject"))["ok"]

        async def of_twenty():
            cards = []
            for _ in range(5):
                await trio.sleep(60)
                cards += await app.cards(4)
            return sum(name in card["title"] for card in cards)

        assert 0 < await of_twenty() <= 5
        await trio.sleep(8 * DAY_S)
        assert await of_twenty() > 5


async def test_a_guess_is_put_off_for_a_week_then_two_and_then_dropped(tmp_path, autojump_clock):
    async with running(tmp_path) as app:
        _, [probe, *_] = await probed(app)

        async def is_waiting_after(days):
            await trio.sleep(days * DAY_S)
            return probe["domain"] in [one["domain"] for one in (await app(table.PROBES, "zh"))["items"]]

        for count, days in ((1, 7), (2, 14)):
            answer = await app(table.ANSWER_PROBE, domain=probe["domain"], response="defer")
            assert (answer["action"], answer["defer_count"]) == ("deferred", count)
            assert (await is_waiting_after(days - 1), await is_waiting_after(2)) == (False, True)
        assert (await app(table.ANSWER_PROBE, domain=probe["domain"], response="defer"))[
            "action"
        ] == "defer_exhausted"
        assert not await is_waiting_after(30)


async def test_behaviour_promotes_one_guess_and_retires_another(tmp_path, autojump_clock):
    async with running(tmp_path) as app:
        person, [liked, disliked, *_] = await probed(app)
        await trio.sleep(60)
        await person.did("like", about(liked["domain"], 3))
        await person.did("dislike", about(disliked["domain"], 2, 6000))
        summary = await person.profile("zh")
    assert not {liked["domain"], disliked["domain"]} & {
        one["domain"] for one in summary["speculative_interests"]
    }
    assert change(summary, f"印证了这个猜测：{liked['domain']}")
    assert liked["domain"] in {name for _, name in specifics(summary["likes"])}


async def test_repeated_dislikes_raise_an_avoidance_and_confirming_it_filters(tmp_path, autojump_clock):
    async with running(tmp_path, settings="pool.adventure = 5\n") as app:
        person = Person(app)
        await person.watch(美食=12)
        await person.did("dislike", person.find("篮球", 3))
        await app.stock(person.find("篮球", 10) + person.find("美食", 10))
        assert [probe["domain"] for probe in (await person.profile())["speculative_avoidances"]] == ["篮球"]
        await app(table.ANSWER_AVOIDANCE, domain="篮球", response="confirm")
        assert {card["topic_label"] for card in await app.cards(50)} == {"美食"}


async def test_talking_about_a_guess_is_answered_by_the_model_or_honestly_without(tmp_path, autojump_clock):
    async def reply(folder, model):
        folder.mkdir()
        async with running(folder, model, scheduled=False) as app:
            _, [probe, *_] = await probed(app)
            answer = await app(
                table.ANSWER_PROBE, domain=probe["domain"], response="chat", message="为什么？"
            )
            assert await app.rows("SELECT count(*) FROM events WHERE kind = 'dialogue'") == [(1,)]
            return answer["reply"]

    model = StandInModel(lambda call: "Because you cook. Do you bake?")
    assert await reply(tmp_path / "a", model) == "Because you cook. Do you bake?"
    assert "Without a language model" in await reply(tmp_path / "b", None)
