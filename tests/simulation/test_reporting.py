"""Likes, second thoughts, forgetting, sleep, crashes and restarts in any order: each report is true, and comes once."""

import tempfile
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.contracts.world import HOUR_S
from actors.library.reports.periods import Period, period_keyed
from actors.library.reports.reporter import LOOK_EVERY_S, SETTLING_S
from gateway.operations import table
from storage.local_time import local_time
from storage.wording import Refusal
from tests.actors.library.reports.reporting import Clock, did, files, report, titles, took_back
from tests.actors.library.reports.test_report_schedule import scheduled
from tests.actors.test_forgetting import files_holding
from tests.samples import item
from tests.virtual_time import run_virtually

STEPS = ("like", "like", "import", "take back", "forget", "ask", "sleep", "sleep", "crash", "restart")


class Life:
    def __init__(self, folder):
        self.folder, self.clock = folder, Clock("2026-12-31 18:00")
        # Each like that stands, with its day, and each title that was forgotten.
        self.liked, self.forgotten, self.told = {}, [], Counter()

    @property
    def now(self):
        return local_time(self.clock())

    def liked_in(self, period):
        return [one.title for one, day in self.liked.values() if period.first <= day <= period.last]

    async def take(self, app, number, step):
        thing = item(number, f"thing number {number:02}!")
        self.clock.skip(1)
        if step == "like":
            await did(app, self.now.isoformat(), "like", thing)
            self.liked[number] = thing, self.now.date()
        elif step == "import":
            await did(app, None, "like", thing, origin="x_archive")
        elif step == "take back" and self.liked:
            await took_back(app, self.now.isoformat(), "like", self.liked.pop(min(self.liked))[0])
        elif step == "forget" and self.liked:
            self.forgotten.append(self.liked.pop(max(self.liked))[0].title)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.ask_regardless, app)
                await app(table.FORGET, matching=self.forgotten[-1])
        elif step == "ask":
            for period in (Period(self.now.date()), Period.week_of(self.now.date())):
                assert titles(await report(app, period.key), "liked") == self.liked_in(period)
        elif step == "sleep":
            self.clock.skip(31 * HOUR_S)
            await trio.sleep(LOOK_EVERY_S + SETTLING_S)
        elif step == "crash":
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.ask_regardless, app)
                for _ in range(number):
                    await trio.lowlevel.checkpoint()
                app.tree.supervisor.kill("reporter")
            await trio.sleep(61)
        assert [title for title in self.forgotten if files_holding(self.folder, title)] == []

    async def ask_regardless(self, app):
        with suppress(Refusal):
            await report(app, "this week")

    def check_nothing_is_owed(self):
        written = files(self.folder)
        for thing, day in self.liked.values():
            assert thing.title[:-1] in written[f"daily-{day}.md"]
            assert thing.title[:-1] in written[f"weekly-{Period.week_of(day).key}.md"]
        assert not [name for name, text in written.items() if "not over" in text]
        assert set(self.told.values()) <= {1}
        assert not self.liked or self.told
        assert all(period_keyed(key).last + timedelta(days=1) <= self.now.date() for key in self.told)


async def live(folder, steps):
    life, ahead = Life(folder), list(enumerate([*steps, "restart"]))
    while ahead:
        async with scheduled(folder, life.clock) as (app, told):
            while (next_step := ahead.pop(0))[1] != "restart":
                await life.take(app, *next_step)
        life.told.update(period for period, _ in told)
    life.clock.skip(9 * 24 * HOUR_S)
    async with scheduled(folder, life.clock) as (_, told):
        await trio.sleep(SETTLING_S + 1)
    life.told.update(period for period, _ in told)
    life.check_nothing_is_owed()


@settings(max_examples=12)
@given(st.lists(st.sampled_from(STEPS), min_size=6, max_size=14))
@example(["like", "like", "ask", "forget", "sleep", "crash", "sleep", "like", "restart", "sleep", "ask"])
@example(["like", "ask"])
def test_reports_are_true_and_told_of_once(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), steps)
