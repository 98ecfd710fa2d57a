"""What in the pool most resembles one item that the user has just asked for more of."""

import numpy as np
from attrs import evolve

from actors.journal.signals import Signal
from actors.pool.picking import Pick
from actors.pool.shelf import Shelf
from actors.taste.features import Document, Terms
from actors.taste.overlap import overlap
from actors.taste.ranker import RESEMBLANCE

COMPARED = 50


def alike(shelf: Shelf, liked: Signal) -> list[Pick]:
    """Closest first, and only those whose likeness a reason can name."""
    assert liked.item
    wanted = Terms.of([Document.of(liked.item)]).vectors(shelf.taste.rarity)
    closeness = (shelf.appraisal.vectors @ wanted.T).toarray().ravel()
    rows = np.flatnonzero(shelf.without([liked.key]).live & (closeness >= RESEMBLANCE))
    closest = rows[np.argsort(-closeness[rows], kind="stable")][:COMPARED]
    candidates = (shelf.candidates[row] for row in closest.tolist())
    # A model's reason was written from other evidence.
    return [(evolve(one, copy=None), why) for one in candidates if (why := overlap(one.item, liked))]
