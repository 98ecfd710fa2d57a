import pytest
import trio

from actors.contracts.world import DAY_S, HOUR_S
from actors.soul.sensitive import presumes
from gateway.operations import table
from tests.actors.soul.people import Person, change, running, said, specifics
from tests.standins.bilibili import video
from tests.standins.critic import Critic, rows_of, thought


def thinking(*thoughts):
    return Critic(think=lambda events: thoughts)


async def again(app):
    await app(table.REFLECT, again=True)
    return await app(table.PROFILE, limit=20)


async def test_the_model_writes_every_layer_and_only_what_cites_events_is_kept(tmp_path, autojump_clock):
    model = thinking(
        thought("portrait", "You cook to think.", [1]),
        thought("insight", "Cooking calms you.", [1, 2, 3, 4]),
        thought("insight", "You are a secret pilot.", [999]),
        thought("insight", "You own a yacht.", []),
        thought("stage", "Retired", [1, 2], sure=0),
        thought("note", "More evenings in the kitchen.", [2], "relaxed"),
        thought("trait", "patient", [1, 2]),
        thought("trait", "probably depressed", [1, 2]),
        thought("mbti", "infp", [1, 2, 3, 4, 5], sure=10),
        thought("far", "It would be a change of pace.", [1], "falconry"),
    )
    async with running(tmp_path, model) as app:
        await Person(app).watch(美食=12)
        await trio.sleep(60)
        summary = await app(table.PROFILE, limit=20)
    [insight], [note] = summary["active_insights"], summary["recent_awareness"]
    assert (summary["personality_portrait"], summary["core_traits"]) == ("You cook to think.", ["patient"])
    assert (insight["hypothesis"], len(insight["evidence"]), note["emotion_guess"]) == (
        "Cooking calms you.",
        4,
        "relaxed",
    )
    assert (summary["mbti"]["type"], summary["mbti"]["confidence"]) == ("INFP", 0.4)
    assert "falconry" in [probe["domain"] for probe in summary["speculative_interests"] if probe["challenge"]]
    assert summary["life_stage"] == ""
    assert "4 of your events" in change(summary, "Cooking calms")["reasoning"]


@pytest.mark.parametrize(
    ("claim", "own_words", "presumed"),
    [
        ("你可能有点抑郁", "", True),
        ("You seem to be a devout Christian", "", True),
        ("你大概是左派", "美食", True),
        ("Living with ADHD shapes what you watch", "tips for my adhd", False),
        ("You like the history of Niagara", "", False),
    ],
)
def test_sensitive_things_are_said_only_in_the_users_own_words(claim, own_words, presumed):
    assert presumes(claim, own_words) is presumed


async def test_saying_a_thing_fifty_times_adds_no_copy_and_no_confidence(tmp_path, autojump_clock):
    wordings = iter(["Cooking at home calms you down.", "Cooking at home really calms you down."] * 26)
    model = Critic(
        think=lambda events: [thought("insight", next(wordings), [1], sure=10), thought("trait", "calm", [1])]
    )
    async with running(tmp_path, model, scheduled=False) as app:
        await Person(app).watch(美食=12)
        for _ in range(50):
            summary = await again(app)
        assert await app.rows("SELECT count(*) FROM claims WHERE kind IN ('insight', 'facet')") == [(2,)]
    assert [one["confidence"] for one in summary["active_insights"]] == [0.33]
    assert "We thought: calm" in model.calls[-1].prompt
    assert not any("calm" in "|".join(fields) for fields in rows_of(model.calls[-1]).values())


@pytest.mark.parametrize(("gate", "applied"), [("off", True), ("shadow", True), ("enforcing", False)])
async def test_a_deep_change_on_one_days_evidence_waits_at_an_enforcing_gate(
    tmp_path, autojump_clock, gate, applied
):
    model = thinking(thought("trait", "calm", [1]))
    async with running(tmp_path, model, f'soul.gate = "{gate}"\n', scheduled=False) as app:
        await Person(app).watch(美食=12)
        await again(app)
        model.think = lambda events: [thought("stage", "A new parent", [1, 2, 3])]
        summary = await again(app)
        assert (bool(summary["life_stage"]), len(summary["proposals"])) == (applied, not applied)
        assert ("would have held" in change(summary, "new parent")["reasoning"]) == (gate == "shadow")
        if not applied:
            card = await app(table.OPEN_TOPIC, ref=summary["proposals"][0]["ref"])
            assert "A new parent" in card["subject_title"]
            await app(table.VERDICT, claim=summary["proposals"][0]["statements"][0]["claim"], agrees=True)
            summary = await again(app)
            assert (summary["life_stage"], summary["proposals"]) == ("A new parent", [])


async def test_sustained_evidence_passes_the_gate_and_supersedes_without_overwriting(
    tmp_path, autojump_clock
):
    model = thinking(thought("stage", "A student", [1]))
    async with running(tmp_path, model, scheduled=False) as app:
        person = Person(app)
        for days_ago in (40, 20, 0):
            await person.watch(days_ago, 美食=3)
        await again(app)
        await trio.sleep(HOUR_S)
        model.think = lambda events: [thought("stage", "Newly at work", list(events))]
        summary = await again(app)
        spans = await app.rows(
            "SELECT until_s - from_s FROM claims WHERE subject = 'role.life_stage' ORDER BY id"
        )
        assert (summary["life_stage"], spans) == ("Newly at work", [(HOUR_S,), (None,)])
        await app(table.UNDO, id=change(summary, "Newly at work")["id"])
        assert (await again(app))["life_stage"] == "A student"


