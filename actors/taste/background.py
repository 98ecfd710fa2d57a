"""What is on offer in general, prepared once for many fits."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import frozen

from actors.taste.ages import Dates, dates_of
from actors.taste.features import Document, Floats, Terms
from actors.taste.topics import Topics
from storage.records import Item


@frozen(eq=False)
class Background:
    keys: tuple[str, ...]
    terms: Terms
    dates: Dates
    log_views: Floats
    topics: Topics

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Background":
        terms = Terms.of([Document.of(item) for item in items])
        topics = Topics.of(terms.vectors(terms.rarity()))
        return cls(tuple(item.key for item in items), terms, dates_of(items), log_views_of(items), topics)


def log_views_of(items: Iterable[Item | None]) -> Floats:
    """NaN where there is no count."""
    views = np.array([item.counters.get("views") if item else None for item in items], np.float32)
    return np.asarray(np.log10(1 + np.maximum(views, 0)), np.float32)
