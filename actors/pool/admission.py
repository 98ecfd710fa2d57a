"""Which entries of the pool are admitted, and how many more are worth a model's judgement."""

import numpy as np
from numpy.typing import NDArray

from storage.settings import Settings

# A model is expected to pass one candidate in this many.
CANDIDATES_PER_PASS = 2


def capacity(settings: Settings) -> int:
    """How many entries the pool keeps. With a model, it also holds those that wait to be judged or admitted."""
    return settings.pool.target * (CANDIDATES_PER_PASS if settings.llm.chain_for("evaluation") else 1)


def ceiling(settings: Settings) -> int:
    """Better candidates come in before the maintainer trims the weakest, but never past this."""
    return capacity(settings) + settings.pool.target


def admit(
    admitted: NDArray[np.bool_], good: NDArray[np.bool_], order: NDArray[np.intp], target: int
) -> NDArray[np.bool_]:
    """Fill the headroom from the good entries that wait, best first. The rest go on waiting.

    The admitted are those available with a written reason and those still awaiting one.
    """
    admitted = admitted & good
    headroom = target - int(admitted.sum())
    if headroom < 0:
        admitted[order[admitted[order]][headroom:]] = False
    elif (waiting := good & ~admitted).any():
        admitted[order[waiting[order]][:headroom]] = True
    return admitted


def still_to_judge(target: int, good: int, leased: int) -> int:
    """`good` counts everything that has passed, admitted or not. `leased` is with the model now."""
    return max(0, CANDIDATES_PER_PASS * (target - good) - leased)
