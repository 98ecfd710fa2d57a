"""Lasting taste: what the whole history says about an item's words, topics and age."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.journal.signals import Signal
from actors.taste.ages import KNOTS, Calendar, bands, bonus_at, dates_of, habit, levelled
from actors.taste.background import Background, log_views_of
from actors.taste.condensed import Weights
from actors.taste.features import WIDTH, Floats, Terms, Vectors, only_terms, weighted_sum
from actors.taste.ridge import fit_direction
from actors.taste.topics import Leaning
from storage.records import Basis, Item

# What the user typed counts about as much as their whole history, or a new interest would never show.
TYPED_GAIN = 1.2
# A signal counts half once three times this many have followed it.
RECENT_SIGNALS = 5
# People mostly dislike things near their taste, since those are what they open.
DISLIKE_SHARE = 0.5
# How freely the regression may explain the history by age, or by fame, rather than by terms.
AGE_SCALE = 0.27
FAME_SCALE = 0.3
TOPIC_GAIN = 0.06
POPULARITY_GAIN = 0.002
# Topics and ages are broad, so they count half when the history has only this many items.
FEW_ITEMS = 3
# A bonus for age grows from none to all between these scores for content: being new is not enough.
AGE_BONUS_RAMP = (-0.14, 0.06)


@frozen(eq=False)
class Lasting:
    rarity: Weights
    direction: Weights
    # How far the average item on offer lies in that direction, which counts as zero.
    usual: float
    typed_terms: NDArray[np.intp]
    leaning: Leaning
    calendar: Calendar
    age_curve: Floats
    # From 0 to 1: how far there is enough history to trust the leaning and the curve.
    confidence: float

    def score(self, items: Sequence[Item], vectors: Vectors) -> Floats:
        # What the user asked for by name is never marked down for being unlike their history's topics or ages.
        floor = np.where(np.diff(only_terms(vectors, self.typed_terms).indptr) > 0, 0, -np.inf)
        topics = self.confidence * TOPIC_GAIN * self.leaning.score(vectors)
        content = vectors @ self.direction.spread() - self.usual + np.maximum(topics, floor)
        age = self.confidence * bonus_at(self.calendar.ages(dates_of(items)), self.age_curve)
        age = np.where(age > 0, age * np.interp(content, AGE_BONUS_RAMP, (0, 1)), np.maximum(age, floor))
        return np.asarray(content + age + POPULARITY_GAIN * np.nan_to_num(log_views_of(items)), np.float32)


def fit_lasting(signals: Sequence[Signal], own: Terms, background: Background, now_s: float) -> Lasting:
    """`own` has a row for each signal."""
    known = {signal.key for signal in signals}
    unseen = np.flatnonzero([key not in known for key in background.keys])
    rarity = Terms.stack([own, background.terms.take(unseen)]).rarity()
    # Most terms were never met, and those are the rarest.
    kept_rarity, calendar = Weights.of(rarity, rarity.max()), Calendar.of(background.dates, now_s)
    if not signals:
        nowhere, flat = Weights.of(np.zeros(WIDTH, np.float32)), np.zeros(len(KNOTS), np.float32)
        return Lasting(kept_rarity, nowhere, 0, np.zeros(0, np.intp), Leaning.none(), calendar, flat, 0)

    items = [signal.item for signal in signals]
    weights = np.array([signal.weight_at(now_s) for signal in signals], np.float32)
    # Relative to the strongest liking, or one dislike today would outweigh a whole history from years ago.
    dislike_share = DISLIKE_SHARE * (weights.max() if weights.max() > 0 else 1)
    own_targets = np.where(weights < 0, dislike_share * weights, weights) * _recency(signals)
    targets = np.pad(own_targets, (0, len(unseen)))
    # What counts is how old an item was when it was met: last year's news was new at the time.
    own_ages = calendar.ages(dates_of(items) + np.array([now_s - signal.at_s for signal in signals]))
    dates = background.dates[unseen]
    ages = np.concatenate([own_ages, calendar.ages(np.where(dates <= now_s, dates, np.nan))])
    # Everyone meets famous things. Fame is fitted so that their words get no credit, then left out.
    fame = _standardised(np.concatenate([log_views_of(items), background.log_views[unseen]]))

    contrast = background.as_bare_as(_bare_share(items, own_targets)).take(unseen)
    vectors = Terms.stack([own, contrast]).vectors(rarity)
    extras = np.column_stack([AGE_SCALE * bands(ages), FAME_SCALE * fame])
    direction, extra_weights = fit_direction(vectors, extras, targets)
    usual = float((vectors @ direction)[len(signals) :].mean()) if len(unseen) else 0.0
    typed = np.array([signal.basis is Basis.INTEREST for signal in signals]) * np.abs(weights)
    typed_pull = weighted_sum(vectors[: len(signals)], np.float32(TYPED_GAIN) * np.sqrt(typed))
    count = sum(signal.item is not None and signal.weight > 0 for signal in signals)
    return Lasting(
        kept_rarity,
        Weights.of(direction + typed_pull),
        usual,
        np.flatnonzero(typed_pull != 0),
        Leaning.fit(background.topics, vectors, fame, targets),
        calendar,
        levelled(AGE_SCALE * extra_weights[: len(KNOTS)] + habit(own_ages, own_targets), calendar),
        count / (count + FEW_ITEMS),
    )


def _bare_share(items: Sequence[Item | None], targets: Floats) -> float:
    """How much of the history's weight is on items with no tags."""
    weights = np.maximum(targets, 0) * [item is not None for item in items]
    return float(weights[[not (item and item.tags) for item in items]].sum() / (weights.sum() or 1))


def _recency(signals: Sequence[Signal]) -> Floats:
    """A discount by order, which follows a change of taste however much or little someone watches."""
    times = np.array([signal.at_s for signal in signals])
    about_items = np.array([signal.item is not None for signal in signals])
    discount = np.ones(len(signals), np.float32)
    # Counted apart, so that importing a list of followed creators does not age what was watched.
    for rows in (about_items, ~about_items):
        by_order = (1 + np.arange(rows.sum())[::-1] / RECENT_SIGNALS) ** -0.5
        # Signals of one moment, as from an undated import, have no order and share their discount.
        _, moment = np.unique(times[rows], return_inverse=True)
        discount[rows] = (np.bincount(moment, by_order) / np.bincount(moment))[moment]
    return discount


def _standardised(values: Floats) -> Floats:
    """Unknown values count as average."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.zeros_like(values)
    return np.asarray(np.nan_to_num((values - known.mean()) / max(known.std(), 0.1)), np.float32)
