from attrs import evolve

from actors.contracts.world import DAY_S
from gateway.operations import table
from tests.in_process import product
from tests.standins.network import virtual_world


async def test_a_turn_from_when_the_clock_was_ahead_is_forgotten_too(tmp_path, autojump_clock):
    right = virtual_world()
    async with product(tmp_path, world=evolve(right, now=lambda: right.now() + 400 * DAY_S)) as app:
        await app(table.SAY, message="remember 火锅")
    async with product(tmp_path, world=right) as app:
        await app(table.FORGET, matching="火锅")
        assert (await app(table.TURNS))["items"] == []
