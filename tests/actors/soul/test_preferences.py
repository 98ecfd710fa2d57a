import json
from functools import partial

import pytest
import trio

from actors.contracts.world import DAY_S
from actors.soul.edits import Edit, apply_edit
from actors.taste.fields import cued, field_named, fields
from gateway.operations import table
from storage.wording import Cause, Refusal
from tests.actors.soul.people import Person, change, running, said, specifics, weights
from tests.in_process import product
from tests.standins.bilibili import video
from tests.standins.embeddings import StandInEmbeddings, english_words


def test_the_vocabulary_is_whole():
    cues = [cue for field in fields().values() for cue in field.cues]
    assert len(cues) == len(set(cues))
    for field in fields().values():
        assert field_named(field.label.zh) == field_named(field.label.en.upper()) == field.key
        assert set(field.beside) <= fields().keys() - {field.key}
    named = ("美食侦探", "Pets & Animals", "Howto & Style", "汽车生活", "Category theory", "")
    assert [cued(name) for name in named] == ["food", "animals", "style", "cars", "other", "other"]


async def test_with_no_model_there_is_a_factual_portrait_and_every_part_cites_events(
    tmp_path, autojump_clock
):
    async with running(tmp_path) as app:
        person = Person(app)
        assert not (await app(table.PROFILE))["initialized"]
        for days_ago in range(14):
            await person.watch(days_ago, 美食=3, 天文=1)
        await person.did("dislike", person.find("篮球", 2))
        summary, in_chinese = await person.profile(), await person.profile("zh")
        shown = await app(table.EVIDENCE, events=",".join(map(str, summary["likes"][1]["events"])))
        timeline = await app(table.TIMELINE)
    assert summary["personality_portrait"].startswith("You are most drawn to food and science.")
    assert in_chinese["personality_portrait"].startswith("你最感兴趣的是美食、科学。")
    assert list(specifics(summary["dislikes"])) == [("sport", "篮球")]
    assert summary["context"]["weekday_patterns"] == "On weekdays: Food"
    assert 0 < summary["exploration_openness"] < 0.5 and summary["favorite_up_users"][0].startswith(
        "作者美食"
    )
    assert all(one["events"] for topic in summary["topics"] for one in topic["statements"])
    assert [one["did"] for one in shown["items"]] == ["Viewed"] * 5
    assert [(one["field"], one["shares"]) for one in timeline["series"]] == [
        ("food", [0.75] * 2),
        ("science", [0.25] * 2),
    ]
    assert json.loads((tmp_path / "profile.json").read_bytes())["likes"][0]["field"] == "Food"


async def test_consolidation_merges_duplicates_keeps_homonyms_apart_and_can_be_undone(
    tmp_path, autojump_clock
):
    def tagged(first, category, *tags):
        return [
            {**video(first + n, f"第{first + n}期", category, "某人"), "tags": list(tags)} for n in range(6)
        ]

    async with running(tmp_path) as app:
        person = Person(app)
        await person.did("view", tagged(100, "美食", "苹果") + tagged(200, "数码", "苹果"))
        await person.did(
            "view", tagged(300, "数码", "Keyboard") + tagged(400, "数码", "keyboards") + tagged(500, "数码")
        )
        merged = await person.profile()
        assert {("food", "苹果"), ("tech", "苹果"), ("tech", "Keyboard")} <= specifics(merged["likes"]).keys()
        assert ("tech", "keyboards") not in specifics(merged["likes"])
        await app(table.UNDO, id=change(merged, "Merged “keyboards”")["id"])
        await person.live(2, 美食=2)
        undone = await person.profile()
    assert ("tech", "keyboards") in specifics(undone["likes"])
    assert change(undone, "Merged “keyboards”")["undone"]


async def test_what_recurs_is_promoted_and_retired_once_it_lapses_and_its_past_is_kept(
    tmp_path, autojump_clock
):
    async with running(tmp_path, scheduled=False) as app:
        person = Person(app)
        for weeks in range(4):
            await person.watch(7 * weeks, 园艺=2)
        assert "4 different weeks" in change(await person.profile(), "“园艺” has become")["reasoning"]
    await trio.sleep(200 * DAY_S)
    async with running(tmp_path, scheduled=False) as app:
        person = Person(app, 1)
        await person.watch(美食=200)
        summary = await person.profile()
        periods = await app.rows("SELECT until_s - from_s FROM claims WHERE subject = 'home/园艺'")
    assert change(summary, "“园艺” is no longer") and periods == [(pytest.approx(200 * DAY_S),)]
    assert specifics(summary["likes"]).get(("home", "园艺"), 0) < 0.15


