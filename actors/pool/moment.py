"""What the user has time and energy for, and how long and how demanding each item is as far as can be told."""

import math
import re
from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from actors.soul.habits import DEEP_FIELDS
from actors.taste.fields import OTHER, field_of
from actors.taste.words import CJK
from storage.records import Item
from storage.wording import Text
from supervision.right_of_way import giving_way

CHARACTERS_PER_S = 300 / 60
WORDS_PER_S = 220 / 60
# Only the opening of a text is stored, so each kind is taken to need at least this long.
_LEAST_READING_S = {"comment": 60, "note": 60, "post": 120, "question": 120, "answer": 240, "article": 300}
# A text this long was probably cut off, and the whole is taken to be this many times longer.
CUT_OFF_FROM = 950
CUT_OFF_FACTOR = 3
LIGHT_FOR_S = 20 * 60
# Even a demanding subject is light in a clip this short.
CLIP_S = 3 * 60

_DEMANDING = (*DEEP_FIELDS, OTHER)
_NEVER_LIGHT = "news"
_CHARACTER, _WORD = re.compile(f"[{CJK}]"), re.compile(rf"[^\W{CJK}]+")

_FITS = Text("在你的 {minutes} 分钟之内。", "It fits in your {minutes} min.")
_READS = Text(
    "估计 {needs} 分钟读完，在你的 {minutes} 分钟之内。",
    "An estimated {needs} min to read, within your {minutes}.",
)
_IS_LIGHT = Text(
    "你想看点轻松的：从题材和长短看，它不费神。",
    "You asked for something light, and by its subject and length it should be.",
)


def seconds_for(item: Item) -> float:
    """Its running time, or an estimate of its reading time. NaN if neither can be told."""
    if item.duration_s:
        return item.duration_s
    if (least_s := _LEAST_READING_S.get(item.identity.content_type)) is None:
        return math.nan
    text = item.text
    reading_s = len(_CHARACTER.findall(text)) / CHARACTERS_PER_S + len(_WORD.findall(text)) / WORDS_PER_S
    return max(least_s, reading_s) * (CUT_OFF_FACTOR if len(text) >= CUT_OFF_FROM else 1)


@frozen(eq=False)
class Traits:
    """One row for each of some items."""

    seconds: NDArray[np.float32]
    fields: NDArray[np.object_]
    light: NDArray[np.bool_]

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Traits":
        seconds = np.array([seconds_for(item) for item in giving_way(items)], np.float32)
        fields = np.array([field_of(item) for item in giving_way(items)], object)
        is_clip = np.array([0 < (item.duration_s or 0) <= CLIP_S for item in items], bool)
        is_easy = ~np.isin(fields, _DEMANDING) & ~(seconds > LIGHT_FOR_S)
        return cls(seconds, fields, (is_easy | is_clip) & (fields != _NEVER_LIGHT))


@frozen
class Moment:
    # Nothing longer than this, and nothing of unknown length. 0 is no limit.
    minutes: int = 0
    light: bool = False

    def allows(self, traits: Traits) -> NDArray[np.bool_]:
        allowed = traits.light if self.light else np.ones_like(traits.light)
        return allowed & (traits.seconds <= 60 * self.minutes) if self.minutes else allowed

    def why(self, item: Item) -> list[Text]:
        """For an item that it allows."""
        lines = [_IS_LIGHT] if self.light else []
        if self.minutes:
            wording = _FITS if item.duration_s else _READS
            lines.append(wording.fill(minutes=self.minutes, needs=math.ceil(seconds_for(item) / 60)))
        return lines