async def test_a_verdict_holds_against_the_model_and_guides_it_and_the_judge(tmp_path, autojump_clock):
    model = thinking(
        thought("insight", "You cook to show off.", [1]), thought("insight", "Recipes soothe you.", [2])
    )
    async with running(tmp_path, model) as app:
        person = Person(app)
        await person.watch(美食=12)
        await trio.sleep(60)
        soothe, show_off = (await app(table.PROFILE))["active_insights"]
        await app(table.VERDICT, claim=show_off["claim"], agrees=False)
        await app(table.VERDICT, claim=soothe["claim"], agrees=True)
        await trio.sleep(600)
        await app.stock(person.find("美食", 20))
        [kept] = (await app(table.PROFILE))["active_insights"]
    assert (kept["hypothesis"], kept["validated"], kept["confidence"]) == ("Recipes soothe you.", True, 0.75)
    assert (
        len(model.calls_for("soul")) == 2
        and "They rejected: You cook to show off." in model.calls_for("soul")[1].prompt
    )
    assert "Has confirmed: Recipes soothe you." in model.calls_for("evaluation")[0].system


async def test_the_model_files_what_the_vocabulary_missed(tmp_path, autojump_clock):
    async with running(tmp_path, thinking(thought("file", "home", [1], "榫卯"))) as app:
        await Person(app).did("view", [video(n, f"第{n}期", "榫卯", "某人") for n in range(1, 9)])
        await trio.sleep(60)
        assert ("home", "榫卯") in specifics((await app(table.PROFILE))["likes"])


async def test_the_prompt_spans_all_periods_and_does_not_grow_with_the_history(tmp_path, autojump_clock):
    async def prompt_after(folder, daily):
        folder.mkdir()
        model = Critic()
        async with running(folder, model, scheduled=False) as app:
            person = Person(app)
            await person.did("view", person.find("吉他", 3, "很久以前"), 900)
            for days_ago in range(0, 200, 10):
                await person.watch(days_ago, 美食=daily, 天文=1)
            await again(app)
        return model.calls[0]

    short, long = await prompt_after(tmp_path / "a", 3), await prompt_after(tmp_path / "b", 100)
    assert long.input_tokens < 1.15 * short.input_tokens
    assert "很久以前" in long.prompt and {"0", "10"} <= {fields[0] for fields in rows_of(long).values()}


async def test_it_reflects_when_enough_has_happened_and_never_for_time_alone(tmp_path, autojump_clock):
    model = Critic()
    async with running(tmp_path, model) as app:
        person = Person(app)

        async def reflections_after(seconds, **counts):
            await person.watch(**counts)
            await app.stay(seconds)
            return len(model.calls_for("soul"))

        await app.stock(person.find("美食", 20))
        assert await reflections_after(HOUR_S, 美食=40) == 1
        assert await reflections_after(2 * DAY_S, 美食=5) == 1
        assert await reflections_after(HOUR_S, 美食=1) == 2
        await app(table.SET_LEARNING, on=False)
        await app(table.EDIT_PROFILE, target="core.core_traits", op="remove", value="curious")
        assert await reflections_after(HOUR_S) == 2
        assert said(await app(table.PROFILE), "core.core_traits") == []


async def test_what_is_forgotten_in_mid_thought_does_not_come_back(tmp_path, autojump_clock):
    model = Critic()
    model.delay_s = 30
    async with running(tmp_path, model) as app:
        person = Person(app)
        await person.did("favorite", person.find("天文", 3, "秘密观星地点"))
        await person.watch(美食=10)
        await trio.sleep(20)
        assert "秘密观星地点" in model.calls[0].prompt
        await app(table.FORGET, matching="秘密观星")
        await trio.sleep(600)
        summary = await app(table.PROFILE, limit=20)
    assert summary["personality_portrait"].startswith("You are the kind who") and "秘密" not in str(summary)
    assert not [
        path for path in tmp_path.iterdir() if path.is_file() and "秘密观星".encode() in path.read_bytes()
    ]


async def test_a_rejected_part_stays_rejected_whatever_is_said_between(tmp_path, autojump_clock):
    model = thinking(thought("phase", "Moving house", [1]))
    async with running(tmp_path, model, scheduled=False) as app:
        await Person(app).watch(美食=12)
        [topic] = [one for one in (await again(app))["topics"] if one["target"] == "role.current_phase"]
        await app(table.VERDICT, claim=topic["statements"][0]["claim"], agrees=False)
        for phase in ("Exams ahead", "Moving house"):
            model.think = lambda events, phase=phase: [thought("phase", phase, [2])]
            assert (await again(app))["current_phase"] == "Exams ahead"


async def test_a_change_can_be_undone_after_the_model_has_added_evidence_for_it(tmp_path, autojump_clock):
    model = thinking(thought("trait", "calm", [1]))
    async with running(tmp_path, model, scheduled=False) as app:
        await Person(app).watch(美食=12)
        await again(app)
        model.think = lambda events: [thought("trait", "calm", [2, 3])]
        await app(table.UNDO, id=change(await again(app), "calm")["id"])
        assert (await app(table.PROFILE))["core_traits"] == []


async def test_claims_end_when_all_that_they_cite_is_taken_back(tmp_path, autojump_clock):
    interests = ["美食", "天文", "篮球", "园艺", "吉他"]
    async with running(tmp_path, Critic()) as app:
        await app(table.ADD_INTERESTS, interests=interests)
        await trio.sleep(60)
        assert (await app(table.PROFILE))["active_insights"]
        await app(table.REMOVE_INTERESTS, interests=interests)
        await trio.sleep(60)
        summary = await app(table.PROFILE)
    assert not any(
        summary[part] for part in ("personality_portrait", "active_insights", "speculative_interests")
    )
