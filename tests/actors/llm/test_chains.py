import logging

import pytest
import trio
from attrs import evolve

from actors.contracts.world import DAY_S, HOUR_S
from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.replies import schema_of
from storage.secrets import Secret
from storage.settings import JobChains, NetworkSettings
from supervision.latest import wait_until
from tests.actors.llm.modelled import Score, instance, judge, modelled
from tests.standins.llm import Answer, StandInModel, error


def saying(words, **more):
    return StandInModel(lambda call: words, **more)


async def until_usable(it):
    await wait_until(lambda: it.standing.usable(Job.EVALUATION), it.models.standing)


async def test_a_busy_first_choice_is_passed_over_and_returned_to(tmp_path, autojump_clock):
    main, spare = saying("main"), saying("spare")
    async with modelled(tmp_path, {"main": main, "spare": spare}) as it:
        main.misbehave(503)
        assert [await it.ask(), await it.ask()] == ["spare", "spare"]
        assert len(main.calls) == 1
        assert it.standing.usable(Job.EVALUATION)
        assert not it.problems
        await trio.sleep(10)
        assert await it.ask() == "main"
        seen = [(trace.instance, trace.outcome) for trace in await it.traces()]
        assert seen == [("main", "busy"), ("spare", "ok"), ("spare", "ok"), ("main", "ok")]


async def test_a_job_may_have_its_own_chain(tmp_path, autojump_clock):
    servers = {"main": saying("main"), "chatty": saying("chatty")}
    async with modelled(tmp_path, servers, chain=(), chains=JobChains(dialogue=["chatty"])) as it:
        assert await it.ask(priority=Priority.DIALOGUE) == "chatty"
        assert (await it.failure()).fault is Fault.NO_MODEL
        assert it.standing.configured
        assert it.standing.usable_jobs == {Job.DIALOGUE}
        it.change(chain=["main"])
        await until_usable(it)
        assert await it.ask() == "main"


async def test_a_short_retry_after_is_waited_out_with_no_slot_held(tmp_path, autojump_clock):
    main, other = saying("main"), saying("other")
    main.misbehave(error(429, "Slow down", {"Retry-After": "20"}), times=3)
    main.delay_s = 1
    chains = JobChains(dialogue=["other"])
    async with modelled(tmp_path, {"main": main, "other": other}, chain=["main"], chains=chains) as it:
        async with trio.open_nursery() as nursery:
            for _ in range(3):
                nursery.start_soon(it.ask)
            await trio.sleep(2)
            it.change(chain=["other"])
            with trio.fail_after(1):
                assert await it.ask() == "other"
            it.change(chain=["main"])
        assert 21 <= trio.current_time() < 25
        assert len(main.calls) == 6


async def test_a_long_retry_after_is_obeyed_even_for_a_person(tmp_path, autojump_clock):
    main = saying("main")
    main.misbehave(error(429, "Slow down", {"Retry-After": "600"}))
    async with modelled(tmp_path, {"main": main}) as it:
        assert (await it.failure()).fault is Fault.BUSY
        assert (await it.failure(priority=Priority.DIALOGUE)).fault is Fault.BUSY
        assert (len(main.calls), trio.current_time()) == (1, 0)
        await until_usable(it)
        assert trio.current_time() == pytest.approx(600, abs=1)


async def test_two_days_of_outage_cost_nothing_and_are_logged_at_each_end(tmp_path, autojump_clock, caplog):
    caplog.set_level(logging.INFO, "actors.llm")
    main = saying("main")
    main.misbehave(503, times=None)
    async with modelled(tmp_path, {"main": main}) as it:
        await it.failure()
        assert len(main.calls) == 3
        while trio.current_time() < 2 * DAY_S:
            await until_usable(it)
            await it.failure()
        assert len(main.calls) < 200
        assert await it.tokens() == 0
        assert 'Model "main"' in it.problems
        main.behave()
        assert await it.ask(priority=Priority.DIALOGUE) == "main"
        assert it.standing.usable(Job.EVALUATION)
        assert not it.problems
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]


@pytest.mark.parametrize("mend", ["secret", "setting", "network", "try out"])
async def test_a_rejected_key_stops_the_instance_until_it_is_mended(tmp_path, autojump_clock, mend):
    main = StandInModel(judge, key="the-right-key")
    async with modelled(tmp_path, {"main": main}) as it:
        it.secrets.publish({"llm.main": Secret("the-wrong-key")})
        assert (await it.failure()).fault is Fault.KEY
        assert not it.standing.usable(Job.EVALUATION)
        await trio.sleep(7 * DAY_S)
        assert (await it.failure(priority=Priority.DIALOGUE)).fault is Fault.KEY
        assert len(main.calls) == 1
        assert "key" in it.problems
        assert "the-wrong-key" not in it.problems + repr(await it.traces())

        if mend == "secret":
            it.secrets.publish({"llm.main": Secret("the-right-key")})
        elif mend == "setting":
            it.change(instances={"main": instance("main", api_key="the-right-key")})
        elif mend == "network":
            main.key = None
            it.around.settings.publish(evolve(it.around.settings.value, network=NetworkSettings("direct")))
        else:
            main.key = None
            await it.models.try_out(instance("main"), it.models.key_for("main"))
        with trio.fail_after(1):
            await until_usable(it)
        assert await it.ask()
        assert not it.problems


async def test_an_empty_balance_is_probed_rarely(tmp_path, autojump_clock):
    main = saying("main")
    main.misbehave("no balance")
    async with modelled(tmp_path, {"main": main}) as it:
        assert (await it.failure()).fault is Fault.BALANCE
        await until_usable(it)
        assert trio.current_time() == pytest.approx(6 * HOUR_S, abs=1)
        assert await it.ask() == "main"


