import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.simulation.cases import IN_MEMORY
from tests.simulation.life import Life
from tests.simulation.people import PEOPLE, Person
from tests.simulation.steps import (
    Answer,
    Block,
    Edit,
    Forget,
    Import,
    LogIn,
    Look,
    OpenToday,
    Reshuffle,
    Save,
    Stay,
    Wait,
    Watch,
    lives,
)
from tests.simulation.troubles import BilibiliFails, BreakSettings, DiskFills, Kill, Restart, SetClock, Sleep
from tests.virtual_time import run_virtually


def live(steps, seed, with_models=False, recovers=False, person=None):
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder:
        life = Life(Path(folder), seed, with_models, person)
        run_virtually(life.live, steps, recovers, seed=seed)
    return life


@settings(max_examples=int(os.environ.get("LIVES", "2")))
@given(lives, st.integers(0, 2**32), st.booleans())
def test_every_invariant_holds_through_kills_faults_and_restarts(steps, seed, with_models):
    live(steps, seed, with_models, recovers=True)  # The life asserts each invariant after every step.


@pytest.mark.parametrize(
    ("actor", "step"),
    [("keeper", Reshuffle(3)), ("keeper", Answer(0, "like")), ("journal", Watch("篮球", "view"))],
)
def test_an_owner_may_die_at_any_checkpoint_of_a_write(actor, step):
    # The waits keep the deaths within the ration, so that the supervisor must recover from each.
    deaths = [one for checkpoints in range(0, 36, 3) for one in (Kill(actor, checkpoints), step, Wait(61))]
    life = live([Reshuffle(5), *deaths, Reshuffle(10)], seed=1, person=PEOPLE["hermit"])
    assert len(life.cards) >= 15 and life.machine.starts == 1


def test_edits_hold_and_nothing_forgotten_returns_whoever_dies_meanwhile():
    steps = [LogIn(), Import("美食"), Wait(60), Edit("dislikes", "add", "饺子"), Edit("likes", "add", "月季")]
    for checkpoints, word in ((15, "火锅"), (90, "绣球")):
        steps += [Kill(actor, checkpoints) for actor in ("forgetter", "profiler", "learner")]
        steps += [Forget(word)]
    steps += [Import("美食"), Restart(), Reshuffle(5), Look()]
    person = Person(sources=("feeds",), has_model=True, has_vectors=True)
    assert len(live(steps, seed=2, person=person).forgotten_words) == 2


def test_the_saved_lists_hold_through_deaths_restarts_and_a_forgetting():
    steps = [Reshuffle(10), *(Save(back, "favorite") for back in range(10)), Save(0, "watch_later")]
    steps += [
        Kill("journal", 2),
        Save(0, "favorite"),
        Restart(),
        Kill("indexer", 5),
        Forget("彗星"),
        Wait(70),
    ]
    assert 1 < len(live(steps, seed=3, person=PEOPLE["hermit"]).saved) < 10


def test_deliveries_hold_through_deaths_a_night_a_rule_and_a_forgetting():
    steps = [one for at in range(0, 60, 12) for one in (Kill("courier", at), OpenToday(True), Wait(61))]
    steps += [
        Stay(7),
        Kill("keeper", 9),
        OpenToday(False),
        Answer(0, "dislike"),
        Block("黑洞"),
        OpenToday(False),
    ]
    steps += [Restart(), Stay(18), Kill("courier", 30), Forget("彗星"), OpenToday(True)]
    life = live(steps, seed=4, person=PEOPLE["hermit"])
    assert len(life.announced) >= 3 and len(life.delivered) > 12


def test_every_actor_starts_on_a_full_disk():
    life = live([DiskFills(0, 100), Wait(1), Restart(), Wait(60)], seed=5, person=PEOPLE["hermit"])
    assert (life.machine.starts, life.crashes) == (2, [])


def test_a_start_with_unreadable_settings_carries_on_once_they_are_mended():
    steps = [BreakSettings(100), Restart(), Reshuffle(3), Wait(101), Reshuffle(5)]
    assert len(live(steps, seed=6, person=PEOPLE["hermit"]).cards) == 5


def test_a_clock_that_is_set_back_does_not_revive_a_cool_down():
    asking = [Restart(), Reshuffle(14), Reshuffle(14), Wait(30)]
    steps = [SetClock(2 * 86_400), BilibiliFails("412", 1), *asking, Sleep(30), *asking]
    steps += [Sleep(45), SetClock(0), Wait(1), *asking]
    life = live(steps, seed=7, person=Person(sources=("bilibili",)))
    assert life.bilibili.requests[-1][0] > max(life.audit.jumps_s)
