"""Turns are durable, idempotent and whole, and a long conversation stays the same size."""

import re

import pytest
import trio

from actors.dialogue import replier
from actors.llm.calls import Job, Priority
from actors.llm.packs import Prompt, Section
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.dialogue.talking import deeds, talker
from tests.standins.friend import Friend, calls, in_turn, part_of, results


async def never(_):
    await trio.sleep_forever()


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize("message", ["I'm tired of food videos", "少推 美食", "我最近对美食不太感兴趣了"])
async def test_tired_of_food_removes_it_from_the_very_next_batch(
    tmp_path, autojump_clock, has_model, message
):
    async with talker(tmp_path, Friend() if has_model else None) as person:
        assert "美食" in await person.topics(10)
        said = await person.app(table.SAY, message=message)
        assert "美食" not in (topics := await person.topics()) and topics
        assert "No more" in said["reply"] and "undo" in said["reply"]
        assert ("Why is that?" in said["reply"]) == has_model
        await trio.sleep(60)
        assert await person.logged("Dislikes: added") == 1


async def test_words_that_only_a_model_understands_count_before_the_turn_completes(tmp_path, autojump_clock):
    talk = in_turn(calls(("edit", {"action": "less", "subject": "food videos"})), "Done. What changed?")
    model = Friend(talk, lambda message: [("less", "food")])
    async with talker(tmp_path, model) as person:
        await person.app(table.SAY, message="Ugh, if I see one more dumpling I shall scream")
        assert "美食" not in await person.topics()
        await trio.sleep(60)
        assert await person.logged("Dislikes: added") == 1
        assert len(model.asked("reading")) == 1


async def test_the_same_id_gives_the_same_turn_and_another_message_conflicts(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend(), history=False) as person:
        first = await person.app(table.SEND_TURN, message="hello there", turn_id="t1", session="dsh")
        assert (first["status"], first["reply"]) == ("pending", "")
        again = await person.say("hello there", turn_id="t1")
        assert (again["status"], again["reply"], len(model.asked("agent"))) == (
            "completed",
            "Why is that?",
            1,
        )
        with pytest.raises(Refusal) as refused:
            await person.say("something else", turn_id="t1")
        assert refused.value.code == "turn_id_conflict"
        assert len((await person.app(table.TURNS, session="popup"))["items"]) == 1


@pytest.mark.parametrize("message", ["", " \n\x07", "x" * 4001])
async def test_a_message_of_no_use_is_refused(tmp_path, autojump_clock, message):
    async with talker(tmp_path, history=False) as person:
        with pytest.raises(Refusal, match="1 to 4000"):
            await person.say(message)


@pytest.mark.parametrize("turn_id", ["a/b", ".."])
async def test_an_id_that_no_address_could_name_is_refused(tmp_path, autojump_clock, turn_id):
    async with talker(tmp_path, history=False) as person:
        with pytest.raises(Refusal, match="turn_id may not"):
            await person.say("hello", turn_id=turn_id)


@pytest.mark.parametrize("ending", ["error", "timeout"])
async def test_a_failed_turn_leaves_nothing_behind_and_can_be_retried(tmp_path, autojump_clock, ending):
    def talk(call):
        if len(model.asked("agent")) == 1:
            return calls(("edit", {"action": "less", "subject": "food"}), ("recommend", {"count": 2}))
        return never(call) if ending == "timeout" else ""

    def read(message):
        if ending == "error":
            model.misbehave(500, times=None)
        return [("less", "food")]

    async with talker(tmp_path, model := Friend(talk, read)) as person:
        turn = await person.say("No more dumplings, and what else have you got")
        assert (turn["status"], turn["reply"], deeds(turn), person.avoided) == ("failed", "", [], set())
        assert turn["error"] and "Traceback" not in turn["error"]
        assert await person.app.rows("SELECT * FROM events WHERE kind = 'dialogue'") == []
        assert await person.app.rows("SELECT * FROM recommendations") == []

        model.behave()
        model.talk, model.read = lambda call: "Here.", lambda message: []
        await person.say("hello there")
        assert "dumplings" not in model.asked("agent")[-1].text
        retried = await person.answered(await person.app(table.RETRY_TURN, turn_id=turn["turn_id"]))
        assert retried["reply"] == "Here."
        assert [one["turn_id"] for one in await person.history()][1:] == [turn["turn_id"]]


