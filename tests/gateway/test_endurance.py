"""A small seeded part of the `kills` and `fuzz` benchmarks, and proof that their checks and `soak`'s can fail."""

import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from storage.home import Home
from tests.bench.kills import kill_under_load
from tests.bench.kills.audit import audit
from tests.bench.kills.load import Load, stocked
from tests.bench.soak.flatness import judge

ROOT = Path(__file__).parents[2]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("killed"), random.Random(0)
    home, load = folder / "home", Load(folder)
    with stocked(home, pool=100, offered=160) as running:
        # So that there is a promise of each kind, however the race goes.
        for action in (load.forget, load.import_bookmarks, load.events, load.reshuffle):
            action(running.http, chance)
        for action in (load.feedback, load.save, load.rule, load.chat):
            action(running.http, chance)
        load.saved.clear()
        load.rules.clear()
        _, failures = kill_under_load(running, load, chance, answers=10)
    return home, load.promises, failures


def test_a_kill_under_mixed_load_loses_nothing(killed):
    home, promises, failures = killed
    assert failures + audit(home, promises) == []


@pytest.mark.parametrize(
    ("tampering", "fault"),
    [
        ("UPDATE events SET event_id = position WHERE origin = 'client'", "lost.*event"),
        ("UPDATE events SET origin = '' WHERE origin = 'feed'", "lost.*feedback"),
        ("UPDATE events SET origin = '' WHERE origin = 'bookmarks'", "lost.*bookmark"),
        ("DELETE FROM seen", "lost.*card"),
        ("DELETE FROM saved", "lost.*saved"),
        ("DELETE FROM rules", "lost.*rule"),
        ("DELETE FROM turns", "lost.*turn"),
        ("DELETE FROM items", "dangling"),
        (
            "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, '(kind,', '(text,') "
            "WHERE name = 'events_by_kind'",
            "damaged",
        ),
    ],
)
def test_the_audit_notices_tampering(killed, tmp_path, tampering, fault):
    home, promises, _ = killed
    copy = shutil.copytree(home, tmp_path / "home")
    with closing(sqlite3.connect(Home(copy).database)) as db:
        db.executescript(tampering)
    assert any(re.match(fault, found) for found in audit(copy, promises))


def test_the_audit_notices_a_lost_log_a_return_and_a_repeat(killed, tmp_path):
    home, promises, _ = killed
    copy = shutil.copytree(home, tmp_path / "home", ignore=shutil.ignore_patterns("*-wal"))
    assert audit(copy, promises)
    twisted = replace(promises, absent=promises.present, served=promises.served * 2)
    assert [found.partition(":")[0] for found in audit(home, twisted)] == [
        "back after removal",
        "served twice",
    ]


def test_a_slow_leak_is_not_flat_though_a_warm_up_is():
    def failures(memory_mb):
        return judge([{"memory_mb": memory_mb(n), "descriptors": 75, "threads": 5} for n in range(240)])[1]

    assert not failures(lambda n: min(n, 50) + n % 12)
    assert failures(lambda n: n / 20)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, encoding="utf-8")


@on_linux
def test_the_parsers_survive_a_little_fuzzing():
    finished = python("-m", "tests.bench", "fuzz", "--rounds", "4", "--json")
    assert finished.returncode == 0, finished.stdout + finished.stderr


@on_linux
def test_the_fuzzer_notices_a_hang_a_glutton_a_crash_and_bad_text():
    script = r"""
import json, re
from tests.bench.fuzz.capped import Target, fuzz
ways = {
    b"fine": lambda: True,
    b"hang": lambda: re.match("(a+)+b", "a" * 99),
    b"glutton": lambda: bytes(2**30),
    b"crash": lambda: {}[0],
    b"refuse": lambda: int("x"),
    b"half": lambda: ["\ud800"],
}
target = Target(lambda data: ways[data](), ("fine",), 9, 0.2, (ValueError,), [way.decode() for way in ways])
print(json.dumps(fuzz(target, 0, 0)[1]))
"""
    noticed = json.loads(python("-c", script).stdout)
    assert noticed == {"1": "ran out of time", "2": "crashed", "3": "crashed", "5": "crashed"}
