import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from attrs import evolve

from tests.simulation.cases import Case, run
from tests.simulation.command import main
from tests.simulation.planted import PLANTED
from tests.simulation.shrinking import shrink
from tests.simulation.steps import OpenToday, Reshuffle, Wait


def test_one_seed_gives_one_digest_in_any_process():
    command = [sys.executable, "-m", "tests.simulation", "--seed", "1", "--days", "1", "--json"]
    elsewhere = os.environ | {"TZ": "NZST-12", "PYTHONHASHSEED": "77"}
    finished = subprocess.run(
        command, cwd=Path(__file__).parents[2], env=elsewhere, capture_output=True, check=True
    )
    report = json.loads(finished.stdout)
    assert (report["violations"], report["days"], report["digest"]) == ([], 1, run(Case.drawn(1, 1)).digest)
    assert all(report["counts"][name] for name in ("cards", "requests", "model_calls", "chat_messages"))


def test_the_sources_that_need_the_extension_take_part():
    student, reader = (run(evolve(Case.drawn(seed, 1), recovers=False)) for seed in (2, 3))
    assert (student.violations, reader.violations) == ([], [])
    assert student.counts["browser_tasks"] and reader.counts["browser_tasks"]
    assert student.digest != reader.digest


def test_a_failure_shrinks_to_a_file_that_replays(tmp_path, capsys):
    name, path = "served-but-not-marked", tmp_path / "case.json"
    needed = (OpenToday(asks=True),)
    case = Case("hermit", 1, (Reshuffle(3), *needed, Wait(60)))
    with PLANTED[name].patch():
        shrink(case, run(case).violations[0], limit_s=600).write(path)
    assert Case.read(path) == Case("hermit", 1, needed, recovers=False)
    assert main(["--replay", str(path), "--plant", name, "--json"]) == 1
    assert [one["check"] for one in json.loads(capsys.readouterr().out)["violations"]] == [
        PLANTED[name].caught_by
    ]


@pytest.mark.parametrize("wrong", ["--days 0", "--seeds 9-1", "--seed x", "--replay nowhere.json"])
def test_wrong_usage_exits_with_2(wrong):
    with pytest.raises(SystemExit, match="2"):
        main(wrong.split())