async def test_a_retry_tries_a_model_that_had_run_out_of_balance(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend(), history=False) as person:
        model.misbehave("no balance")
        turn = await person.say("hello there")
        assert turn["status"] == "failed"
        retried = await person.answered(await person.app(table.RETRY_TURN, turn_id=turn["turn_id"]))
        assert retried["reply"] == "Why is that?"


async def test_a_plain_request_still_works_while_the_model_is_down(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        model.misbehave(500, times=None)
        turn = await person.say("less food")
        assert (turn["status"], person.avoided) == ("completed", {"food"})
        assert "cannot say more" in turn["reply"]


async def test_a_pending_turn_is_answered_after_a_restart_but_not_for_ever(tmp_path, autojump_clock):
    model = Friend(never)
    async with talker(tmp_path, model, history=False) as person:
        turn = await person.app(table.SEND_TURN, message="hello there")
        await trio.sleep(1)
    model.talk = lambda call: "Back again."
    async with talker(tmp_path, model) as person:
        assert (await person.answered(turn))["reply"] == "Back again."
        model.talk = never
        turn = await person.app(table.SEND_TURN, message="and again")
        for _ in range(replier.MOST_RUNS):
            await trio.sleep(20)
            assert person.app.tree.supervisor.kill("conversation")
        assert "interrupted" in (await person.answered(turn))["error"]


async def test_a_turn_that_was_never_learned_from_is_picked_up_once_with_an_empty_pool(
    tmp_path, autojump_clock
):
    model = Friend(read=never)
    async with talker(tmp_path, model, history=False) as person:
        turn = await person.say("Lately I have fallen for pottery")
        assert (turn["status"], deeds(turn)) == ("completed", [])
    model.read = lambda message: [("more", "pottery"), ("guess", "You like making things by hand.")]
    for _ in range(2):
        async with talker(tmp_path, model) as person:
            await trio.sleep(60)
            assert person.app.tree.keeper.is_empty.value
            assert deeds(await person.turn(turn)) == [("More of “pottery”", "done")]
            assert await person.logged("added “pottery”") == 1
            assert [one["evidence_refs"] for one in await person.pending()] == [[turn["message"]]]


async def test_late_learning_gives_way_to_what_was_said_since(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend(read=never)) as person:
        await person.app(table.SAY, message="Dumplings are my whole life these days")
    model.read = lambda message: [("more", "food")]
    async with talker(tmp_path, model, scheduled=False) as person:
        await trio.sleep(5)
        await person.app(table.SAY, message="less food")
        assert len(model.asked("reading")) >= 1 and person.avoided == {"food"}


async def test_a_long_conversation_becomes_a_summary_and_a_tail(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        await person.say("remember my cat is called Mochi")
        await person.say("We went to Dunhuang for the murals")
        for number in range(40):
            await person.say(f"Small talk, number {number} of many")
        last = model.asked("agent")[-1]
        assert "Summed up 8 exchanges" in last.system and "Mochi" in last.system and "Into:" in last.system
        assert "Dunhuang" not in last.text and len(last.body["messages"]) == 14
        assert last.input_tokens < 1.2 * model.asked("agent")[20].input_tokens
        await person.say("What did I tell you of Dunhuang?")
        assert "for the murals" in model.asked("agent")[-1].system


async def test_context_shows_what_would_be_sent_and_sends_nothing(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person:
        await person.say("remember I live near the sea")
        brief, verbose = await person.say("/context"), await person.say("/context verbose 黑洞")
        assert "• your profile:" in brief["reply"] and "near the sea" not in brief["reply"]
        names = re.findall("• (.+)：", (await person.say("上下文", language="zh"))["reply"])
        assert "你的画像" in names and not any(name.isascii() for name in names)
        assert not [call for call in model.calls if part_of(call)]
        await person.say("黑洞")
        sent = model.asked("agent")[0].system
        assert "near the sea" in sent and all(line in verbose["reply"] for line in sent.splitlines())


async def test_a_dialogue_call_starts_at_once_while_refill_saturates_the_gate(tmp_path, autojump_clock):
    async with talker(tmp_path, model := Friend()) as person, trio.open_nursery() as nursery:
        answer, ask = model.answer, person.app.tree.models.ask
        model.answer = lambda call: answer(call) if part_of(call) else never(call)
        for _ in range(10):
            nursery.start_soon(ask, Job.EVALUATION, Priority.EVALUATION, Prompt([Section("rows", "1|x")], 10))
        await trio.sleep(1)
        assert model.in_flight == 3
        with trio.fail_after(0.5):
            assert (await person.app(table.SAY, message="hello there"))["reply"] == "Why is that?"
        nursery.cancel_scope.cancel()


async def test_a_model_that_takes_no_tools_still_talks_and_learns(tmp_path, autojump_clock):
    model = Friend(read=lambda message: [("less", "food")])
    model.refuses.add("tools")
    async with talker(tmp_path, model) as person:
        turn = await person.say("Enough dumplings for one lifetime")
        assert (turn["payload"]["text"], person.avoided) == ("Why is that?", {"food"})


async def with_window(person, model, tokens):
    model.window = tokens
    await person.app(table.SAVE_CONFIG, llm={"instances": {"main": {"context_tokens": tokens}}})
    await trio.sleep(5)


async def test_a_window_too_small_for_tools_still_talks_searches_and_learns(tmp_path, autojump_clock):
    model = Friend(read=lambda message: [("less", "food")] if "dumplings" in message else [])
    async with talker(tmp_path, model) as person:
        await with_window(person, model, 2048)
        await person.say("remember my cat is called Mochi")
        turn = await person.say("Enough dumplings for one lifetime")
        assert (turn["payload"]["text"], person.avoided) == ("Why is that?", {"food"})
        [sent] = model.asked("agent")
        assert "Mochi" in sent.system and "Into:" in sent.system and "tools" not in sent.body
        assert len((await person.say("recommend something"))["payload"]["items"]) == 3
        assert len(model.asked("agent")) == 1
        assert "Why is that?" not in (await person.say("search for black holes"))["reply"]


@pytest.mark.parametrize("window", [4096, 32_000])
async def test_a_long_file_is_cut_to_fit_and_the_model_is_told(tmp_path, autojump_clock, window):
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/long.md").write_text("很长的笔记\n" * 900, encoding="utf-8")
    model = Friend(in_turn(calls(("read_file", {"path": "long.md"})), "Notes."))
    async with talker(tmp_path, model, history=False) as person:
        await with_window(person, model, window)
        assert (await person.say("What is in long.md?"))["reply"] == "Notes."
        [result] = results(model.asked("agent")[-1])
        assert result.startswith("很长的笔记") and result.endswith("cut off.)")


async def test_a_model_that_is_added_later_is_not_sent_the_pointers_to_settings(tmp_path, autojump_clock):
    async with talker(tmp_path, history=False) as person:
        assert (await person.say("How was your day"))["payload"]["needs_model"]
    (tmp_path / "config.toml").unlink()
    async with talker(tmp_path, model := Friend(), history=False) as person:
        await person.say("And now?")
        [sent] = model.asked("agent")
        assert "How was your day" in sent.text and "Model page" not in sent.text


async def test_talk_during_a_pause_is_followed_but_never_learned_from(tmp_path, autojump_clock):
    model = Friend(read=lambda message: [("more", "pottery")] if "pottery" in message else [])
    async with talker(tmp_path, model) as person:
        await person.app(table.SET_LEARNING, on=False)
        await person.say("My niece has fallen for pottery")
        await person.say("less food")
        assert "My niece" in model.asked("agent")[-1].text and person.avoided == {"food"}
        await person.app(table.SET_LEARNING, on=True)
        await trio.sleep(60)
        assert await person.app.rows("SELECT * FROM events WHERE text LIKE '%pottery%'") == []


async def test_what_a_weak_model_makes_up_is_not_learned(tmp_path, autojump_clock):
    read = [("block_word", "stars"), ("block_creator", "Nobody"), ("less", "block_word")]
    async with talker(tmp_path, Friend(read=lambda message: read), history=False) as person:
        turn = await person.say("Could you keep Stars away from me somehow?")
        assert deeds(turn) == [("Block whatever mentions “stars”", "done")]
