"""How and when the user takes things in, as far as counting can tell."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from statistics import median

from attrs import frozen

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal
from actors.soul.interests import CITED
from actors.taste.fields import OTHER, fields
from storage.local_time import local_time
from storage.wording import Text

ENOUGH = 10
# Imports with no dates all land on one day, so a routine needs several.
ENOUGH_DAYS = 5
PROMINENT = 0.4
SESSION_GAP_S = 30 * 60
# Someone whose attention is spread evenly over this many fields counts as wholly open.
WIDE_OPEN = 8

DEEP_FIELDS = ("science", "humanities", "learning", "tech", "money")
_PARTS_OF_DAY = (
    Text("深夜", "late at night"),
    Text("上午", "in the morning"),
    Text("下午", "in the afternoon"),
    Text("晚上", "in the evening"),
)
_LENGTHS = (
    (5 * 60, Text("多是五分钟以内的短内容", "Mostly short, under five minutes")),
    (20 * 60, Text("多是五到二十分钟的内容", "Mostly five to twenty minutes long")),
    (math.inf, Text("多是二十分钟以上的长内容", "Mostly long, over twenty minutes")),
)


@frozen
class Habit:
    text: Text
    cited: tuple[int, ...]
    # From 0 to 1, for those that are a matter of degree.
    degree: float = 0.0


def habits_of(signals: Sequence[Signal], field_by_key: Mapping[str, str]) -> dict[str, Habit]:
    """By target. One with too little behind it is left out."""
    met = [signal for signal in signals if signal.item]
    liked = [signal for signal in met if signal.weight > 0]
    if len(liked) < ENOUGH:
        return {}

    def field(signal: Signal) -> str:
        return field_by_key[signal.key]

    def is_deep(signal: Signal) -> bool:
        return field(signal) in DEEP_FIELDS or _seconds(signal) > 20 * 60

    found = {
        "surface.exploration_openness": _openness(liked, field),
        "surface.style.humor_preference": _share(
            liked,
            lambda s: field(s) == "comedy",
            Text("{share:.0%} 是搞笑或娱乐", "{share:.0%} is comedy or entertainment"),
        ),
        "surface.style.depth_preference": _share(
            liked, is_deep, Text("{share:.0%} 是知识类或长内容", "{share:.0%} is informative or long")
        ),
        "surface.style.quality_sensitivity": _share(
            met,
            lambda s: s.weight < 0,
            Text("{share:.0%} 被你否掉或很快关掉", "You turn down or soon leave {share:.0%}"),
        ),
        "style.preferred_duration": _length(liked),
    }
    if len({int(signal.at_s // DAY_S) for signal in liked}) >= ENOUGH_DAYS:
        found |= _routine(liked, field)
    return {target: habit for target, habit in found.items() if habit}


def _routine(liked: Sequence[Signal], field: Callable[[Signal], str]) -> dict[str, Habit | None]:
    clock = {signal.key: local_time(signal.at_s) for signal in liked}

    def part_of_day(signal: Signal) -> Text:
        return _PARTS_OF_DAY[clock[signal.key].hour // 6]

    def label(signal: Signal) -> Text | None:
        return None if field(signal) == OTHER else fields()[field(signal)].label

    weekend = [signal for signal in liked if clock[signal.key].weekday() >= 5]
    weekdays = [signal for signal in liked if clock[signal.key].weekday() < 5]
    return {
        "context.time_of_day_patterns": _mostly(liked, part_of_day, Text("多在{what}看", "Mostly {what}")),
        "context.weekday_patterns": _mostly(weekdays, label, Text("工作日多看{what}", "On weekdays: {what}")),
        "context.weekend_patterns": _mostly(weekend, label, Text("周末多看{what}", "At weekends: {what}")),
        "context.session_type": _sittings(liked),
    }


def _cited(signals: Sequence[Signal]) -> tuple[int, ...]:
    return tuple(signal.position for signal in signals[-CITED:])


def _seconds(signal: Signal) -> int:
    return (signal.item and signal.item.duration_s) or 0


def _share(signals: Sequence[Signal], counts: Callable[[Signal], bool], wording: Text) -> Habit | None:
    counted = [signal for signal in signals if counts(signal)]
    share = len(counted) / len(signals)
    return Habit(wording.fill(share=share), _cited(counted), share**0.5) if counted else None


def _openness(liked: Sequence[Signal], field: Callable[[Signal], str]) -> Habit:
    counts, examples = Counter(map(field, liked)), {field(signal): signal for signal in liked}
    entropy = -sum(count / len(liked) * math.log(count / len(liked)) for count in counts.values())
    wording = Text("涉猎 {count} 个领域", "Fields that you have been into: {count}").fill(count=len(counts))
    return Habit(wording, _cited(list(examples.values())), min(1.0, abs(entropy) / math.log(WIDE_OPEN)))


def _length(liked: Sequence[Signal]) -> Habit | None:
    timed = [signal for signal in liked if _seconds(signal)]
    if len(timed) < ENOUGH:
        return None
    usual_s = median(map(_seconds, timed))
    nearest = sorted(timed, key=lambda signal: -abs(_seconds(signal) - usual_s))
    return Habit(next(wording for most_s, wording in _LENGTHS if usual_s < most_s), _cited(nearest))


def _mostly(signals: Sequence[Signal], name: Callable[[Signal], Text | None], wording: Text) -> Habit | None:
    if len(signals) < ENOUGH:
        return None
    [(what, count)] = Counter(map(name, signals)).most_common(1)
    if what is None or count < PROMINENT * len(signals):
        return None
    return Habit(wording.fill(what=what), _cited([signal for signal in signals if name(signal) == what]))


def _sittings(liked: Sequence[Signal]) -> Habit:
    gaps = (later.at_s - earlier.at_s < SESSION_GAP_S for earlier, later in pairwise(liked))
    joined = sum(len(list(run)) for close, run in groupby(gaps) if close)
    if len(liked) / (len(liked) - joined) >= 4:
        return Habit(Text("常常一次连着看好几个", "Often several in one sitting"), _cited(liked))
    return Habit(Text("通常一次只看一两个", "Usually one or two at a time"), _cited(liked))