async def test_edits_outlast_new_events_and_a_restart_until_they_are_reset(tmp_path, autojump_clock):
    edits = [
        {"target": "personality_portrait", "op": "set", "value": "I am just me."},
        {"target": "surface.exploration_openness", "op": "set", "value": 0.9},
        {"target": "core.core_traits", "op": "add", "value": "patient"},
        {"target": "interest.favorite_up_users", "op": "remove", "value": "作者美食1"},
        {"target": "likes", "op": "remove", "value": "Science"},
        {"target": "likes", "op": "add", "value": "榫卯", "parent": "家居与手作"},
        {"target": "likes", "op": "set", "value": "Food", "weight": 0.2},
    ]
    async with running(tmp_path) as app:
        await Person(app).watch(美食=20, 天文=20)
        await Person(app).profile()
        for edit in edits:
            await app(table.EDIT_PROFILE, **edit)
    async with running(tmp_path) as app:
        person = Person(app, 1)
        await person.live(2, 美食=10, 天文=10)
        summary, state = await person.profile(), (await app(table.EDIT_STATE))["fields"]
        assert (summary["personality_portrait"], summary["exploration_openness"]) == ("I am just me.", 0.9)
        assert summary["core_traits"] == ["patient"] and "作者美食1" not in summary["favorite_up_users"]
        assert (
            weights(summary["likes"]).keys() == {"food", "home"} and weights(summary["likes"])["food"] == 0.2
        )
        assert ("home", "榫卯") in specifics(summary["likes"])
        assert (
            state["personality_portrait"]["pinned"]
            and "food" in state["personality_portrait"]["ai_suggestion"]
        )
        assert state["likes"]["removed_domains"] == ["Science"]
        for target in {edit["target"] for edit in edits}:
            await app(table.EDIT_PROFILE, target=target, op="reset")
        summary = await person.profile()
    assert (weights(summary["likes"]).keys(), said(summary, "core.core_traits")) == ({"food", "science"}, [])


@pytest.mark.parametrize(("target", "op"), [("dislikes", "add"), ("likes", "remove")])
async def test_striking_out_a_field_changes_the_very_next_batch_and_undo_brings_it_back(
    tmp_path, autojump_clock, target, op
):
    async with running(tmp_path, settings="pool.adventure = 0\n") as app:
        person = Person(app)
        await person.watch(美食=20, 天文=10)
        await app.stock(person.find("美食", 80) + person.find("天文", 80))
        await app(table.EDIT_PROFILE, target=target, op=op, value="美食")
        # What is merely no longer liked may still fill up a batch, with nothing claimed for it.
        cards = [card for card in await app.cards(8) if card["evidence"]["event_id"] or target == "dislikes"]
        assert {card["topic_label"] for card in cards} == {"天文"}
        await app(table.UNDO, id=change(await person.profile(), "“美食”")["id"])
        await trio.sleep(60)
        assert "美食" in {card["topic_label"] for card in await app.cards(10)}


async def test_a_new_dislike_filters_at_once_and_then_clears_the_pool_by_word_and_meaning(
    tmp_path, autojump_clock
):
    words = english_words("篮球")
    english = [video(900 + n, f"{words[n]} and {words[n + 1]}", "Video", f"maker {n}") for n in range(8)]
    settings = 'embedding = {provider = "openai", base_url = "https://vectors.example/v1", model = "m"}'
    async with product(
        tmp_path, {"vectors.example": StandInEmbeddings()}, settings=settings, scheduled=True
    ) as app:
        person, profiler = Person(app), app.tree.profiler
        await app.stock(person.find("篮球", 20) + person.find("园艺", 20) + english)
        fitted = app.tree.learner.taste.value
        await profiler.write(
            partial(apply_edit, profile=profiler.profile.value, edit=Edit("dislikes", "add", "篮球"))
        )
        assert "篮球" not in {card["topic_label"] for card in await app.cards(15)}
        assert app.tree.learner.taste.value is fitted
        await trio.sleep(60)
        await app.tree.maintainer.sweep()
        left = await app.rows("SELECT DISTINCT tags FROM pool JOIN items ON key = item_key")
    assert left == [('["园艺"]',)]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"target": "soul", "op": "set"}, "target must be one of"),
        ({"target": "personality_portrait", "op": "add", "value": "x"}, "set, reset"),
        ({"target": "personality_portrait", "op": "set", "value": "x" * 1201}, "1 to 1200"),
        ({"target": "core.core_traits", "op": "add", "value": " "}, "1 to 40"),
        ({"target": "surface.exploration_openness", "op": "set", "value": 7}, "0 to 1"),
        ({"target": "mbti", "op": "set", "value": "ABCD"}, "four letters"),
        ({"target": "likes", "op": "add", "value": "x", "parent": "nowhere"}, "parent must be"),
        ({"target": "likes", "op": "set", "value": "x", "weight": 0.5}, "Add it first"),
    ],
)
async def test_a_bad_edit_says_why_and_leaves_nothing(tmp_path, autojump_clock, edit, words):
    async with running(tmp_path) as app:
        with pytest.raises(Refusal, match=words):
            await app(table.EDIT_PROFILE, **edit)
        assert await app.rows("SELECT count(*) FROM events UNION SELECT count(*) FROM claims") == [(0,)]


