"""Lives in which the person keeps pressing Restart in the console."""

import os
import tempfile
from pathlib import Path

import trio
from attrs import frozen
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.operations import table
from tests.simulation.life import Life
from tests.simulation.steps import ACTORS, Answer, Import, Reshuffle, Wait, Watch, person
from tests.virtual_time import run_virtually


@frozen
class Press:
    """Some checkpoints into whatever happens next, and again and again after that."""

    actor: str
    checkpoints: int
    times: int = 10

    async def happen(self, life, app):
        life.background.start_soon(self._press, app)

    async def _press(self, app):
        for _ in range(self.times):
            for _ in range(self.checkpoints):
                await trio.lowlevel.checkpoint()
            await app(table.RESTART_ACTOR, name=self.actor)


class NothingCrashed:
    async def happen(self, life, app):
        await trio.sleep(60)
        actors = (await app(table.LOAD))["actors"]
        # The count is lost if the tree fails and is started again.
        life.presses = sum(actor["requested_restarts"] for actor in actors)
        assert [(a["name"], a["last_error"]) for a in actors if a["restarts"] or a["last_error"]] == []


presses = st.builds(Press, st.sampled_from(ACTORS), st.integers(0, 120), st.sampled_from([1, 10]))
scenes = st.tuples(
    presses, person, st.builds(Reshuffle, st.integers(1, 12)), st.builds(Wait, st.integers(0, 8))
)
IN_THE_MIDST_OF_WRITES = [
    (Press(actor, checkpoints), step, Reshuffle(3), Wait(1))
    for checkpoints in (7, 40)
    for actor, step in [
        ("keeper", Answer(0, "like")),
        ("journal", Watch("篮球", "view")),
        ("learner", Import("美食")),
        ("profiler", Watch("园艺", "like")),
    ]
]


@settings(max_examples=int(os.environ.get("LIVES", "2")))
@given(st.lists(scenes, min_size=4, max_size=8), st.integers(0, 2**32), st.booleans())
@example(IN_THE_MIDST_OF_WRITES, 1, True)
def test_restarts_on_request_lose_nothing_acknowledged_and_fail_nobody(scenes, seed, with_models):
    steps = [Reshuffle(5), *(step for scene in scenes for step in scene), NothingCrashed()]
    with tempfile.TemporaryDirectory() as folder:
        life = Life(Path(folder), seed, with_models)
        # The life asserts every invariant after each step.
        run_virtually(life.live, steps, seed=seed)
    assert (life.crashes, life.presses) == ([], sum(press.times for press, *_ in scenes))
