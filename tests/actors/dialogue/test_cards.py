"""Hypotheses and confusions: raising them, anchoring a reply, and one verdict for each."""

import pytest
import trio

from actors.contracts.world import DAY_S, HOUR_S
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.dialogue.talking import talker
from tests.actors.soul.people import weights
from tests.standins.friend import Friend

UNWIND, CRAFT = "You watch to unwind.", "You admire craft."


def slowly(value, seconds=30):
    async def answer(_):
        await trio.sleep(seconds)
        return value

    return answer


async def puzzling(person):
    """A week of cars, out of nowhere."""
    await person.watch(days_ago=30, 美食=12, 天文=12)
    await person.watch(汽车=5)
    await person.profile()
    return await person.open("vehicles")


async def test_the_first_verdict_wins_once_and_shows_everywhere(tmp_path, autojump_clock):
    async with talker(tmp_path) as person:
        await person.suppose(UNWIND, CRAFT, "Third.", "Fourth.")
        assert len(await person.pending()) == 3
        card, outcomes = await person.open("Fourth"), []

        async def act(action):
            outcomes.append(await person.act(card, action))

        async with trio.open_nursery() as nursery:
            for action in ("confirm", "reject") * 3:
                nursery.start_soon(act, action)
        assert sorted(one["outcome"] for one in outcomes) == ["already_settled"] * 5 + ["applied"]
        assert {one["verdict"] for one in outcomes} == {await person.state(card)}
        assert await person.logged("You confirmed") + await person.logged("You rejected") == 1
        assert "Fourth." not in [one["title"] for one in await person.pending()]
    async with talker(tmp_path) as person:
        assert (await person.act(card, "discuss"))["outcome"] == "already_settled"


async def test_a_verdict_on_the_profile_page_settles_the_card_and_its_undo_reopens_it(
    tmp_path, autojump_clock
):
    async with talker(tmp_path) as person:
        await person.suppose(UNWIND)
        card = await person.open("unwind")
        [(claim,)] = await person.app.rows("SELECT id FROM claims WHERE kind = 'insight'")
        await person.app(table.VERDICT, claim=claim, agrees=False)
        assert await person.state(card) == "rejected"
        assert (await person.act(card, "confirm"))["verdict"] == "rejected"
        await person.app(table.UNDO, id=(await person.profile())["recent_cognition_updates"][0]["id"])
        assert await person.state(card) == "pending"


@pytest.mark.parametrize(
    ("reply", "state"), [("对", "confirmed"), ("not really", "rejected"), ("later", "deferred")]
)
async def test_a_short_reply_settles_the_card_with_no_model(tmp_path, autojump_clock, reply, state):
    async with talker(tmp_path) as person:
        await person.suppose(UNWIND)
        card = await person.open("unwind")
        assert (await person.say("Hard to put into words"))["payload"]["needs_model"]
        await person.say(reply)
        assert (await person.state(card), await person.pending()) == (state, [])
        await person.app.stay(8 * DAY_S)
        assert bool(await person.pending()) == (state == "deferred")


