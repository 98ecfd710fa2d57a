from collections import Counter

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from supervision.mailbox import ActorGone, Mailbox
from supervision.supervisor import KNOCK_ON_S, Child, GaveUp, Ration, State, Strategy, Supervisor
from tests.virtual_time import run_virtually

# Under this, a single restart that was counted would fail the tree.
NO_RESTARTS = Ration(restarts=0)
A_MOMENT_S = 0.001


class Cast:
    """Actors that count their lives, and crash for as long as they are broken."""

    def __init__(self):
        self.begun, self.alive, self.broken = Counter(), Counter(), set()

    def child(self, name, work=trio.sleep_forever, mailbox=None, park_s=None, *, starts_s=0, stops_s=0):
        async def run(started):
            self.begun[name] += 1
            self.alive[name] += 1
            assert self.alive[name] == 1
            try:
                await trio.sleep(starts_s)
                started()
                if name in self.broken:
                    raise ValueError("a bug")
                await work()
            finally:
                with trio.CancelScope(shield=True):
                    await trio.sleep(stops_s)
                self.alive[name] -= 1

        return Child(name, run, mailbox, park_s)


def everyone(statistics):
    return {name: a for one in statistics for name, a in {one.name: one, **everyone(one.children)}.items()}


def states(root):
    return {actor.state for actor in everyone(root.statistics()).values()}


def answering(mailbox):
    async def work():
        async for reply in mailbox:
            await trio.sleep(1)
            reply("answer")

    return work


def asking(mailbox):
    async def work():
        async with trio.open_nursery():
            while True:
                await mailbox.ask(lambda reply: reply)

    return work


@given(
    st.lists(st.tuples(st.sampled_from([0, 0.05, 0.3, 2]), st.sampled_from([*"abcde", "sub"])), max_size=25),
    st.sampled_from(Strategy),
    st.sampled_from([0, 0.2]),
    st.integers(),
)
def test_however_requests_overlap_none_is_a_crash_and_each_gives_a_fresh_start(
    presses, strategy, takes_s, seed
):
    cast, mailbox = Cast(), Mailbox(2)
    works = {"a": answering(mailbox), "c": asking(mailbox), "e": asking(mailbox)}
    a, b, c, d, e = (
        cast.child(
            name,
            works.get(name, trio.sleep_forever),
            mailbox if name == "a" else None,
            starts_s=takes_s,
            stops_s=takes_s,
        )
        for name in "abcde"
    )

    async def main():
        below = Supervisor("sub", [b, c, d], strategy, NO_RESTARTS)
        root, begun_before = Supervisor("root", [a, below.as_child(), e], ration=NO_RESTARTS), {}
        async with root.running():
            for after_s, name in presses:
                await trio.sleep(after_s)
                begun_before |= {one: cast.begun[one] for one in ("bcd" if name == "sub" else name)}
                assert root.restart(name)
            await trio.sleep(60)
            actors = everyone(root.statistics()).values()
            assert {(one.state, one.restarts, one.last_error) for one in actors} == {(State.RUNNING, 0, "")}
            assert Counter({one.name: one.requested_restarts for one in actors}) == Counter(
                n for _, n in presses
            )
            assert all(cast.begun[name] > before for name, before in begun_before.items())
            assert cast.alive == Counter("abcde")

    run_virtually(main, seed=seed)


@pytest.mark.parametrize(("strategy", "again"), [(Strategy.ONE_FOR_ONE, "b"), (Strategy.REST_FOR_ONE, "bc")])
async def test_it_restarts_at_once_with_those_that_depend_on_it(strategy, again, autojump_clock):
    cast = Cast()
    root = Supervisor("root", [cast.child(name) for name in "abc"], strategy, NO_RESTARTS)
    async with root.running():
        assert root.restart("b") and not root.restart("nobody")
        await trio.sleep(A_MOMENT_S)
        assert cast.begun == Counter("abc" + again)


@pytest.mark.parametrize("name", ["sources", "source", "link", "producer"])
@pytest.mark.parametrize(("after_s", "state"), [(5, State.RUNNING), (50, State.PARKED)])
async def test_what_is_backing_off_parked_or_stopped_is_revived_at_once(name, after_s, state, autojump_clock):
    cast, ration = Cast(), Ration(restarts=1, first_delay_s=10)
    source = Supervisor("source", [cast.child("link"), cast.child("producer")], Strategy.REST_FOR_ONE, ration)
    sources = Supervisor("sources", [source.as_child(park_s=900)], ration=NO_RESTARTS)
    root = Supervisor("root", [sources.as_child()], ration=NO_RESTARTS)
    async with root.running():
        cast.broken.add("link")
        root.kill("link")
        await trio.sleep(after_s)
        assert sources.statistics()[0].state is state and not +cast.alive
        cast.broken.clear()
        root.restart(name)
        await trio.sleep(A_MOMENT_S)
        assert states(root) == {State.RUNNING}


async def test_what_is_queued_survives_a_restart_of_its_supervisor(autojump_clock):
    cast, mailbox = Cast(), Mailbox(3)
    root = Supervisor("root", [Supervisor("sub", [cast.child("a", mailbox=mailbox)]).as_child()])
    async with root.running():
        mailbox.offer("a message")
        root.restart("sub")
        await trio.sleep(1)
        actor = everyone(root.statistics())["a"]
        assert (cast.begun["a"], actor.queue_depth, actor.queue_capacity) == (2, 1, 3)


async def test_one_that_is_slow_to_stop_holds_up_no_other(autojump_clock):
    cast = Cast()
    root = Supervisor("root", [cast.child("slow", stops_s=100), cast.child("other")])
    async with root.running():
        root.restart("slow")
        await trio.sleep(1)
        root.kill("other")
        await trio.sleep(1)
        assert cast.begun == {"slow": 1, "other": 2}


async def test_a_real_crash_just_after_a_request_still_counts(autojump_clock):
    cast = Cast()
    root = Supervisor("root", [cast.child("a")], ration=NO_RESTARTS)
    with pytest.raises(GaveUp, match="a bug"):
        async with root.running():
            cast.broken.add("a")
            root.restart("a")
            await trio.sleep(1)


async def test_a_lost_ask_is_excused_only_for_a_while(autojump_clock):
    cast, nobody = Cast(), Mailbox(1)
    root = Supervisor("root", [cast.child("a"), cast.child("asker", asking(nobody))], ration=NO_RESTARTS)
    with pytest.raises(GaveUp, match=ActorGone.__name__):
        async with root.running():
            root.restart("a")
            nobody.close()
            await trio.sleep(100)
    assert trio.current_time() == pytest.approx(KNOCK_ON_S, abs=0.2)
