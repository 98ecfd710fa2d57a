"""Runs on disk, and what a report makes of them."""

import json
import os
import random
from datetime import date, timedelta

import pytest
from attrs import evolve

from actors.dialogue.run_report import Summary, compare, sum_up
from storage import runs
from storage.local_time import local_day
from storage.runs import Run, Step
from storage.traces import Trim
from storage.wording import Refusal

GOOD = Run(
    "t", 1_800_000_000.0, "web", "hello", "answered", calls=1, input_tokens=900, output_tokens=100, took_s=3
)
DAY = date.fromisoformat(local_day(GOOD.at_s))
FAILED = evolve(GOOD, outcome="failed", problem="timed out")
STALLED = evolve(GOOD, steps=(Step("search", "猫", "nothing new", "stalled", "replan", 0.5),) * 2)
TRIMMED = evolve(GOOD, trims=(Trim("history", "window", 2, 300),), plans=(("search", "answer"),))
TOOL_FAILED = evolve(GOOD, steps=(Step("search", "", "", "failed"),))


def test_every_run_comes_back_whatever_its_turn_is_called(tmp_path):
    saved = [FAILED, STALLED, evolve(TRIMMED, turn_id="../../CON")]
    for run in saved:
        runs.save(tmp_path / "traces", run)
    found, unreadable = runs.load(tmp_path / "traces", DAY, DAY)
    assert (sorted(found, key=saved.index), unreadable) == (saved, 0)
    day = tmp_path / "traces" / DAY.isoformat()
    assert {path.parent for path in tmp_path.rglob("*.*")} == {day}
    index = [json.loads(line) for line in (day / "index.jsonl").read_text("utf-8").splitlines()]
    assert len(index) == 3
    assert all(f"({row['name']}.md)" in (day / "index.md").read_text("utf-8") for row in index)
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in (day, *day.iterdir()))


def test_what_was_said_stays_text_in_markdown(tmp_path):
    runs.save(tmp_path, evolve(GOOD, message="```\n![a](b) | <i>", reply="half \ud83d"))
    [page] = tmp_path.glob("*/[0-9]*.md")
    assert "````text\n```\n![a](b) | <i>\n````" in page.read_text("utf-8")
    assert r"| \`\`\` \!\[a\]\(b\) \| \<i\> |" in (page.parent / "index.md").read_text("utf-8")


@pytest.mark.parametrize("damage", [b"", b"[]", b"null", b'{"turn_id": 1}', b"\xff\xfe"])
def test_a_damaged_file_is_counted_and_stops_nothing(tmp_path, damage):
    runs.save(tmp_path, FAILED)
    next(tmp_path.glob("*/*.json")).write_bytes(damage)
    runs.save(tmp_path, GOOD)
    assert runs.load(tmp_path, DAY, DAY) == ([GOOD], 1)


def test_old_days_go_and_a_wipe_takes_the_rest(tmp_path):
    folder = tmp_path / "traces"
    for age in (91, 90):
        (folder / (DAY - timedelta(days=age)).isoformat()).mkdir(parents=True)
    runs.save(folder, GOOD)
    assert sorted(day.name for day in folder.iterdir()) == [str(DAY - timedelta(days=90)), str(DAY)]
    assert runs.load(folder, date.min, DAY - timedelta(days=1)) == ([], 0)
    runs.wipe(folder)
    runs.wipe(folder)
    assert (folder.exists(), runs.load(folder, DAY, DAY)) == (False, ([], 0))


def test_a_folder_that_cannot_be_made_is_a_refusal(tmp_path):
    (tmp_path / "traces").touch()
    with pytest.raises(Refusal, match="Cannot write"):
        runs.save(tmp_path / "traces", GOOD)


def test_a_summary_counts_runs():
    by_rule = Run("r", GOOD.at_s, "", "undo", "stopped")
    runs = [FAILED, STALLED, TRIMMED, TOOL_FAILED, by_rule]
    assert sum_up(runs) == Summary(5, 2, 1, 1, 1, 4000, 1000, 3.0, 0, 0)
    assert sum_up([]) == Summary(0, 0, 0, 0, 0, 0, 0, 0.0, 0, 0)


@pytest.mark.parametrize(
    ("now", "verdict", "reason"),
    [
        ([FAILED] * 9, "N/A", "Too few runs"),
        ([GOOD] * 9 + [FAILED], "PASS", ""),
        ([GOOD] * 32 + [FAILED] * 8, "WARN", "failed rose from 0% to 20%"),
        ([GOOD, FAILED] * 10, "FAIL", "failed rose from 0% to 50%"),
        ([GOOD, STALLED] * 10, "FAIL", "stalled"),
        ([TRIMMED] * 20, "WARN", "trimmed"),
        ([TOOL_FAILED] * 20, "WARN", "a tool fail"),
        ([evolve(GOOD, input_tokens=1500)] * 20, "WARN", "from 1,000 to 1,600"),
        ([evolve(GOOD, input_tokens=2900)] * 20, "FAIL", "from 1,000 to 3,000"),
        ([evolve(GOOD, took_s=30)] * 20, "WARN", "median time"),
    ],
)
def test_a_worse_period_is_flagged_with_its_reason_and_a_better_one_is_not(now, verdict, reason):
    compared = compare(now, [GOOD] * 40)
    assert compared.verdict == verdict
    assert [reason in one.en for one in compared.reasons] == ([True] if reason else [])
    assert compare([GOOD] * 40, now).verdict in ("PASS", "N/A")


def test_small_periods_that_differ_only_by_chance_rarely_raise_a_flag():
    dice = random.Random(1)

    def period():
        drawn = dice.choices([GOOD, GOOD, FAILED, STALLED, TRIMMED, TOOL_FAILED], k=12)
        sizes = [dice.lognormvariate(0, 1) for _ in drawn]
        return [
            evolve(run, input_tokens=int(900 * x), took_s=5 * x) for run, x in zip(drawn, sizes, strict=True)
        ]

    verdicts = [compare(period(), period()).verdict for _ in range(200)]
    assert verdicts.count("PASS") >= 190
    assert verdicts.count("FAIL") <= 2
