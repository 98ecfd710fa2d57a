"""A host that retries, and reuses ids, while actors die and the process restarts: an id does one thing, once."""

import shutil
import tempfile
from itertools import groupby
from pathlib import Path

import pytest
import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.operations import table
from tests.gateway.bridge.hosting import FAILED, INVALID, SETTINGS, host_of, settle_in
from tests.in_process import product
from tests.standins.network import virtual_world
from tests.virtual_time import run_virtually

VICTIMS = {"submit_feedback": "keeper", "respond_delight": "keeper", "chat": "conversation"}
# The skill, the id, which of two actions it is, and what strikes it after how many turns of the loop.
ATTEMPTS = st.tuples(
    st.sampled_from(list(VICTIMS)),
    st.sampled_from("ab"),
    st.integers(0, 1),
    st.sampled_from(["nothing", "kill", "give up"]),
    st.integers(0, 16),
)


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    home = tmp_path_factory.mktemp("lived-in")

    async def begin():
        async with product(home, settings=SETTINGS, scheduled=True) as app:
            await settle_in(app)
            return (await app.cards(1))[0]["id"], (await app(table.DELIGHTS))["items"][0]["bvid"]

    return home, *run_virtually(begin)


def request_for(skill, name, action, card, delight):
    verdict = ("like", "dislike")[action]
    return {
        "submit_feedback": {"recommendation_id": card, "feedback_type": verdict, "request_id": name},
        "respond_delight": {"bvid": delight, "response": verdict, "request_id": name},
        "chat": {"message": f"hello {action}", "turn_id": name},
    }[skill]


async def attempt(app, skill, request, blow, after):
    """The outcome, or None if the host never heard one."""
    outcome = None

    async def strike():
        for _ in range(after):
            await trio.lowlevel.checkpoint()
        if blow == "kill":
            assert app.tree.supervisor.kill(VICTIMS[skill])
        elif blow == "give up":
            nursery.cancel_scope.cancel()

    with trio.fail_after(600):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(strike)
            outcome = await host_of(app)(skill, **request)
    if blow == "kill":
        await trio.sleep(61)
    return None if outcome == FAILED else outcome


async def live(folder, steps, card, delight):
    heard, before = {}, None
    lives = [
        list(some) for is_restart, some in groupby(steps, lambda step: step == "restart") if not is_restart
    ]
    for number, attempts in enumerate(lives, 1):
        async with product(folder, world=virtual_world(seed=number)) as app:
            before = before or await recorded(app)
            for skill, name, action, blow, after in attempts:
                outcome = await attempt(
                    app, skill, request_for(skill, name, action, card, delight), blow, after
                )
                assert outcome is not None or blow != "nothing"
                heard.setdefault((skill, name), []).append((action, outcome))
    async with product(folder, world=virtual_world(seed=99)) as app:
        for (skill, name), told in heard.items():
            for action in (0, 1):
                told.append(
                    (action, await host_of(app)(skill, **request_for(skill, name, action, card, delight)))
                )
            check_one_id(skill, [(action, outcome) for action, outcome in told if outcome is not None])
        chats = sum(skill == "chat" for skill, _ in heard)
        assert await recorded(app) == (before[0] + len(heard) - chats, before[1] + chats)


async def recorded(app):
    feedback = "SELECT count(*) FROM events WHERE kind = 'feedback'"
    [counts] = await app.rows(f"SELECT ({feedback}), (SELECT count(*) FROM turns WHERE ref IS NULL)")
    return counts


def check_one_id(skill, told):
    accepted = [(action, outcome) for action, outcome in told if outcome != INVALID]
    (winner, first), *repeats = accepted
    if skill == "chat":
        assert [outcome for _, outcome in repeats] == [first] * len(repeats)
    else:
        assert repeats == [(winner, first | {"duplicate": True})] * len(repeats)
        assert all(outcome == INVALID for action, outcome in told if action != winner)
        assert all(outcome != INVALID for action, outcome in told if action == winner)


@settings(max_examples=12)
@given(st.tuples(ATTEMPTS, st.lists(ATTEMPTS | ATTEMPTS | st.just("restart"), min_size=5, max_size=12)))
@example(
    (
        ("submit_feedback", "a", 0, "nothing", 0),
        ["restart", *((skill, "a", 1, "give up", after) for skill in VICTIMS for after in range(0, 16, 2))],
    )
)
def test_an_id_does_one_thing_once(lived_in, steps):
    home, card, delight = lived_in
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(
            live, shutil.copytree(home, Path(folder) / "home"), [steps[0], *steps[1]], card, delight
        )
