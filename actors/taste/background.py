"""What is on offer in general, prepared once for many fits."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import evolve, frozen

from actors.taste.ages import Dates, dates_of
from actors.taste.features import Document, Floats, Terms
from actors.taste.topics import Topics
from storage.records import Item
from supervision.right_of_way import giving_way


@frozen(eq=False)
class Background:
    keys: tuple[str, ...]
    terms: Terms
    # The same items with no tags or description, and the share that had no tags to begin with.
    bare_terms: Terms
    bare_share: float
    dates: Dates
    log_views: Floats
    topics: Topics

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Background":
        terms = Terms.of([Document.of(item) for item in giving_way(items)])
        return cls(
            tuple(item.key for item in items),
            terms,
            Terms.of([Document.of(evolve(item, tags=(), text="")) for item in giving_way(items)]),
            sum(not item.tags for item in items) / max(len(items), 1),
            dates_of(items),
            log_views_of(items),
            Topics.of(terms.vectors(terms.rarity())),
        )

    def as_bare_as(self, share: float) -> Terms:
        """With about this share untagged. Beside full details, imported titles would teach a dislike of tags."""
        if share <= self.bare_share:
            return self.terms
        count = len(self.keys)
        stripped = np.random.default_rng(0).random(count) < (share - self.bare_share) / (1 - self.bare_share)
        return Terms.stack([self.terms, self.bare_terms]).take(np.arange(count) + count * stripped)


def log_views_of(items: Iterable[Item | None]) -> Floats:
    """NaN where there is no count."""
    views = np.array([item.counters.get("views") if item else None for item in items], np.float32)
    return np.asarray(np.log10(1 + np.maximum(views, 0)), np.float32)
