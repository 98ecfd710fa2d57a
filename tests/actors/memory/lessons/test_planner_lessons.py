"""The planner is told how its searches fared, and what the user made of them."""

import trio

from actors.contracts.world import DAY_S
from gateway.operations import table
from tests.actors.discovery.test_strategies import on
from tests.actors.memory.lessons.learning import offered, texts
from tests.standins.critic import Critic
from tests.standins.platform import StandInPlatform, source_for


async def test_dislikes_likes_and_flaws_reach_the_next_plan(tmp_path, autojump_clock):
    written = [(1, "韦伯 深场"), (1, "土星 光环"), (1, "how black holes form")]
    (model := Critic(lambda title: 8)).plan = lambda platform, interests: written
    async with on(
        tmp_path, StandInPlatform(), source_for("site", "search", language="zh"), model=model
    ) as app:
        await app(table.DISCOVER)
        for _ in range(4):
            await app.cards(20)
        for words, verdict in (("韦伯 深场", "dislike"), ("土星 光环", "like")):
            found = f"SELECT r.id FROM recommendations r JOIN queries q ON q.id = query WHERE q.subject = '{words}'"
            for (number,) in (await app.rows(found))[:2]:
                await app.answer({"id": number}, verdict)
        await app(table.TEACH, text="Prefer lectures.", about="planner")
        await app(table.TEACH, text="Keep them short.", about="save")
        await trio.sleep(DAY_S)
        await app(table.DISCOVER)

        first, second = model.calls_for("discovery")
        assert not offered(first.prompt)
        label = app.tree.around.platforms.label("site").en
        given = offered(second.prompt)
        assert given[:2] == [
            "(planner) Prefer lectures.",
            f"Searching {label} for “韦伯 深场” brought 2 cards that were disliked.",
        ]
        assert set(given[2:]) == {
            f"Searching {label} for “土星 光环” brought 2 cards that were opened or liked.",
            f"Queries for {label} were thrown out because they were in the wrong language.",
        }
        period = (await app(table.RUNS_REPORT))["period"]
        assert (period["plans"], period["plan_lesson_hits"]) == (2, 4)
        assert period["plan_lesson_characters"] == len(second.prompt[second.prompt.index("Lessons from") :])

        await app(table.FORGET, matching="韦伯")
        assert await texts(app, retired=True) == ["Keep them short.", "Prefer lectures."]
