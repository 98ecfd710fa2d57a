"""A text in pieces that are short enough for an embedder to read to their end."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from attrs import frozen

from actors.llm.scrub import scrub
from actors.taste.words import shortened

# The built-in model reads 128 tokens: about 180 Chinese characters, or 450 letters.
COLUMNS = 300
MOST = 8
MOST_OF_A_PAGE = 40

_TO_LAST_SENTENCE = re.compile(r".*(?:[。！？；]|[.!?;] )")
_TO_LAST_WORD = re.compile(r".*[ ，、]")


@frozen
class Pieces:
    texts: tuple[str, ...]
    is_cut: bool


def pieces_of(texts: Iterable[str], most: int = MOST) -> Pieces:
    every = (piece for text in dict.fromkeys(texts) for piece in _split(text, most))
    some = tuple(islice(every, most + 1))
    return Pieces(some[:most], len(some) > most)


def _split(text: str, most: int) -> Iterator[str]:
    rest = " ".join(text.split())
    if 2 * len(rest) > COLUMNS:
        # A secret that was cut in two would no longer be recognised.
        rest = scrub(rest[: (most + 10) * COLUMNS])
    while 2 * len(rest) > COLUMNS and (room := shortened(rest, COLUMNS)) != rest:
        length = len(room) - 1
        ends = (pattern.match(rest, 0, length) for pattern in (_TO_LAST_SENTENCE, _TO_LAST_WORD))
        end = next((found.end() for found in ends if found and found.end() > length // 2), length)
        yield rest[:end].rstrip()
        rest = rest[end:].lstrip()
    if rest:
        yield rest