async def test_changes_are_undone_newest_first_and_are_paged(tmp_path, autojump_clock):
    async with running(tmp_path) as app:
        for words in ("first", "second", "third"):
            await app(table.EDIT_PROFILE, target="role.life_stage", op="set", value=words)
        newer = await app(table.PROFILE, limit=2)
        older = await app(table.PROFILE, limit=2, cursor=newer["next_cognition_cursor"])
        third, second, first = (
            one["id"] for page in (newer, older) for one in page["recent_cognition_updates"]
        )
        with pytest.raises(Refusal) as refusal:
            await app(table.UNDO, id=second)
        assert refusal.value.cause is Cause.CONFLICT and not older["has_more_cognition_updates"]
        for number, stage in ((third, "second"), (second, "first"), (first, "")):
            await app(table.UNDO, id=number)
            assert (await app(table.PROFILE))["life_stage"] == stage


def likes(op, value="榫卯", **others):
    return {"target": "likes", "op": op, "value": value, **others}


def dislikes(op, value="榫卯", **others):
    return {**likes(op, value, **others), "target": "dislikes"}


@pytest.mark.parametrize(
    ("edits", "liked", "disliked"),
    [
        ([dislikes("add"), dislikes("remove", parent="other")], {}, {}),
        ([dislikes("add"), dislikes("set", parent="other", weight=0.4)], {}, {("other", "榫卯"): 0.4}),
        ([dislikes("add"), likes("remove")], {}, {("other", "榫卯"): 0.9}),
        ([dislikes("add"), likes("add")], {("other", "榫卯"): 1.0}, {}),
        ([likes("add"), dislikes("add")], {}, {("other", "榫卯"): 0.9}),
        ([likes("add"), likes("remove", parent="other"), likes("add")], {("other", "榫卯"): 1.0}, {}),
        ([likes("add", parent="home"), likes("set", parent="home", weight=0.3)], {("home", "榫卯"): 0.3}, {}),
        ([likes("add", parent="home", weight=0.5), likes("set", weight=0.3), likes("reset")], {}, {}),
    ],
)
async def test_the_later_word_on_a_subject_stands(tmp_path, autojump_clock, edits, liked, disliked):
    async with running(tmp_path, scheduled=False) as app:
        for edit in edits:
            await app(table.EDIT_PROFILE, **edit)
        summary = await app(table.PROFILE)
    assert (specifics(summary["likes"]), specifics(summary["dislikes"])) == (liked, disliked)


async def test_an_edit_takes_with_it_only_the_interest_that_it_made(tmp_path, autojump_clock):
    async with running(tmp_path, scheduled=False) as app:
        await app(table.ADD_INTERESTS, interests=["榫卯"])
        for edit in (likes("add"), likes("add", "漆器"), likes("reset", "榫卯")):
            await app(table.EDIT_PROFILE, **edit)
        [added] = [
            leaf for leaf in (await app(table.PROFILE))["likes"][0]["specifics"] if leaf["name"] == "漆器"
        ]
        await app(table.FORGET, events=added["events"])
        assert list(specifics((await app(table.PROFILE))["likes"])) == [("other", "榫卯")]
        assert "漆器".encode() not in (tmp_path / "openbiliclaw.db").read_bytes()


async def test_a_weight_that_the_user_gave_outlasts_the_history_behind_it(tmp_path, autojump_clock):
    async with running(tmp_path, scheduled=False) as app:
        person = Person(app)
        await person.watch(400, 汽车=3)
        await person.profile()
        await app(table.EDIT_PROFILE, **likes("set", "cars", weight=1))
        await person.watch(美食=600)
        assert weights((await person.profile())["likes"])["cars"] == 1
