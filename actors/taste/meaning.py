"""What vectors can tell that words cannot: closeness across languages, the sense of a dislike, and retitling.

Every array has a row for each text, as `Meanings.of` gives them. The embedder has put them on a scale where
unrelated texts score about 0, whatever the model. docs/reference/meaning.md has the measurements behind each threshold.
"""

import math
import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from actors.llm.scrub import scrub
from actors.taste.words import CJK, normalise
from storage.records import Item
from storage.reposts import SAME_LENGTH_S, fingerprint

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]

LONGEST_WORDING = 120
# Closeness is the mean over a few anchors, since one alone is often close by accident and counts for less.
WITNESSES = 3
LONE_DISCOUNT = 0.15
# More anchors give more accidents, so each doubling beyond a few is discounted too.
FEW_ANCHORS = 20
DOUBLING_DISCOUNT = 0.02
# A bridge's strength rises from 0 to 1 over this range of closeness. From halfway, its anchor is named.
BRIDGE = (0.3, 0.6)
NAMED_FROM = 0.5
# A penalty rises with closeness to a dislike, and with how much closer that is than any like.
AVERSION = (0.3, 0.5)
AVERSION_LEAD = (0.0, 0.15)
# Two titles of one thing, if their lengths agree too, and if there are no lengths to compare.
ECHO = 0.78
ECHO_UNTIMED = 0.92
# Short clips share a length by chance.
TELLING_LENGTH_S = 60
ECHOES_EXAMINED = 8
# Up to here numpy is as quick as faiss, whose import costs 13 MB for good.
_FEW_PAIRS = 2_000_000

_ORNAMENT = re.compile(r"[^\w\s'’,.?!:&+%/、。-]|_")
_CJK_LETTER = re.compile(f"[{CJK}]")
_NUMERALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_ROMAN = "i ii iii iv v vi vii viii ix x".split()  # noqa: SIM905
_NUMBER_OF = {
    word: str(number)
    for words in (_NUMERALS, _ROMAN, "一二三四五六七八九十")
    for number, word in enumerate(words, 1)
}
_HAN_NUMBER = "[零一二三四五六七八九十百]+"
_INSTALMENT = re.compile(
    rf"\d+|(?<=第){_HAN_NUMBER}|(?<!\w)(?:{_HAN_NUMBER}|[上中下]|ii+|iv|vi+|ix)(?!\w)|{_HAN_NUMBER}$"
    r"|[上中下前后](?=[集篇部期卷]|半)|大结局|完结|预告|\b(?:finale?|trailer|teaser)\b"
    rf"|(?:(?<=part )|(?<=episode )|(?<=season )|(?<=chapter )|(?<=day ))(?:{'|'.join(_NUMERALS + _ROMAN)})\b"
)


class Script(StrEnum):
    CJK = "cjk"
    OTHER = "other"


def wording_of(item: Item) -> str:
    """The title alone, since a history often has nothing else. Scrubbing would not recognise it afterwards."""
    return _wording(item.title)


# Every arranging of the pool asks again for its titles, the history's and the last cards'.
@lru_cache(4096)
def _wording(title: str) -> str:
    return " ".join(_ORNAMENT.sub(" ", normalise(scrub(title))).split())[:LONGEST_WORDING]


@lru_cache(4096)
def script_of(text: str) -> Script:
    """Chinese titles often hold long Western names, so one character outweighs several letters."""
    characters = len(_CJK_LETTER.findall(text))
    letters = sum(map(str.isalpha, text)) - characters
    return Script.CJK if 8 * characters > letters else Script.OTHER


def bridges(candidates: Floats, anchors: Floats, typed: Sequence[int] = ()) -> tuple[Floats, Rows]:
    """For each candidate, a strength from 0 to 1, and the anchor that a card may name for it, or -1.

    The anchors in the `typed` rows are interests. Each names its subject outright, and needs no witness.
    """
    cosines, nearest = _nearest(candidates, anchors, WITNESSES)
    doublings = math.log2(max(1, np.count_nonzero(anchors.any(axis=1)) / FEW_ANCHORS))
    closeness = (
        np.maximum(cosines.mean(axis=1), cosines[:, 0] - LONE_DISCOUNT) - DOUBLING_DISCOUNT * doublings
    )
    anchor = nearest[:, 0]
    if len(typed):
        cosines, nearest = _nearest(candidates, anchors[list(typed)], 1)
        anchor = np.where(cosines[:, 0] > closeness, np.asarray(typed)[nearest[:, 0]], anchor)
        closeness = np.maximum(closeness, cosines[:, 0])
    strength = _ramp(closeness, *BRIDGE)
    return strength, np.where(strength >= NAMED_FROM, anchor, -1)


def aversion(candidates: Floats, dislikes: Floats, likes: Floats) -> Floats:
    """For each candidate, from 0 to 1, how far it means what a dislike meant and not what the likes mean."""
    disliked, liked = (_nearest(candidates, anchors, 1)[0][:, 0] for anchors in (dislikes, likes))
    return _ramp(disliked, *AVERSION) * _ramp(disliked - liked, *AVERSION_LEAD)


def echoes(items: Sequence[Item], vectors: Floats, known: int = 0) -> Rows:
    """For each item after the first `known`, an earlier one that it repeats under another title, or -1."""
    cosines, nearest = _nearest(vectors[known:], vectors, ECHOES_EXAMINED)
    earlier = nearest < np.arange(known, len(items))[:, None]
    original, instalment = np.full(len(cosines), -1, np.intp), cache(_instalment)
    for row, rank in np.argwhere(earlier & (cosines >= ECHO)):
        if original[row] < 0 and _same_thing(
            items[known + row], items[nearest[row, rank]], cosines[row, rank], instalment
        ):
            original[row] = nearest[row, rank]
    return original


def _same_thing(item: Item, other: Item, cosine: float, instalment: Callable[[str], set[str]]) -> bool:
    one_channel = (item.author, item.identity.platform) == (other.author, other.identity.platform)
    if item.key == other.key or one_channel:
        return False
    if item.duration_s and other.duration_s and abs(item.duration_s - other.duration_s) > SAME_LENGTH_S:
        return False
    if instalment(item.title) != instalment(other.title):
        return False
    if other.duration_s and (item.duration_s or 0) >= TELLING_LENGTH_S:
        return True
    return cosine >= ECHO_UNTIMED and bool(fingerprint(item.title) and fingerprint(other.title))


def _instalment(title: str) -> set[str]:
    """The numbers and marks that tell one episode from the next, which a model hardly notices."""
    return {_NUMBER_OF.get(mark, mark).lstrip("0") for mark in _INSTALMENT.findall(_wording(title))}


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return np.clip((values - low) / (high - low), 0, 1)


def _nearest(queries: Floats, among: Floats, count: int) -> tuple[Floats, Rows]:
    """Each query's highest cosines and their rows, best first. If there are too few, the rest are 0 and -1."""
    cosines, rows = np.zeros((len(queries), count), np.float32), np.full((len(queries), count), -1, np.intp)
    found = min(count, len(among))
    if not (queries.size and among.size):
        return cosines, rows
    if len(queries) * len(among) <= _FEW_PAIRS:
        every = queries @ among.T
        for rank in range(found):
            best = np.arange(len(queries)), every.argmax(axis=1)
            cosines[:, rank], rows[:, rank] = every[best], best[1]
            every[best] = -np.inf
    else:
        import faiss

        cosines[:, :found], rows[:, :found] = faiss.knn(queries, among, found, faiss.METRIC_INNER_PRODUCT)
    return cosines, rows
