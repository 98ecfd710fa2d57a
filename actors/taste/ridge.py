"""Ridge regression of one person's history against a background of items that count as zero."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from actors.taste.features import Floats, Vectors, compact, weighted_sum

PENALTY = 5.0


def fit_direction(vectors: Vectors, targets: Floats) -> Floats:
    """The unit vector whose product with an item best predicts its target, apart from an intercept."""
    rows, _ = compact(vectors)

    def centred(values: Floats) -> Floats:
        return values - np.float32(values.mean())

    # With a background the mean is removed, which is the intercept. With none there is nothing to contrast.
    centre = centred if (targets == 0).any() else np.asarray
    kernel = LinearOperator(
        (len(targets), len(targets)),
        matvec=lambda dual: centre(rows @ (rows.T @ centre(dual))) + PENALTY * dual,
        dtype=np.float32,
    )
    dual, _ = cg(kernel, centre(targets), rtol=1e-3, maxiter=60)
    direction = weighted_sum(vectors, centre(dual.astype(np.float32)))
    return direction / np.float32(np.linalg.norm(direction) or 1)
