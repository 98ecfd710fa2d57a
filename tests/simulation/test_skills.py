"""Switches, faults, kills, forgetting and restarts in any order: only what is enabled runs, and serving never waits."""

import tempfile
from contextlib import suppress
from pathlib import Path

import trio
from attrs import evolve
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.skills.runner import LONGEST_PARK_S
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.skills.skilled import SETTINGS, enable, use_tool, write_skill
from tests.in_process import product
from tests.standins.books import StandInBooks
from tests.standins.network import virtual_world
from tests.standins.skill_process import FAULTS, StandInSkills
from tests.virtual_time import run_virtually

NAMES = ("one", "two")
STEPS = st.tuples(
    st.sampled_from(
        ("enable", "enable", "disable", "discover", "kill", "kill roster", "forget", "mend", *FAULTS)
    ),
    st.sampled_from(NAMES),
    # How long it runs before the next step begins.
    st.sampled_from((0, 0.15, 3, 100)),
)


class Life:
    def __init__(self):
        self.skills, self.enabled, self.ever_faulty = StandInSkills(), set(), set()

    async def take(self, app, nursery, step, name):
        if step in ("enable", "disable"):
            try:
                await enable(app, name, step == "enable")
                self.enabled = self.enabled | {name} if step == "enable" else self.enabled - {name}
            except Refusal:
                assert self.skills.faults.get(name)
        elif step == "discover":
            nursery.start_soon(quietly, app, table.DISCOVER)
        elif step.startswith("kill"):
            app.tree.supervisor.kill("roster" if step == "kill roster" else f"skill:{name}")
            await trio.sleep(11)
        elif step == "forget":
            await app(table.FORGET, matching="moons")
        else:
            self.skills.faults[name] = None if step == "mend" else step
            self.ever_faulty |= {name} if step in FAULTS else set()

    async def check(self, app):
        began_s = trio.current_time()
        cards = await app.cards(2)
        assert trio.current_time() == began_s, "serving waited"
        assert all({card["source_platform"], *card["remarks"]} <= self.enabled for card in cards)
        alive = self.skills.alive()
        assert set(alive) <= self.enabled and len(alive) == len(set(alive))
        added = [one for one in (await app(table.SKILLS))["items"] if one["name"] in NAMES]
        assert {one["name"] for one in added if one["enabled"]} == self.enabled
        assert {one["name"] for one in added if one["state"] == "parked"} <= self.ever_faulty
        assert app.tree.supplies.keys() & set(NAMES) == self.enabled == set(app.tree.around.shares)
        actors = (await app(table.LOAD))["actors"]
        assert not [
            one
            for one in actors
            if one["restarts"] and one["last_error"] != "killed" and ":" not in one["name"]
        ]

    async def recover(self, app):
        self.skills.faults.clear()
        await trio.sleep(LONGEST_PARK_S)
        assert [await use_tool(app, name) for name in self.enabled] == ["pong"] * len(self.enabled)
        if self.enabled:
            await app.cards(50)
            await app(table.ADD_INTERESTS, interests=["geology"])
            assert not (await app(table.DISCOVER))["problems"]
            fresh = [card for card in await app.cards(50) if "geology" in card["title"]]
            assert fresh and all(
                set(c["remarks"]) == self.enabled and "comets" not in c["title"] for c in fresh
            )


async def quietly(app, operation):
    with suppress(Refusal):
        await app(operation)


async def live(home, runs):
    life = Life()
    for name in NAMES:
        write_skill(home, name)
    for number, steps in enumerate(runs):
        hosts = {f"{name}.example": StandInBooks() for name in NAMES}
        world = evolve(virtual_world(hosts, seed=number), spawn=life.skills.spawn)
        async with product(home, settings="" if number else SETTINGS, world=world) as app:
            await app(table.ADD_INTERESTS, interests=["astronomy"])
            async with trio.open_nursery() as nursery:
                for step, name, lasts_s in steps:
                    await life.take(app, nursery, step, name)
                    await trio.sleep(lasts_s)
                    await life.check(app)
                nursery.cancel_scope.cancel()
            if number == len(runs) - 1:
                await life.recover(app)
        assert life.skills.alive() == []


BOTH = [("enable", "one", 0), ("enable", "two", 0)]


@settings(max_examples=6)
@given(st.lists(st.lists(STEPS, min_size=5, max_size=10), min_size=1, max_size=2))
@example(
    [[*BOTH, ("hang", "one", 0), ("discover", "two", 3), ("disable", "one", 100)], [("discover", "two", 3)]]
)
@example(
    [
        [
            *BOTH,
            ("discover", "one", 100),
            ("disable", "two", 0),
            ("kill roster", "one", 0),
            ("forget", "one", 0),
        ]
    ]
)
def test_only_enabled_skills_run_and_none_holds_up_the_rest(runs):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), runs)
