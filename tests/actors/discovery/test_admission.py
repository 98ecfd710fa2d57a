"""The rules of evaluation and admission, checked on the real tree while things arrive, fail and crash."""

import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.discovery import evaluator
from actors.pool import admission, expression, shelf, stock
from gateway.operations import table
from storage import judged
from storage.wording import Refusal
from supervision.latest import wait_for_change
from supervision.mailbox import ActorGone
from tests.in_process import product
from tests.samples import TOPICS, videos
from tests.standins.critic import IN_PROCESS, Critic, job_of, rows_of
from tests.virtual_time import run_virtually

TARGET = 70
SETTINGS = f'pool.target = {TARGET}\nembedding.provider = "off"\n{IN_PROCESS}'


class Watched(Critic):
    """Notes each rule that is broken, by name."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.broken, self.busy, self.takes_s = folder, set(), [], 4

    def require(self, rule, holds):
        if not holds:
            self.broken.add(rule)

    def stored(self, query):
        with closing(sqlite3.connect(self.folder / "openbiliclaw.db")) as db:
            return {value for (value,) in db.execute(query)}

    async def _answer(self, call):
        job, titles = job_of(call), {fields[0].lstrip("*") for fields in rows_of(call).values()}
        others = [some for other, some in self.busy if other == job]
        scored = self.stored("SELECT title FROM judged JOIN items ON key = item_key")
        self.require("batches of 30", len(titles) <= 30)
        self.require("one lease each", not any(titles & some for some in others))
        if job == "evaluation":
            self.require("three workers", len(others) < 3)
            self.require("paid for once", not titles & scored)
        else:
            self.require("two calls for reasons", len(others) < 2)
            self.require("reasons only for what passed", all(self.score(title) >= 6 for title in titles))
        self.busy.append((job, titles))
        try:
            await trio.sleep(self.takes_s)
        finally:
            self.busy.remove((job, titles))
        return super()._answer(call)

    async def watch(self, keeper):
        while True:
            held, on_shelf = keeper.stock.value, keeper.shelf.value
            self.require("admitted up to the target", held.available <= TARGET)
            self.require("headroom is used", held.available == min(held.good, TARGET))
            self.require("demand counts what waits", held.good < TARGET or not any(held.demand.values()))
            if held.candidates_per_place > 1:
                admitted = {on_shelf.candidates[row].item.key for row in np.flatnonzero(on_shelf.admitted)}
                passed = self.stored("SELECT item_key FROM judged WHERE score >= 0.6")
                self.require("scores are committed first", admitted <= passed)
                self.require("judged only on demand", held.good <= TARGET + 45)
            await wait_for_change(keeper.stock, since=(held,))


async def arrive(app, count):
    first = 1000 * (1 + len(list(app.tree.home.root.glob("*.jsonl"))))
    await app.subscribe(videos(count, first), f"{first}.jsonl")


async def happen(app, model, step):
    match step:
        case ("arrive", count):
            await arrive(app, count)
        case ("serve", count):
            await app.cards(count)
        case ("fail", fault):
            model.misbehave(fault, 2)
        case ("slow", seconds):
            model.takes_s = seconds
        case ("kill", actor):
            app.tree.supervisor.kill(actor)
        case ("cancel", seconds):
            with trio.move_on_after(seconds):
                await app(table.DISCOVER)


async def scenario(folder, steps):
    model = Watched(folder)
    running = product(folder, {"model.example": model}, settings=SETTINGS, scheduled=True)
    async with running as app, trio.open_nursery() as nursery:
        nursery.start_soon(model.watch, app.tree.keeper)
        await app(table.ADD_INTERESTS, interests=list(TOPICS))
        for step, pause_s in steps:
            with suppress(Refusal, ActorGone):
                await happen(app, model, step)
            await trio.sleep(pause_s)
        model.behave()
        model.takes_s = 4
        await arrive(app, 60)
        await trio.sleep(2400)
        held = app.tree.keeper.stock.value
        model.require("refills once faults end", held.candidates_per_place > 1 and held.available >= 60)
        nursery.cancel_scope.cancel()
    return model.broken


def broken_rules(steps, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        return run_virtually(scenario, Path(folder), steps, seed=seed)


steps = st.one_of(
    st.tuples(st.just("arrive"), st.integers(1, 40)),
    st.tuples(st.just("serve"), st.integers(1, 40)),
    st.tuples(st.just("fail"), st.sampled_from([500, 429, "hang", "error in 200"])),
    st.tuples(st.just("slow"), st.sampled_from([0, 1, 40])),
    st.tuples(st.just("kill"), st.sampled_from(["evaluator", "writer", "keeper", "gate", "models"])),
    st.tuples(st.just("cancel"), st.sampled_from([0, 2, 6])),
)


@settings(max_examples=12)
@given(
    st.lists(st.tuples(steps, st.sampled_from([0, 2, 4, 9, 70])), min_size=4, max_size=9), st.integers(0, 99)
)
def test_no_rule_is_broken_by_arrivals_failures_cancellations_or_crashes(steps, seed):
    assert broken_rules([(("arrive", 30), 2), *steps], seed) == set()


def admit_all(admitted, good, order, target):
    return good


def admit_half(admitted, good, order, target):
    return admission.admit(admitted, good, order, target // 2)


def admit_unjudged(admitted, good, order, target):
    return admission.admit(admitted, np.ones_like(good), order, target)


def always_demand(*facts, reckon=stock.demand):
    return {source: max(1, missing) for source, missing in reckon(*facts).items()}


def forget_leases(on_shelf, leased, *others, choose=evaluator.next_batch):
    return choose(on_shelf, [f"x{number}" for number in range(len(leased))], *others)


def overlook_scores(on_shelf, *others, choose=evaluator.next_batch):
    return choose(shelf.evolve(on_shelf, judged=np.zeros_like(on_shelf.judged)), *others)


def write_for_any(on_shelf, count, reader, choose=expression.upcoming):
    everything = np.ones_like(on_shelf.live)
    return choose(shelf.evolve(on_shelf, live=everything, admitted=everything), count, reader)


SABOTAGE = {
    "admitted up to the target": [(shelf, "admit", admit_all)],
    "headroom is used": [(shelf, "admit", admit_half)],
    "scores are committed first": [(shelf, "admit", admit_unjudged)],
    "demand counts what waits": [(stock, "demand", always_demand)],
    "judged only on demand": [(evaluator, "still_to_judge", lambda *_: 1), (judged, "PASS_MARK", 0)],
    "batches of 30": [(evaluator, "BATCH", 31)],
    "three workers": [
        (evaluator, "WORKERS", 4),
        (evaluator, "BATCH", 9),
        ("actors.llm.gate", "BACKGROUND_PERMITS", 4),
    ],
    "one lease each": [(evaluator, "next_batch", forget_leases)],
    "paid for once": [(evaluator, "next_batch", overlook_scores), (evaluator, "FAILS_PER_PLACE", 0.3)],
    "two calls for reasons": [(expression, "CALL", 5), (expression, "CALLS_AT_ONCE", 3)],
    "reasons only for what passed": [(expression, "upcoming", write_for_any)],
    "refills once faults end": [(evaluator, "still_to_judge", lambda *_: 0)],
}


@pytest.mark.parametrize("rule", SABOTAGE)
def test_each_check_fails_when_its_rule_is_broken(rule, monkeypatch):
    for module, name, replacement in SABOTAGE[rule]:
        monkeypatch.setattr(f"{getattr(module, '__name__', module)}.{name}", replacement)
    assert rule in broken_rules([(("arrive", 60), 60), (("serve", 5), 60)])
