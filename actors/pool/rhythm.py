"""What the user goes for at some times more than at others. A history with no such pattern gives none."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from enum import Enum

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.journal.signals import Signal
from actors.pool.moment import Traits
from actors.soul.habits import ENOUGH_DAYS
from actors.taste.fields import OTHER, fields
from storage.local_time import local_time
from storage.records import Item
from storage.wording import Text

# In standard errors. Over a hundred patterns are tried on each history, so the usual 2 would find some in noise.
SURE_FROM = 3.3
SHORT_S = 5 * 60
LONG_S = 20 * 60

_SHORT, _LONG = "short", "long"
_LENGTHS = {_SHORT: Text("短内容", "short things"), _LONG: Text("长内容", "long things")}
_HABIT = Text("你{when}看{what}比别的时候多。", "You go for {what} more {when} than at other times.")


class When(Enum):
    NIGHT = Text("深夜", "late at night")
    MORNING = Text("上午", "in the morning")
    AFTERNOON = Text("下午", "in the afternoon")
    EVENING = Text("晚上", "in the evening")
    WEEKDAY = Text("工作日", "on weekdays")
    WEEKEND = Text("周末", "at weekends")


_PARTS_OF_DAY = (When.NIGHT, When.MORNING, When.AFTERNOON, When.EVENING)


@frozen
class Pattern:
    when: When
    # A field, or a length.
    what: str

    def holds_at(self, now_s: float) -> bool:
        return self.when in _times_of(local_time(now_s))

    def covers(self, traits: Traits) -> NDArray[np.bool_]:
        return _having(traits, self.what)


def patterns_in(signals: Sequence[Signal]) -> list[Pattern]:
    """Each quarter of a day counts once, so neither one binge nor an undated import makes a habit."""
    liked = [
        (signal.item, local_time(signal.at_s)) for signal in signals if signal.item and signal.weight > 0
    ]
    quarters = {_quarter(clock): _times_of(clock) for _, clock in liked}
    if len(quarters) < 2 * ENOUGH_DAYS:
        return []
    numbers = {quarter: number for number, quarter in enumerate(quarters)}
    sitting = np.array([numbers[_quarter(clock)] for _, clock in liked])
    traits = Traits.of([item for item, _ in liked])
    during = {when: np.array([when in times for times in quarters.values()]) for when in When}
    found: list[Pattern] = []
    for what in (*sorted(set(traits.fields) - {OTHER}), *_LENGTHS):
        shares = np.bincount(sitting, _having(traits, what)) / np.bincount(sitting)
        found += (Pattern(when, what) for when, then in during.items() if _is_more(shares, then))
    return found


def habits_behind(patterns: Sequence[Pattern], item: Item, now_s: float) -> list[Text]:
    """Those of the patterns that favour this item now, in words."""
    return [
        _HABIT.fill(when=one.when.value, what=_LENGTHS.get(one.what) or fields()[one.what].in_a_sentence)
        for one in patterns
        if one.holds_at(now_s) and one.covers(Traits.of([item]))[0]
    ]


def _is_more(shares: NDArray[np.floating], then: NDArray[np.bool_]) -> bool:
    inside, outside = shares[then], shares[~then]
    if min(int(np.count_nonzero(inside)), len(outside)) < ENOUGH_DAYS:
        return False
    overall = float(shares.mean())
    error = math.sqrt(overall * (1 - overall) * (1 / len(inside) + 1 / len(outside)))
    return bool(inside.mean() - outside.mean() > SURE_FROM * error)


def _having(traits: Traits, what: str) -> NDArray[np.bool_]:
    if what in _LENGTHS:
        return traits.seconds <= SHORT_S if what == _SHORT else traits.seconds > LONG_S
    return np.asarray(traits.fields == what, bool)


def _quarter(clock: datetime) -> tuple[date, int]:
    return clock.date(), clock.hour // 6


def _times_of(clock: datetime) -> tuple[When, When]:
    return _PARTS_OF_DAY[clock.hour // 6], When.WEEKEND if clock.weekday() >= 5 else When.WEEKDAY