@pytest.mark.parametrize(
    ("trouble", "formats"),
    [
        ({"refuses": {"json_schema"}}, ["json_schema", "json_object", "json_object"]),
        ({"refuses": {"json_schema", "json_object"}}, ["json_schema", "json_object", None, None]),
        ({"empty_under_format": True}, ["json_schema", None, None]),
    ],
)
async def test_a_refused_format_is_stepped_down_and_remembered_across_a_restart(
    tmp_path, autojump_clock, trouble, formats
):
    main = StandInModel(judge)
    vars(main).update(trouble)
    for _ in range(2):
        async with modelled(tmp_path, {"main": main}) as it:
            assert len((await it.scores(["咖啡"])).answers) == 1
    assert [call.format for call in main.calls] == formats

    async with modelled(tmp_path, {"main": main}, each={"model": "large"}) as it:
        await it.scores(["咖啡"])
        assert main.calls[len(formats)].format == "json_schema"
        assert await it.tokens() == sum(call.input_tokens + call.output_tokens for call in main.calls)


async def test_a_step_down_that_did_not_help_is_not_remembered(tmp_path, autojump_clock):
    main = saying("")
    async with modelled(tmp_path, {"main": main}) as it:
        assert (await it.failure(schema=schema_of(Score))).fault is Fault.UNUSABLE_REPLY
        main.answer = lambda call: "{}"
        await it.ask(schema=schema_of(Score))
    assert [call.format for call in main.calls] == ["json_schema", None, "json_schema"]


async def test_a_stream_that_breaks_is_not_begun_again(tmp_path, autojump_clock):
    main, spare, heard = saying("main"), saying("spare"), []

    async def listen(piece):
        heard.append(piece)

    half = 'data: {"choices":[{"delta":{"content":"Half"}}]}\n\n'
    main.misbehave(Answer(half, headers={"content-type": "text/event-stream"}))
    async with modelled(tmp_path, {"main": main, "spare": spare}) as it:
        assert (await it.failure(listener=listen)).fault is Fault.UNREACHABLE
        assert (heard, spare.calls) == (["Half"], [])
        assert await it.tokens() > 0
        assert await it.ask(listener=listen) == "".join(heard[1:]) == "spare"


async def test_new_settings_apply_at_once_and_calls_in_flight_finish(tmp_path, autojump_clock):
    old, new, got = saying("old"), saying("new"), []
    old.delay_s = 10

    async def ask():
        got.append(await it.ask())

    async with modelled(tmp_path, {"old": old, "new": new}) as it, trio.open_nursery() as nursery:
        for _ in range(4):
            nursery.start_soon(ask)
        await trio.sleep(1)
        it.change(chain=["new"], instances={"new": instance("new")})
    assert sorted(got) == ["new", "old", "old", "old"]


async def test_a_pause_stops_background_calls_only_and_also_those_already_queued(tmp_path, autojump_clock):
    main = saying("main")
    main.delay_s = 10
    async with modelled(tmp_path, {"main": main}, pause="away") as it:
        assert (await it.failure()).fault is Fault.PAUSED
        assert "paused" in it.problems
        assert (
            await it.ask(priority=Priority.CORRECTION) == await it.ask(priority=Priority.DIALOGUE) == "main"
        )
        async with trio.open_nursery() as nursery:
            with it.around.presence.attending():
                await until_usable(it)
                for _ in range(3):
                    nursery.start_soon(it.ask)
                await trio.sleep(1)
                nursery.start_soon(it.failure)
                await trio.sleep(1)
        assert len(main.calls) == 5
        assert not it.standing.usable(Job.EVALUATION)

    async with modelled(tmp_path, {"main": main}, pause="away", scheduled=False) as it:
        assert await it.ask() == "main"
        it.change(pause="always")
        assert (await it.failure()).fault is Fault.PAUSED


async def test_a_dead_gate_fails_its_calls_and_the_next_one_works(tmp_path, autojump_clock):
    main = saying("main")
    main.misbehave("hang")
    async with modelled(tmp_path, {"main": main}) as it:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(it.failure)
            await trio.sleep(1)
            assert it.supervisor.kill("gate")
        assert await it.ask() == "main"
        assert trio.current_time() < 2


async def test_a_draft_is_tried_like_real_work_and_nothing_is_written(tmp_path, autojump_clock):
    main = StandInModel(judge, key="the-right-key")
    main.refuses = {"json_schema"}
    draft = instance("main", model="large")
    async with modelled(tmp_path, {"main": main}) as it:
        before = await it.around.database.read(lambda db: list(db.iterdump()))
        assert "Connected" in (await it.models.try_out(draft, "the-right-key")).en
        assert [call.format for call in main.calls] == ["json_schema", "json_object"]
        assert set(await it.models.list_models(draft, "the-right-key")) == {"small", "large"}
        with pytest.raises(ModelFailure, match="key"):
            await it.models.try_out(draft, "the-wrong-key")
        main.answer = lambda call: "Coffee is nice."
        with pytest.raises(ModelFailure, match="form"):
            await it.models.try_out(draft, "the-right-key")
        assert await it.around.database.read(lambda db: list(db.iterdump())) == before
        assert not it.problems


@pytest.mark.parametrize("servers", [{}, {"main": saying("main")}])
async def test_nothing_wakes_while_nothing_changes(tmp_path, autojump_clock, servers):
    class Steps(trio.abc.Instrument):
        def before_task_step(self, task):
            woken.add(task)

    woken = set()
    async with modelled(tmp_path, servers) as it:
        await trio.sleep(1)
        trio.lowlevel.add_instrument(Steps())
        await trio.sleep(3 * DAY_S)
        assert woken == {trio.lowlevel.current_task()}
        assert it.standing.configured == bool(servers)
