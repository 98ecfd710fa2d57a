import pytest
import trio

from gateway.operations import table
from storage.wording import Refusal
from tests.actors.soul.people import Person, running
from tests.in_process import bilibili_hosts, event, product
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.critic import Critic
from tests.standins.network import EPOCH_S

VIDEOS = videos(40)


async def statuses(app):
    return " ".join(stage["status"] for stage in (await app(table.INIT_STATUS))["stages"])


async def refusal_code(app, **request):
    with pytest.raises(Refusal) as refusal:
        await app(table.INIT, **request)
    return refusal.value.code


async def test_events_are_rejected_until_set_up_begins_and_each_stage_tells_the_truth(
    tmp_path, autojump_clock
):
    site = StandInBilibili(VIDEOS, now=lambda: EPOCH_S + trio.current_time())
    sent = [event("view", VIDEOS[0])]
    async with product(tmp_path, bilibili_hosts(site), scheduled=True) as app:
        assert [one["reason"] for one in (await app(table.EVENTS, events=sent))["rejected"]] == [
            "not_initialized"
        ]
        assert await statuses(app) == "pending pending pending pending"
        assert await refusal_code(app) == "no_sources_selected"
        started = await app(table.INIT, sources=["bili"])
        assert (started["current_stage"], "Type an interest" in started["reason"]) == (1, True)
        assert (await app(table.EVENTS, events=sent))["accepted"] == 1
        await app(table.ADD_INTERESTS, interests=["天文"])
        await trio.sleep(120)
        assert await statuses(app) == "done done done done"
        assert await refusal_code(app) == "already_initialized"
    async with product(tmp_path, bilibili_hosts(site), scheduled=True) as app:
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=False)
        assert (await app(table.INIT_STATUS))["completed"]


async def test_a_failing_model_names_its_cause_holds_up_no_card_and_resumes_after_a_restart(
    tmp_path, autojump_clock
):
    model = Critic(key="the right key")
    async with running(tmp_path, model) as app:
        await Person(app).watch(美食=10)
        await trio.sleep(60)
        assert await statuses(app) == "done done failed failed"
        await app.stock(VIDEOS)
        assert (await statuses(app), len(await app.cards(10))) == ("done done failed done", 10)
        assert "key" in (await app(table.INIT_STATUS))["reason"]
    model.key, model.delay_s = None, 20
    async with running(tmp_path, model) as app:
        await trio.sleep(10)
        assert await statuses(app) == "done done running done"
        assert await refusal_code(app) == "already_running"
        await trio.sleep(120)
        assert (await app(table.INIT_STATUS))["completed"]
        assert (await app(table.PROFILE))["core_traits"] == ["curious"]


async def test_starting_again_clears_what_the_model_thought_and_keeps_the_users_word(
    tmp_path, autojump_clock
):
    model = Critic()
    async with running(tmp_path, model) as app:
        await Person(app).watch(美食=10)
        await app.stock(VIDEOS)
        await app(table.EDIT_PROFILE, target="core.core_traits", op="add", value="stubborn")
        await trio.sleep(600)
        await app(table.INIT, force=True, reset_cognition=True)
        assert (await app(table.PROFILE))["core_traits"] == ["stubborn"]
        await trio.sleep(600)
        assert (await app(table.PROFILE))["core_traits"] == ["stubborn", "curious"]
