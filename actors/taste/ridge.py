"""Ridge regression of one person's history against a background of items that count as zero."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from actors.taste.features import Floats, Vectors, weighted_sum

PENALTY = 5.0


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

    kernel = LinearOperator(
        (len(targets), len(targets)),
        matvec=lambda dual: centre(similarity(centre(dual))) + PENALTY * dual,
        dtype=np.float32,
    )
    solved, _ = cg(kernel, centre(targets), rtol=1e-3, maxiter=60)
    dual = centre(solved.astype(np.float32))
    direction = weighted_sum(vectors, dual)
    length = np.float32(np.linalg.norm(direction) or 1)
    return direction / length, extras.T @ dual / length
