"""How old a person likes things to be.

Age is the share of the background that is newer, so one scale serves both news and novels.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.taste.features import Floats
from storage.records import Item

# Seconds since 1970, or NaN for no date.
Dates: TypeAlias = NDArray[np.float64]

# The ages at which a preference is measured. Between them it is interpolated.
KNOTS = np.linspace(0, 1, 25)
FEWEST_DATES = 30
# How far the liking for one age spreads to its neighbours, and how much of it ages never chosen keep.
HABIT_WIDTH = 0.1
HABIT_FLOOR = 0.2
HABIT_GAIN = 0.04
FRESH_WIDTH = 0.2
FRESH_GAIN = 0.2
# The most that age may add or take away.
LIMIT = 0.2


def dates_of(items: Iterable[Item | None]) -> Dates:
    return np.array([item.published_s if item else None for item in items], np.float64)


@frozen(eq=False)
class Calendar:
    # When the background's items were published, in order.
    dates: Dates

    @classmethod
    def of(cls, dates: Dates, now_s: float) -> "Calendar":
        return cls(np.sort(dates[dates <= now_s]))

    def ages(self, dates: Dates) -> Floats:
        """From 0 for the newest to 1 for the oldest, or NaN if unknown."""
        if len(self.dates) < FEWEST_DATES:
            return np.full(len(dates), np.nan, np.float32)
        older = (np.searchsorted(self.dates, dates) + np.searchsorted(self.dates, dates, "right")) / 2
        return np.where(np.isnan(dates), np.nan, 1 - older / len(self.dates)).astype(np.float32)


def bands(ages: Floats) -> Floats:
    """Each age shared between the two knots around it. An unknown age is the average of the known."""
    shares = np.maximum(0, 1 - np.abs(ages[:, None] - KNOTS) / KNOTS[1])
    known = ~np.isnan(ages)
    shares[~known] = shares[known].mean(axis=0) if known.any() else 0
    return np.asarray(shares, np.float32)


def habit(ages: Floats, weights: Floats) -> Floats:
    """At each knot, a bonus for the ages that were chosen, and for the new as far as the new was chosen."""
    chosen = ~np.isnan(ages) & (weights > 0)
    if not chosen.any():
        return np.zeros(len(KNOTS), np.float32)
    dated_share = weights[chosen].sum() / weights[weights > 0].sum()
    ages, weights = ages[chosen], weights[chosen]
    density = np.average(_nearness(ages), axis=1, weights=weights**2) / _nearness(KNOTS).mean(axis=1)
    familiar = np.log(HABIT_FLOOR + (1 - HABIT_FLOOR) * density)
    appetite = np.sqrt(np.average(np.exp(-ages / FRESH_WIDTH), weights=weights))
    bonus = HABIT_GAIN * familiar + FRESH_GAIN * appetite * np.exp(-KNOTS / FRESH_WIDTH)
    return np.asarray(dated_share * bonus, np.float32)


def levelled(curve: Floats, calendar: Calendar) -> Floats:
    """Shifted so that the average item on offer earns nothing, even if most of them share one date."""
    usual = bonus_at(calendar.ages(calendar.dates), curve).sum() / max(len(calendar.dates), 1)
    return np.asarray(np.clip(curve - usual, -LIMIT, LIMIT), np.float32)


def bonus_at(ages: Floats, curve: Floats) -> Floats:
    """An unknown age earns nothing."""
    return np.asarray(np.nan_to_num(np.interp(ages, KNOTS, curve)), np.float32)


def _nearness(ages: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.asarray(np.exp(-np.abs(KNOTS[:, None] - ages) / HABIT_WIDTH))