async def test_a_plain_answer_settles_the_card_while_the_model_is_down(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        await person.suppose(UNWIND)
        card = await person.open("unwind")
        model.misbehave(500, times=None)
        assert (await person.say("yes"))["status"] == "completed"
        assert await person.state(card) == "confirmed"


async def test_reading_a_turn_again_does_not_bring_back_a_verdict_that_was_undone(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        await person.suppose(UNWIND)
        card = await person.open("unwind")
        model.choose, model.down = lambda call: "yes", {"reading"}
        await person.say("There is something in that")
        await trio.sleep(60)
        assert await person.state(card) == "confirmed"
        await person.app(table.UNDO, id=(await person.profile())["recent_cognition_updates"][0]["id"])
        model.down = set()
        await trio.sleep(DAY_S)
        assert await person.app.rows("SELECT * FROM turns WHERE learning = 'due'") == []
        assert (await person.state(card), len(model.asked("stance"))) == ("pending", 1)


async def test_every_hypothesis_on_the_profile_opens_by_its_ref(tmp_path, autojump_clock):
    async with talker(tmp_path) as person:
        await person.suppose(UNWIND, CRAFT, "Third.", "Fourth.")
        insights = (await person.profile())["active_insights"]
        assert len(insights) == 4
        for insight in insights:
            card = await person.app(table.OPEN_TOPIC, ref=insight["ref"])
            assert card["subject_title"] == insight["hypothesis"]
            await person.act(card, "confirm")
        assert {one["ref"] for one in (await person.profile())["active_insights"]} == {""}


async def test_a_late_reply_settles_what_it_was_said_about(tmp_path, autojump_clock):
    async with talker(tmp_path, Friend(slowly("I see."))) as person:
        await person.suppose(UNWIND, CRAFT)
        first = await person.open("unwind")
        late = await person.app(table.SEND_TURN, message="yes")
        second = await person.open("craft")
        await person.answered(late)
        await trio.sleep(5)
        assert (await person.state(first), await person.state(second)) == ("confirmed", "pending")
        assert (await person.app(table.TURNS))["anchor_turn_id"] == second["turn_id"]


async def test_a_yes_after_the_talk_has_moved_on_settles_nothing(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend(slowly("Shall I look?", 2))) as person:
        await person.suppose(UNWIND)
        card = await person.open("unwind")
        model.choose = lambda call: "unrelated" if "weather" in call.prompt else "yes"
        await person.app(table.SEND_TURN, message="Lovely weather today")
        await person.say("yes")
        assert await person.state(card) == "pending"
        with pytest.raises(Refusal) as refused:
            await person.say("yes", reply_to_turn_id=card["turn_id"])
        assert refused.value.code == "reply_target_inactive"
        assert (await person.act(card, "discuss"))["context_preview"]["generation"] == 2
        model.choose = lambda call: "instead"
        await person.say("No, I watch to learn", reply_to_turn_id=card["turn_id"])
        assert await person.state(card) == "revised"
        assert await person.logged("corrected a hypothesis: No, I watch to learn") == 1


async def test_a_busy_worker_defers_actions_refuses_openings_and_holds_a_reload(tmp_path, autojump_clock):
    async with talker(tmp_path, Friend(read=slowly([]))) as person, trio.open_nursery() as nursery:
        await person.suppose(UNWIND, CRAFT)
        card, settings = await person.open("unwind"), person.app.tree.around.settings
        await person.say("Lovely weather today")
        with trio.fail_after(1.1):
            assert (await person.act(card, "confirm"))["outcome"] == "processing"
        with pytest.raises(Refusal) as refused:
            await person.open("craft")
        assert refused.value.code == "dialogue_busy"
        nursery.start_soon(person.app.tree.settings.change, ("pool", "adventure"), 4)
        await trio.sleep(10)
        assert (await person.state(card), settings.value.pool.adventure) == ("pending", 1)
        await trio.sleep(30)
        assert (await person.state(card), settings.value.pool.adventure) == ("confirmed", 4)


async def test_we_raise_one_in_twelve_hours_and_the_same_one_in_seventy_two(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        model.choose = lambda call: "unrelated"
        await person.suppose(UNWIND, CRAFT)
        await trio.sleep(2 * HOUR_S)
        raised = []
        for hour in range(100):
            await person.app.stay(HOUR_S)
            if (last := (await person.history())[-1])["payload"]["type"] == "card":
                raised.append((hour, last["subject_title"]))
                await person.say("Lovely weather today")
        hours, titles = zip(*raised, strict=True)
        assert titles == (CRAFT, UNWIND) * 2
        assert hours[1] - hours[0] >= 9 and hours[2] - hours[0] >= 69 and hours[3] - hours[1] >= 72
        await person.open("craft")


@pytest.mark.parametrize(
    ("answer", "is_liked"), [("wanted", True), ("incidental", False), ("unwanted", False)]
)
async def test_behaviour_that_does_not_fit_becomes_a_question(tmp_path, autojump_clock, answer, is_liked):
    async with talker(tmp_path, history=False) as person:
        question = await puzzling(person)
        assert question["payload"]["state"] == "clarifying" and "passing need" in question["reply"]
        with pytest.raises(Refusal, match="not a hypothesis"):
            await person.act(question, "confirm")
        await person.app(table.ANSWER_QUESTION, turn_id=question["turn_id"], answer=answer)
        assert ("cars" in weights((await person.profile())["likes"])) == is_liked
        assert (person.avoided, await person.pending()) == ({"cars"} if answer == "unwanted" else set(), [])


async def test_dislikes_in_a_favourite_field_become_a_question(tmp_path, autojump_clock):
    async with talker(tmp_path, history=False) as person:
        await person.watch(days_ago=30, 美食=12, 天文=12)
        await person.profile()
        assert await person.pending() == []
        await person.did("dislike", person.find("美食", 3))
        await person.profile()
        await person.open("disliked 3")
        assert (await person.say("看腻了"))["reply"] == "Noted."
        assert person.avoided == {"food"}


async def test_replies_that_could_not_be_read_replay_in_order_and_at_most_five(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend(), history=False) as person:
        question = await puzzling(person)
        model.down = {"stance"}
        for number in range(7):
            await person.say(f"Well, it is like this, part {number}")
        await trio.sleep(HOUR_S)
        assert await person.app.rows("SELECT count(*) FROM turns WHERE learning = 'replay'") == [(5,)]
        model.down, model.choose = set(), lambda call: "incidental" if "part 5" in call.prompt else "unsure"
        model.calls.clear()
        await trio.sleep(13 * HOUR_S)
        assert [call.prompt[-1] for call in model.asked("stance")] == list("2345")
        assert await person.state(question) == "resolved"


async def test_a_reply_about_a_probe_answers_it(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        await person.profile()
        probe = (await person.app(table.PROBES))["items"][0]["domain"]
        model.choose = lambda call: "yes"
        answer = await person.app(
            table.ANSWER_PROBE, domain=probe, response="chat", message="Go on then, why not"
        )
        await trio.sleep(5)
        assert answer["reply"] == "Why is that?" and probe in model.asked("agent")[0].system
        assert await person.logged("You confirmed a guess") == 1
