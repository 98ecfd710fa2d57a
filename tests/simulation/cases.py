"""A case is a person, a seed and some steps. Running one always gives the same outcome."""

import hashlib
import json
import os
import sqlite3
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path

import outcome
import trio
from attrs import asdict, frozen

from actors.contracts.world import DAY_S, HOUR_S
from tests.simulation import steps, troubles
from tests.simulation.life import Life
from tests.simulation.people import PEOPLE
from tests.simulation.story import story
from tests.virtual_time import run_virtually

# Every commit waits for the disk, which is no part of what is simulated.
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
# Left out: what is salted or drawn by `secrets`, and scores, whose last digits depend on the processor.
_DIGESTED = (
    "SELECT position, kind, origin, effective_s, item_key, verdict FROM events",
    "SELECT id, item_key, source, served_s, page, verdict FROM recommendations",
    "SELECT item_key, source, admitted_s FROM pool",
    "SELECT * FROM seen",
    "SELECT * FROM saved",
    "SELECT kind, subject, from_s, until_s FROM claims",
    "SELECT source, strategy, subject, state, at_s, found, admitted FROM queries",
    "SELECT kind, made_s FROM deliveries",
    "SELECT state, made_s FROM writes",
    "SELECT number, status FROM turns",
    "SELECT day, job, calls FROM model_usage",
)


@frozen
class Case:
    person: str
    seed: int
    steps: tuple
    recovers: bool = True

    @classmethod
    def drawn(cls, seed, days, person=None):
        person = person or list(PEOPLE)[seed % len(PEOPLE)]
        return cls(person, seed, tuple(story(PEOPLE[person], seed, days)))

    @classmethod
    def read(cls, path):
        written = json.loads(path.read_text(encoding="utf-8"))
        kinds = {
            name: kind for name, kind in (vars(troubles) | vars(steps)).items() if hasattr(kind, "happen")
        }
        taken = tuple(kinds[name](**fields) for name, fields in written["steps"])
        if written["person"] not in PEOPLE:
            raise KeyError(written["person"])
        return cls(written["person"], written["seed"], taken, written["recovers"])

    def write(self, path):
        head = json.dumps({"person": self.person, "seed": self.seed, "recovers": self.recovers})
        lines = (json.dumps([type(step).__name__, asdict(step)], ensure_ascii=False) for step in self.steps)
        path.write_text(f'{head[:-1]}, "steps": [\n' + ",\n".join(lines) + "\n]}\n", encoding="utf-8")


@frozen
class Violation:
    # The function that made the promise.
    check: str
    # Counted from 1. One past the last is the recovery.
    step: int
    detail: str
    traceback: str


@frozen
class Outcome:
    digest: str
    violations: list
    person: str
    seed: int
    days: float
    awake_hours: float
    steps: int
    faults: dict
    counts: dict
    seconds: float


def run(case):
    began_s = time.process_time()
    with tempfile.TemporaryDirectory(prefix="life-", dir=IN_MEMORY) as folder:
        life = Life(Path(folder), case.seed, person=PEOPLE[case.person])
        violations, awake_s = run_virtually(_live, life, case, seed=case.seed)
        with closing(sqlite3.connect(life.home.database)) as db:
            digest, counts = _digest(life, db), _counts(life, db)
    taken = case.steps[: life.steps_taken]
    return Outcome(
        digest,
        violations,
        case.person,
        case.seed,
        round(life.lived_s / DAY_S, 1),
        round(awake_s / HOUR_S, 1),
        len(taken),
        dict(sorted(Counter(filter(None, map(_fault_in, taken))).items())),
        counts,
        round(time.process_time() - began_s, 1),
    )


async def _live(life, case):
    """Any exception that ends a life is a finding, and is reported with its traceback."""
    ended = await outcome.acapture(life.live, case.steps, case.recovers)
    violations = []
    if isinstance(ended, outcome.Error):
        if not isinstance(ended.error, Exception):
            ended.unwrap()
        violations.append(_violation(ended.error, life.steps_taken))
    return violations, trio.current_time()


def _violation(error, step):
    whole = "".join(traceback.format_exception(error))
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Violation(frame.name, step, f"{frame.line}: {error!r}"[:600], whole)


def _fault_in(step):
    if type(step).__module__ == troubles.__name__:
        return type(step).__name__
    if mishap := getattr(step, "mishap", None):
        return f"{type(step).__name__} {mishap}"
    return "AnswerAgain" if isinstance(step, steps.AnswerAgain) else None


def _digest(life, db):
    rows = [sorted(map(repr, db.execute(query))) for query in _DIGESTED]
    sent = [[(one.to, one.text) for one in phone.sent] for phone in life.phones.values()]
    outside = (life.bilibili.requests, life.bilibili.posts, life.extension.browser.visits)
    return hashlib.sha256(
        repr((rows, life.told, sent, outside)).replace(str(life.folder), "").encode()
    ).hexdigest()


def _counts(life, db):
    last = dict(db.execute("SELECT name, seq FROM sqlite_sequence"))
    return {
        "events": last.get("events", 0),
        "cards": last.get("recommendations", 0),
        "turns": last.get("turns", 0),
        "requests": sum(site.asked for site in life.outside.sites.values()),
        "browser_tasks": len(life.extension.browser.visits),
        "model_calls": len(life.model.calls),
        "chat_messages": sum(len(phone.sent) for phone in life.phones.values()),
        "outside_writes": len(life.bilibili.posts),
        "starts": life.machine.starts,
        "refusals": life.tally["refusals"],
    }
