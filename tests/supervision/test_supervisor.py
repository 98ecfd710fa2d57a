from collections import Counter
from functools import partial
from itertools import pairwise

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from supervision.mailbox import ActorGone, Mailbox
from supervision.supervisor import Child, GaveUp, Ration, State, Strategy, Supervisor
from tests.virtual_time import run_virtually

GENEROUS = Ration(restarts=1000, first_delay_s=0.1, longest_delay_s=0.4)


def logged(name, log, *, takes_s=0.0):
    async def run(started):
        try:
            log.append(("starting", name))
            await trio.sleep(takes_s)
            log.append(("ready", name))
            started()
            await trio.sleep_forever()
        finally:
            log.append(("ended", name))

    return Child(name, run)


def crashing(times):
    async def run(started):
        times.append(trio.current_time())
        started()
        raise ValueError("a bug")

    return run


@given(st.lists(st.floats(0, 5), min_size=1, max_size=6), st.sampled_from(Strategy), st.integers())
def test_children_start_in_order_and_stop_in_reverse(start_times, strategy, seed):
    log = []

    async def main():
        children = [logged(str(n), log, takes_s=takes_s) for n, takes_s in enumerate(start_times)]
        async with Supervisor("root", children, strategy).running():
            log.append(("running", ""))

    run_virtually(main, seed=seed)
    names = [str(n) for n in range(len(start_times))]
    starts = [(step, name) for name in names for step in ("starting", "ready")]
    assert log == [*starts, ("running", ""), *(("ended", name) for name in reversed(names))]


@given(st.lists(st.integers(0, 3), max_size=8), st.sampled_from(Strategy), st.integers())
def test_a_crash_restarts_the_child_alone_or_with_those_after_it(victims, strategy, seed):
    log = []

    async def main():
        root = Supervisor("root", [logged(str(n), log) for n in range(4)], strategy, GENEROUS)
        async with root.running():
            for victim in victims:
                log.clear()
                assert root.kill(str(victim))
                await trio.sleep(1)
                affected = [
                    str(n) for n in range(victim, 4 if strategy is Strategy.REST_FOR_ONE else victim + 1)
                ]
                assert [name for step, name in log if step == "ended"] == [affected[0], *affected[:0:-1]]
                assert [name for step, name in log if step == "ready"] == affected
            assert {int(a.name): a.restarts for a in root.statistics() if a.restarts} == Counter(victims)

    run_virtually(main, seed=seed)


@given(
    st.lists(st.tuples(st.floats(0, 0.5), st.sampled_from("abc")), max_size=20),
    st.sampled_from(Strategy),
    st.integers(),
)
def test_however_kills_overlap_each_child_ends_up_running_once(kills, strategy, seed):
    log = []

    async def main():
        root = Supervisor("root", [logged(name, log, takes_s=0.2) for name in "abc"], strategy, GENEROUS)
        async with root.running():
            for after_s, name in kills:
                await trio.sleep(after_s)
                root.kill(name)
            await trio.sleep(10)
            assert [actor.state for actor in root.statistics()] == [State.RUNNING] * 3
            assert [log.count(("starting", name)) - log.count(("ended", name)) for name in "abc"] == [1, 1, 1]

    run_virtually(main, seed=seed)


@given(st.integers(0, 7))
def test_restarts_back_off_and_then_escalate(restarts):
    times = []

    async def main():
        ration = Ration(restarts, within_s=1000, first_delay_s=1, longest_delay_s=8)
        with pytest.raises(GaveUp, match="bad: ValueError: a bug"):
            async with Supervisor("root", [Child("bad", crashing(times))], ration=ration).running():
                await trio.sleep_forever()

    run_virtually(main)
    assert [later - earlier for earlier, later in pairwise(times)] == [
        1,
        2,
        4,
        8,
        8,
        8,
        8,
    ][:restarts]


async def test_rare_crashes_never_use_up_the_ration(autojump_clock):
    root = Supervisor("root", [logged("a", [])], ration=Ration(restarts=1, within_s=10))
    async with root.running():
        for _ in range(5):
            root.kill("a")
            await trio.sleep(11)
        assert [(a.state, a.restarts, a.last_error) for a in root.statistics()] == [
            (State.RUNNING, 5, "killed")
        ]


async def test_a_subtree_that_gives_up_is_parked_and_tried_again_while_its_sibling_runs_on(autojump_clock):
    times, log, mailbox = [], [], Mailbox(1)
    subtree = Supervisor("source", [Child("bad", crashing(times), mailbox)], ration=Ration(restarts=1))
    root = Supervisor("root", [subtree.as_child(park_s=100), logged("good", log)], ration=Ration(restarts=0))
    async with root.running():
        await trio.sleep(50)
        parked, good = root.statistics()
        assert (parked.state, parked.children[0].last_error) == (State.PARKED, "ValueError: a bug")
        assert (good.state, good.restarts, len(times)) == (State.RUNNING, 0, 2)
        with pytest.raises(ActorGone):
            await mailbox.ask(lambda reply: reply)
        await trio.sleep(60)
        assert len(times) == 4


@given(
    st.lists(st.tuples(st.floats(0, 8), st.floats(0, 2), st.floats(0.1, 6)), min_size=1, max_size=15),
    st.lists(st.floats(0, 3), max_size=4),
    st.integers(1, 3),
    st.integers(),
)
def test_every_ask_ends_in_its_own_reply_a_death_or_a_timeout(asks, kills, capacity, seed):
    mailbox, handled, outcomes = Mailbox(capacity), [], {}

    async def echo(started):
        started()
        async for number, takes_s, reply in mailbox:
            assert number not in outcomes, "an abandoned ask was acted on"
            handled.append(number)
            await trio.sleep(takes_s)
            reply(number)

    async def asker(number, at_s, takes_s, timeout_s):
        await trio.sleep(at_s)
        try:
            outcomes[number] = await mailbox.ask(lambda reply: (number, takes_s, reply), timeout_s)
        except (ActorGone, trio.TooSlowError) as ending:
            outcomes[number] = type(ending)
        assert trio.current_time() <= at_s + timeout_s + 1e-9
        assert mailbox.depth <= capacity

    async def main():
        root = Supervisor("root", [Child("echo", echo, mailbox)], ration=GENEROUS)
        async with trio.open_nursery() as askers, root.running():
            for number, ask in enumerate(asks):
                askers.start_soon(partial(asker, number, *ask))
            for after_s in kills:
                await trio.sleep(after_s)
                root.kill("echo")
            await trio.sleep(3)
            assert root.statistics()[0].last_error in ("", "killed")

    run_virtually(main, seed=seed)
    assert all(outcomes[number] in (number, ActorGone, trio.TooSlowError) for number in range(len(asks)))
    assert len(handled) == len(set(handled))


async def test_a_death_fails_the_ask_in_hand_at_once_and_the_successor_answers_the_queued_one(autojump_clock):
    mailbox, outcomes = Mailbox(4), []

    async def slow(started):
        started()
        async for reply in mailbox:
            await trio.sleep(5)
            reply("answer")

    async def ask():
        try:
            outcomes.append(await mailbox.ask(lambda reply: reply))
        except ActorGone:
            outcomes.append(("gone", trio.current_time()))

    root = Supervisor("root", [Child("slow", slow, mailbox)])
    async with root.running(), trio.open_nursery() as nursery:
        nursery.start_soon(ask)
        nursery.start_soon(ask)
        await trio.sleep(1)
        assert root.statistics()[0].queue_depth == 1
        root.kill("slow")
    assert outcomes == [("gone", 1), "answer"]
