import trio

from actors.taste.learner import LONGEST_BURST_S, LULL_S
from tests.in_process import product
from tests.samples import item, videos


async def test_learning_waits_for_a_lull_in_events_but_not_for_ever(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        taste, began, learned_at = app.tree.learner.taste, trio.current_time(), {}
        await trio.sleep(LULL_S / 2)
        for video in videos(20):
            await app.did("view", [video])
            await trio.sleep(LULL_S / 2)
            learned_at.setdefault(taste.value.position, trio.current_time() - began)
        [(before, _), (_, during_s)] = learned_at.items()
        assert before == 0
        assert LONGEST_BURST_S <= during_s <= LONGEST_BURST_S + 2 * LULL_S
        await trio.sleep(LULL_S)
        assert taste.value.position == 80


async def test_a_few_new_offers_wait_for_more_before_they_cause_a_fit(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        learn, offers = app.tree.learner.learn, [item(number) for number in range(111)]
        first = await learn(offers[:100])
        assert await learn(offers[100:110]) is first
        assert await learn(offers[110:]) is not first
