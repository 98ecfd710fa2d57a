"""How a piece of text is recognised, however it was spelled, escaped or cut short."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

from storage.records import Event, Item

# A model shortens what it quotes, so a title is known by its opening.
OPENING_CHARACTERS = 16
# Anything shorter turns up by chance. Four Chinese characters, or two or three English words.
SHORTEST_QUOTE_BYTES = 12

_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


def fold(text: str) -> str:
    """Case, width and spacing make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def searchable(texts: Iterable[str]) -> str:
    """The texts folded into one, with what an address or JSON has escaped also spelled out."""
    joined = "\0".join(texts)
    spellings = [joined]
    if "%" in joined:
        spellings.append(unquote(joined))
    if "\\u" in joined:
        spellings.append(_ESCAPES.sub(_unescaped, joined))
    return fold("\0".join(spellings))


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", "replace")


def of_item(item: Item) -> tuple[str, ...]:
    addresses = (item.identity.url, item.identity.content_id, item.cover_url)
    return (item.title, item.text, *item.tags, item.author, item.author_id, *addresses)


def of_event(event: Event) -> tuple[str, ...]:
    return (event.text, *strings_in(event.details), *(of_item(event.item) if event.item else ()))


def strings_in(value: object) -> Iterator[str]:
    """The values in a piece of JSON. Its keys are a program's words, not the user's."""
    ahead = [value]
    while ahead:
        match ahead.pop():
            case str(text):
                yield text
            case Mapping() as mapping:
                ahead += mapping.values()
            case list(values) | tuple(values):
                ahead += values


def openings(texts: Iterable[str]) -> set[str]:
    cut = (fold(text)[:OPENING_CHARACTERS].rstrip() for text in texts)
    return {opening for opening in cut if len(opening.encode()) >= SHORTEST_QUOTE_BYTES}


class Words:
    """The phrase that is being forgotten, if any, and the openings of the titles and notes that go."""

    def __init__(self, phrase: str, quotes: Iterable[str] = ()) -> None:
        self._phrase = fold(phrase)
        self.quotes = frozenset(quotes)
        self._lengths = {len(quote) for quote in self.quotes}

    def __bool__(self) -> bool:
        return bool(self._phrase or self.quotes)

    def match(self, texts: Iterable[str]) -> bool:
        return bool(self._phrase) and self._phrase in searchable(texts)

    def echo_in(self, texts: Iterable[str]) -> bool:
        """Whether they hold the phrase or a quote."""
        text = searchable(texts)
        pieces = (text[start : start + n] for n in self._lengths for start in range(len(text) - n + 1))
        return (bool(self._phrase) and self._phrase in text) or not self.quotes.isdisjoint(pieces)
