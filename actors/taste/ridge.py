"""Ridge regression of one person's history against a background of items that count as zero."""

from collections.abc import Callable

import numpy as np

from actors.taste.features import Floats, Vectors, weighted_sum
from supervision.right_of_way import giving_way

PENALTY = 5.0
TOLERANCE = 1e-3
MOST_STEPS = 60


def fit_direction(vectors: Vectors, extras: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The weights of terms, and of a few dense columns beside them, that best predict the targets.

    Both are scaled so that the first has unit length.
    """

    def centred(values: Floats) -> Floats:
        return values - np.float32(values.mean())

    # With a background the mean is removed, which is the intercept. With none there is nothing to contrast.
    centre = centred if (targets == 0).any() else np.asarray

    def similarity(dual: Floats) -> Floats:
        return np.asarray(vectors @ (vectors.T @ dual) + extras @ (extras.T @ dual), np.float32)

    dual = centre(_solve(lambda dual: centre(similarity(centre(dual))) + PENALTY * dual, centre(targets)))
    direction = weighted_sum(vectors, dual)
    length = np.float32(np.linalg.norm(direction) or 1)
    return direction / length, extras.T @ dual / length


def _solve(kernel: Callable[[Floats], Floats], targets: Floats) -> Floats:
    """Conjugate gradients. SciPy's own would keep 10 MB of its linear algebra in memory for good."""
    solution, residual, heading = np.zeros_like(targets), targets, targets
    error = float(residual @ residual)
    enough = TOLERANCE**2 * error
    for _ in giving_way(range(MOST_STEPS)):
        if error <= enough:
            break
        image = kernel(heading)
        step = error / float(heading @ image)
        solution, residual = solution + step * heading, residual - step * image
        previous, error = error, float(residual @ residual)
        heading = residual + error / previous * heading
    return solution
