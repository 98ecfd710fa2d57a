"""Teaching, forgetting, outages, new settings, kills and restarts in any order, against two OpenViking servers."""

import tempfile
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.contracts.world import HOUR_S
from gateway.operations import table
from tests.actors.memory.lessons.learning import sharing_with, texts
from tests.actors.soul.people import LOCAL
from tests.in_process import product
from tests.standins.openviking import KEYS, StandInOpenViking
from tests.virtual_time import run_virtually

FAULTS = {"down": "down", "hang": "hang", "late": "late", "503": 503, "mend": None}
SETTINGS = {
    "first": {"base_url": "http://first.lan", "api_key": KEYS[0]},
    "second": {"base_url": "http://second.lan", "api_key": KEYS[1]},
    "off": {"base_url": ""},
    "team": {"namespace": "crew"},
    "alone": {"namespace": ""},
}
ACTS = ("teach", "teach", "teach impersonal", "remove", "stale", "forget", "kill", "wait", "restart")
PHONE = "13812345678"


class Life:
    def __init__(self):
        self.servers = {"first.lan": StandInOpenViking(), "second.lan": StandInOpenViking()}
        # The model: the id of each lesson that stands, by its own word.
        self.standing, self.count = {}, 0

    async def take(self, app, step):
        if step in FAULTS:
            for server in self.servers.values():
                server.fault = FAULTS[step]
        elif step in SETTINGS:
            await app(table.SAVE_CONFIG, openviking=SETTINGS[step])
        elif step.startswith("teach"):
            self.count += 1
            word = f"{'private' if step == 'teach' else 'common'}{self.count}x"
            lesson = await app(table.TEACH, text=f"Hint {word} {PHONE}", personal=step == "teach")
            self.standing[word] = lesson["id"]
        elif step == "kill":
            app.tree.supervisor.kill("sharing")
            app.tree.supervisor.kill("lessons")
            await trio.sleep(120)
        elif step == "wait":
            await trio.sleep(400)
        elif self.standing:
            number = self.standing.pop(word := next(iter(self.standing)))
            if step == "forget":
                await app(table.FORGET, matching=word)
            else:
                await app(table.REMOVE_LESSON if step == "remove" else table.REPORT_STALE, id=number)
        await trio.sleep(2)
        await self.check(app)

    async def check(self, app):
        assert words_in(await texts(app, query="hint")) == sorted(self.standing)
        for server in self.servers.values():
            assert not any("://resources/" in uri for uri in server.holding("private"))
            assert PHONE not in str(server.requests)

    async def check_at_rest(self, app):
        await self.take(app, "mend")
        await trio.sleep(2 * HOUR_S)
        for host, server in self.servers.items():
            is_set = host in app.tree.around.settings.value.openviking.base_url
            assert words_in(map(server.files.get, server.holding("Hint"))) == sorted(
                self.standing if is_set else ()
            )
            server.requests.clear()
        await trio.sleep(6 * HOUR_S)
        assert not any(server.requests for server in self.servers.values())


def words_in(lessons):
    return sorted(text.split()[1] for text in lessons)


async def live(folder, steps):
    life, written = Life(), LOCAL + sharing_with("http://first.lan", KEYS[0], "crew")
    for stretch in ",".join(steps).split("restart"):
        async with product(folder, life.servers, settings=written, scheduled=True) as app:
            for step in filter(None, stretch.split(",")):
                await life.take(app, step)
        written = ""
    async with product(folder, life.servers, scheduled=True) as app:
        await life.check_at_rest(app)


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*ACTS, *ACTS, *FAULTS, *SETTINGS]), min_size=8, max_size=20))
@example(["teach", "teach impersonal", "down", "forget", "second", "restart", "mend", "alone"])
@example(["late", "teach", "teach", "remove", "kill", "wait", "hang", "stale", "off"])
def test_the_servers_come_to_hold_just_what_stands_and_nothing_gone_is_offered(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), steps)
