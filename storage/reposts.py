"""Whether two items are one thing posted twice, judged by title and length."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from storage.records import Item

# What a reposter adds to a title. Other brackets stay, because they often number an episode.
_DECORATION = re.compile(
    r"[\[(【](?:转载?|搬运|熟肉|中字|中文字幕|高清|官方|"
    r"4k|1080p|hd|re-?upload|repost|official(?: video)?|[\s/,])+[\])】]"
    r"|#[^\s#\d][^\s#]*#?"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
# Shorter titles coincide by chance. Six Chinese characters, or three or four English words.
SHORTEST_BYTES = 18
SAME_LENGTH_S = 3


def fingerprint(title: str) -> str:
    """Equal for titles that differ only in decoration, and empty for one too short to tell by."""
    bare = _NOT_LETTERS.sub("", _DECORATION.sub("", unicodedata.normalize("NFKC", title).casefold()))
    return bare if len(bare.encode()) >= SHORTEST_BYTES else ""


class Originals:
    """Items that have been met, which tell a repost from something new."""

    def __init__(self, known: Iterable[Item] = ()) -> None:
        self._by_fingerprint = defaultdict[str, list[Item]](list)
        for item in known:
            self._by_fingerprint[fingerprint(item.title)].append(item)

    def reposted_by(self, item: Item) -> bool:
        mark = fingerprint(item.title)
        return bool(mark) and any(_same_thing(item, other) for other in self._by_fingerprint.get(mark, ()))

    def add_if_new(self, item: Item) -> bool:
        if self.reposted_by(item):
            return False
        self._by_fingerprint[fingerprint(item.title)].append(item)
        return True


def _same_thing(item: Item, other: Item) -> bool:
    if item.key == other.key:
        return False
    if item.duration_s and other.duration_s:
        return abs(item.duration_s - other.duration_s) <= SAME_LENGTH_S
    # With no length to compare, one creator using a title again in one place is a series.
    return (item.author, item.identity.platform) != (other.author, other.identity.platform)
