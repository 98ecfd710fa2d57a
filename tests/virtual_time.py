"""Runs a trio program on a fresh virtual clock, with a task order that one seed always repeats."""

import trio
import trio.testing
from trio._core import _run


def run_virtually(program, *arguments, seed=0):
    # trio offers repeatable scheduling only through these private names.
    _run._ALLOW_DETERMINISTIC_SCHEDULING = True
    _run._r.seed(seed)
    return trio.run(program, *arguments, clock=trio.testing.MockClock(autojump_threshold=0))
