"""The end of a life: every fault stops, and the supervisors must set things right with no restart of the whole."""

import trio

from actors.contracts.world import DAY_S, HOUR_S
from actors.discovery.producer import REFILL_AT
from gateway.operations import table
from tests.samples import TOPICS
from tests.simulation import invariants
from tests.simulation.steps import Look, Reshuffle, Switch
from tests.simulation.troubles import SetClock, end_troubles, sleep

LOOK_EVERY_S = 400


async def let_faults_end(life, app):
    await trio.sleep(1)
    end_troubles(life)
    await SetClock(0).happen(life, app)
    await trio.sleep(90)
    await app.wait_until_up()
    starts = app.starts
    # Cool-downs and the day's allowances are meant to outlast the faults.
    sleep(life, DAY_S)
    for _ in range(5):
        life.outside.publish()
    # What the person does prompts the sources, so they do it during one last outage, and nothing after it.
    life.outside.go_down()
    for source in life.person.sources[:2]:
        if source not in app.tree.around.shares:
            await Switch(source, True).happen(life, app)
    await app(table.ADD_INTERESTS, interests=list(TOPICS))
    await Reshuffle(10).happen(life, app)
    await trio.sleep(20)
    life.outside.behave()
    await _within(
        5 * HOUR_S, life, app, everything_runs, the_pool_is_full, every_message_is_answered, all_is_settled
    )
    if life.person.ends_idle:
        await idle_time_is_free(life)
    await Look().happen(life, app)
    shown = len(life.cards)
    await Reshuffle(10).happen(life, app)
    assert len(life.cards) == shown + 10
    assert app.starts == starts


async def _within(limit_s, life, app, *promises):
    ends_s = trio.current_time() + limit_s
    while True:
        await trio.sleep(LOOK_EVERY_S)
        invariants.check_always(life)
        try:
            for promise in promises:
                await promise(life, app)
        except AssertionError:
            if trio.current_time() > ends_s:
                raise
        else:
            return


async def idle_time_is_free(life):
    await trio.sleep(5 * HOUR_S)
    calls = len(life.model.calls)
    await trio.sleep(DAY_S)
    assert len(life.model.calls) == calls


async def everything_runs(life, app):
    actors = (await app(table.ACTORS))["items"]
    assert not (stopped := [one for one in actors if one["state"] != "running"]), stopped
    assert not (resting := [name for name, link in app.tree.links.items() if link.is_resting]), resting


async def the_pool_is_full(life, app):
    available = (await app(table.STATUS))["pool_available_count"]
    assert (1 - REFILL_AT) * life.target <= available <= life.target, app.tree.keeper.stock.value


async def every_message_is_answered(life, app):
    """QQ's bridge has no cursor, so it loses what it sends to a dying connection."""
    owed = {
        word for word, (name, number) in life.texted.items() if name == "wechat" or number in life.audit.inbox
    }
    assert not (lost := owed - life.audit.words_heard), lost
    assert not life.db.execute("SELECT 1 FROM inbox WHERE stage != 'answered'").fetchall()
    assert not life.db.execute("SELECT 1 FROM turns WHERE status = 'pending'").fetchall()


async def all_is_settled(life, app):
    """Memory agrees with the disk, and nothing is left half done."""
    status = await app(table.STATUS)
    unseen = life.db.execute(
        "SELECT 1 FROM pool WHERE item_key NOT IN (SELECT item_key FROM seen)"
    ).fetchall()
    assert status["pool_available_count"] + status["pool_pending_count"] == len(unseen)
    assert status["work"] == [], status["work"]
    assert await app.tree.recall.unindexed() == 0
    assert not [word for word in life.forgotten_words if await app.tree.recall.search(word)]
    assert not life.db.execute("SELECT 1 FROM queries WHERE state = 'running'").fetchall()
    assert not life.db.execute("SELECT 1 FROM writes WHERE state IN ('prepared', 'sending')").fetchall()
    assert not life.db.execute("SELECT 1 FROM forgetting_jobs").fetchall()
