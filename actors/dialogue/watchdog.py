"""The bounds of an agent's run, and what to do when it gets nowhere."""

from collections.abc import Sequence
from enum import StrEnum

from attrs import evolve

from storage.runs import Step

MOST_STEPS = 8
MOST_REPLANS = 2
# Steps in a row that brought nothing new.
STALLED_AFTER = 2


class Move(StrEnum):
    GO_ON = ""
    RETRY = "retry"
    REPLAN = "replan"
    ASK_USER = "ask_user"
    STOP = "stop"


def weighed(step: Step, earlier: Sequence[Step]) -> Step:
    """A step that found nothing, or only what an earlier one found, has stalled."""
    is_repeat = any((one.tool, one.observation) == (step.tool, step.observation) for one in earlier)
    is_fruitless = step.status != "failed" and (is_repeat or not step.observation)
    return evolve(step, status="stalled") if is_fruitless else step


def next_move(steps: Sequence[Step], replans: int, *, may_pass: bool) -> Move:
    """After the last of these steps. `may_pass` if it failed in a way that waiting could mend."""
    *earlier, last = steps
    if len(steps) >= MOST_STEPS:
        return Move.STOP
    if may_pass and not (earlier and earlier[-1].watchdog == Move.RETRY):
        return Move.RETRY
    fruitless = 1 if last.status in ("failed", "stalled") else 0
    for step in reversed(earlier if fruitless else []):
        if step.status not in ("failed", "stalled") or step.watchdog == Move.REPLAN:
            break
        fruitless += 1
    if fruitless < STALLED_AFTER:
        return Move.GO_ON
    return Move.REPLAN if replans < MOST_REPLANS else Move.ASK_USER
