import trio
from hypothesis import given
from hypothesis import strategies as st

from supervision.broadcast import Broadcast
from supervision.lane import Lane
from supervision.latest import Latest, wait_for_change
from tests.virtual_time import run_virtually


@given(st.lists(st.integers()), st.integers(1, 5))
def test_a_listener_that_never_reads_blocks_nobody_and_keeps_the_newest(published, capacity):
    async def main():
        news = Broadcast()
        with news.listen(capacity) as heard:
            for item in published:
                news.publish(item)
            return [heard.receive_nowait() for _ in range(heard.statistics().current_buffer_used)]

    assert run_virtually(main) == published[-capacity:]


@given(st.lists(st.floats(0, 2), min_size=1), st.floats(0, 3), st.integers())
def test_a_slow_follower_may_skip_snapshots_but_always_reaches_the_last(gaps, works_s, seed):
    latest, followed = Latest(0), []

    async def follow():
        while True:
            followed.append(latest.value)
            await trio.sleep(works_s)
            await wait_for_change(latest, since=(followed[-1],))

    async def main():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(follow)
            for gap_s in gaps:
                await trio.sleep(gap_s)
                latest.publish(latest.value + 1)
            await trio.sleep(10)
            nursery.cancel_scope.cancel()

    run_virtually(main, seed=seed)
    assert followed == sorted(set(followed))
    assert followed[-1] == len(gaps)


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans(), st.integers(1, 9)), max_size=12), st.integers())
def test_a_lane_runs_one_at_a_time_urgent_first_and_survives_cancellation(callers, seed):
    lane, inside, urgent_since = Lane(), [], {}

    async def call(number, at_s, urgent, patience_s):
        await trio.sleep(at_s + 0.01 * number)
        if urgent:
            urgent_since[number] = trio.current_time()
        with trio.move_on_after(patience_s):
            async with lane.turn(urgent=urgent):
                urgent_since.pop(number, None)
                assert not inside
                assert urgent or all(
                    since_s > trio.current_time() - 1e-6 for since_s in urgent_since.values()
                )
                inside.append(number)
                try:
                    await trio.sleep(1.005)
                finally:
                    inside.clear()
        urgent_since.pop(number, None)

    async def main():
        async with trio.open_nursery() as nursery:
            for number, caller in enumerate(callers):
                nursery.start_soon(call, number, *caller)
        with trio.fail_after(0.001):
            async with lane.turn(urgent=False):
                return "free"

    assert run_virtually(main, seed=seed) == "free"
