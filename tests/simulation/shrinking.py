"""Cuts a failing case down to the steps that it needs."""

import time

from attrs import evolve

from tests.simulation.cases import run


def shrink(case, violation, limit_s):
    """Drops ever smaller runs of steps while the same check fails, for at most about this much processor time."""
    ends_s = time.process_time() + limit_s
    case = _up_to(case, violation)
    size = max(1, len(case.steps) // 2)
    while size:
        end = len(case.steps)
        while end > 0 and time.process_time() < ends_s:
            start = max(0, end - size)
            shorter = evolve(case, steps=case.steps[:start] + case.steps[end:])
            if same := [one for one in run(shorter).violations if one.check == violation.check]:
                case = _up_to(shorter, same[0])
            end = min(start, len(case.steps))
        size //= 2
    return case


def _up_to(case, violation):
    if violation.step > len(case.steps):
        return case
    return evolve(case, steps=case.steps[: violation.step], recovers=False)
