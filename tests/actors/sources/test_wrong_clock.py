import pytest
import trio
from attrs import evolve

from actors.contracts.source import Searches
from actors.contracts.world import DAY_S, HOUR_S
from storage.wording import Refusal
from tests.in_process import bilibili_hosts, product
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.network import EPOCH_S, virtual_world


@pytest.mark.parametrize(("ahead_s", "goes_on"), [(HOUR_S, True), (400 * DAY_S, False)])
async def test_a_cool_down_does_not_wait_for_the_date_of_a_clock_that_was_far_ahead(
    tmp_path, autojump_clock, ahead_s, goes_on
):
    site, skew_s = StandInBilibili(videos(5)), ahead_s
    world = evolve(virtual_world(bilibili_hosts(site)), now=lambda: EPOCH_S + trio.current_time() + skew_s)
    async with product(tmp_path, world=world) as app:
        link = app.tree.links["bilibili"]

        async def search():
            return await link.use(Searches, lambda client: client.search("天文", 1), asked_by_user=True)

        site.misbehave("412")
        with pytest.raises(Refusal):
            await search()
        skew_s = 0
        assert link.is_resting == goes_on
        assert goes_on or (await search() and await search())
