"""`traces report`, as a script would use it."""

import json
import time

import pytest
from attrs import evolve

from gateway.operations import table
from storage import runs
from storage.home import Home
from storage.local_time import local_day
from storage.wording import Refusal
from tests.in_process import product
from tests.running import run


def test_a_worse_week_fails_and_the_other_way_round_passes(tmp_path):
    now = runs.Run("t", time.time(), "cli", "hello", "failed")
    before = evolve(now, at_s=now.at_s - 10 * 86_400, outcome="answered")
    for one in [now, before] * 10:
        runs.save(Home(tmp_path).runs, one)
    finished = run(tmp_path, "traces", "report", "--json")
    report = json.loads(finished.stdout)
    assert (finished.returncode, report["verdict"], len(report["reasons"])) == (1, "FAIL", 1)
    assert (report["period"]["failures"], report["against"]["runs"]) == (10, 10)
    days = ["--until", local_day(before.at_s), "--against-until", local_day(now.at_s)]
    finished = run(tmp_path, "traces", "report", *days, "--strict")
    assert (finished.returncode, finished.stdout.splitlines()[-1]) == (0, "PASS")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("report", 0),
        ("report --strict", 1),
        ("report --since yesterday", 2),
        ("report --since 2026-02-02 --until 2026-02-01", 2),
        ("--strict", 2),
        ("reprot", 2),
    ],
)
def test_exit_codes_with_no_runs(tmp_path, arguments, code):
    finished = run(tmp_path, "traces", *arguments.split())
    assert (finished.returncode, "N/A" in finished.stdout) == (code, code != 2)


async def test_a_period_is_compared_with_as_many_days_before_it(tmp_path, autojump_clock):
    async with product(tmp_path) as running:
        against = (await running(table.RUNS_REPORT, since="2026-03-11", until="2026-03-20"))["against"]
        assert (against["since"], against["until"]) == ("2026-03-01", "2026-03-10")
        assert (await running(table.RUNS_REPORT, since="0001-01-01"))["verdict"] == "N/A"
        for since, why in (("soon", "not a date"), ("9999-01-01", "after the last")):
            with pytest.raises(Refusal, match=why):
                await running(table.RUNS_REPORT, since=since)
