"""Looks that find nothing new must not score the pool again."""

import trio

from actors.contracts.world import HOUR_S
from actors.discovery import evaluator
from gateway.operations import table
from tests.in_process import NO_DELIVERY, product
from tests.samples import videos
from tests.standins.critic import IN_PROCESS, Critic


async def test_a_dry_source_and_an_idle_model_cost_no_ranking(tmp_path, autojump_clock, monkeypatch):
    hosts, settings = {"model.example": Critic()}, NO_DELIVERY + IN_PROCESS
    async with product(tmp_path, hosts, settings=settings, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(5))
        await trio.sleep(2 * HOUR_S)
        appraisal, looks = app.tree.keeper.shelf.value.appraisal, []
        monkeypatch.setattr(evaluator, "next_batch", lambda *grounds: looks.append(grounds) or [])
        await trio.sleep(2 * HOUR_S)
        assert app.tree.keeper.shelf.value.appraisal is appraisal
        assert len(looks) < 20
