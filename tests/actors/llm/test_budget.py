import sqlite3
import time
from contextlib import closing, suppress
from datetime import datetime

import pytest
import trio

from actors.llm.calls import Fault, Job, ModelFailure, Priority
from storage import traces, usage
from supervision.latest import wait_until
from tests.actors.llm.modelled import modelled
from tests.standins.llm import Reply, StandInModel


def wordy():
    """Uses all the room that it is given."""
    server = StandInModel(lambda call: "字" * call.body["max_tokens"])
    server.delay_s = 1
    return server


def paid(server):
    return sum(call.input_tokens + call.output_tokens for call in server.calls)


async def ask_until_refused(it, priority):
    async def keep_asking():
        with suppress(ModelFailure):
            while True:
                await it.ask(priority=priority, reply_tokens=400)

    async with trio.open_nursery() as nursery:
        for _ in range(4):
            nursery.start_soon(keep_asking)


async def test_calls_in_flight_cannot_pass_the_cap_and_a_fifth_is_kept_for_dialogue(tmp_path, autojump_clock):
    main = wordy()
    async with modelled(tmp_path, {"main": main}, daily_tokens=10_000) as it:
        await ask_until_refused(it, Priority.EVALUATION)
        assert 7400 < paid(main) <= 8000
        assert not it.standing.usable(Job.EVALUATION)
        assert "local mode" in it.problems
        await ask_until_refused(it, Priority.DIALOGUE)
        assert 9400 < paid(main) == await it.tokens() <= 10_000

    async with modelled(tmp_path, {"main": main}, daily_tokens=10_000) as it:
        assert "local mode" in it.problems
        assert (await it.failure()).fault is Fault.BUDGET
        it.change(daily_tokens=20_000)
        await wait_until(lambda: it.standing.usable(Job.EVALUATION), it.models.standing)
        assert await it.ask()


@pytest.fixture
def in_shanghai(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be changed here")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


async def test_the_cap_lifts_at_local_midnight(tmp_path, autojump_clock, in_shanghai):
    async with modelled(tmp_path, {"main": wordy()}, daily_tokens=2000) as it:
        await ask_until_refused(it, Priority.EVALUATION)
        await wait_until(lambda: it.standing.usable(Job.EVALUATION), it.models.standing)
        assert it.around.world.now() == pytest.approx(
            datetime.fromisoformat("2027-01-16T00:00+08:00").timestamp(), abs=1
        )
        assert not it.problems
        await it.ask()
        assert [daily.day for daily in await it.usage()] == ["2027-01-16", "2027-01-15"]


async def test_one_job_s_oversized_call_leaves_the_others_working(tmp_path, autojump_clock):
    async with modelled(tmp_path, {"main": wordy()}, daily_tokens=2000) as it:
        assert (await it.failure(reply_tokens=5000)).fault is Fault.BUDGET
        assert it.standing.usable_jobs == set(Job) - {Job.EVALUATION}


async def test_a_call_is_on_disk_before_it_is_sent_and_stays_counted_if_it_never_ends(
    tmp_path, autojump_clock
):
    async def look_as_the_next_process_would(call):
        with closing(sqlite3.connect(tmp_path / "models.db")) as db:
            found.extend([usage.by_day_and_job(db)[0].spending, *traces.latest(db).values()])
        await trio.sleep_forever()

    found = []
    async with modelled(tmp_path, {"main": StandInModel(look_as_the_next_process_would)}) as it:
        with trio.move_on_after(5):
            await it.ask(reply_tokens=400)
        spending, trace = found
        assert spending.output_tokens == 400 < spending.tokens == await it.tokens()
        assert (trace.outcome, trace.parts[-1].text) == ("unfinished", "Hello")


async def test_room_for_reasoning_is_reserved_too(tmp_path, autojump_clock):
    main = StandInModel(lambda call: Reply(reasoning="想" * call.body["max_tokens"], cut_off=True))
    async with modelled(tmp_path, {"main": main}, daily_tokens=2000) as it:
        assert (await it.failure()).fault is Fault.BUDGET
    assert 0 < paid(main) < 2000


async def test_a_server_that_reports_no_usage_is_charged_the_estimate(tmp_path, autojump_clock):
    main = StandInModel(lambda call: "好的，没问题。" * 20)
    main.sends_usage = False
    async with modelled(tmp_path, {"main": main}) as it:
        await it.ask("今天看什么？" * 50, reply_tokens=2000)
        assert paid(main) <= await it.tokens() < 1.25 * paid(main)


async def test_a_call_that_timed_out_is_taken_as_paid_for(tmp_path, autojump_clock):
    main = wordy()
    main.misbehave("hang")
    async with modelled(tmp_path, {"main": main}) as it:
        await it.ask(reply_tokens=400)
        assert await it.tokens() > paid(main) + 400


async def test_usage_gives_tokens_cache_hits_and_cost_by_job(tmp_path, autojump_clock):
    main = StandInModel()
    prices = {"input_price": 2, "cached_price": 0.5, "output_price": 8}
    async with modelled(tmp_path, {"main": main}, each=prices) as it:
        for priority in (Priority.DIALOGUE, Priority.EVALUATION, Priority.EVALUATION):
            await it.ask("咖啡" * 200, priority)
        dialogue, evaluation = await it.usage()
    read, cached = main.calls[1].input_tokens, main.calls[1].cached_tokens
    assert cached > 0
    assert (dialogue.job, dialogue.spending.calls, dialogue.spending.cached_tokens) == ("dialogue", 1, 0)
    cost = 2 * (2 * (read - cached) + 0.5 * cached + 8) / 1e6
    assert evaluation.spending == usage.Spending(2, 2 * read, 2 * cached, 2, pytest.approx(cost))


async def test_nothing_is_sent_that_cannot_be_counted(tmp_path, autojump_clock):
    main = wordy()
    async with modelled(tmp_path, {"main": main}) as it:
        await it.around.database.write(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
        failure = await it.failure("咖啡" * 5000)
    assert (failure.fault, main.calls) == (Fault.BUDGET, [])
    assert "full" in failure.text.en


@pytest.mark.parametrize(("scrub", "sent"), [(True, "电话[phone]"), (False, "电话13912345678")])
async def test_a_trace_shows_what_left_the_machine(tmp_path, autojump_clock, scrub, sent):
    main = wordy()
    async with modelled(tmp_path, {"main": main}, scrub=scrub) as it:
        reply = await it.ask("电话13912345678")
        [trace] = await it.traces()
        assert await it.around.database.read(lambda db: (traces.get(db, 1), traces.get(db, 2))) == (
            trace,
            None,
        )
    assert [part.text for part in trace.parts] == [main.calls[0].system, main.calls[0].prompt]
    assert (main.calls[0].prompt, trace.reply, trace.took_s, trace.outcome) == (sent, reply, 1, "ok")


async def test_traces_are_bounded(tmp_path, autojump_clock, monkeypatch):
    monkeypatch.setattr(traces, "KEPT", 3)
    async with modelled(tmp_path, {"main": StandInModel()}) as it:
        for text in "abcde":
            await it.ask(text)
        assert [trace.parts[-1].text for trace in await it.traces()] == list("cde")
