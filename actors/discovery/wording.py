"""Whether some words make a query for a source, and how an interest is put in the source's language."""

import re
from collections.abc import Iterable
from enum import StrEnum

from actors.llm.orders import reads_like_orders
from actors.llm.scrub import scrub
from actors.taste.fields import OTHER, field_named, fields
from actors.taste.words import CJK, folded, shortened
from storage.wording import Language

LONGEST_COLUMNS = 60
MOST_WORDS = 8

_CJK = re.compile(f"[{CJK}]")
# A link, an operator, or the mark that scrubbing leaves.
_NOT_WORDS = re.compile(r"://|\bwww\.|\b\w+:\S|[<>\[\]{}|]")


class Flaw(StrEnum):
    NOT_WORDS = "not_words"
    OVERLONG = "overlong"
    WRONG_LANGUAGE = "wrong_language"
    COPY = "copy"


def is_in_language(text: str, language: Language | None) -> bool:
    """Chinese sites know Western names, but Western sites find nothing for Chinese."""
    return language != "en" or not _CJK.search(text)


def in_language(name: str, field: str, language: Language | None) -> tuple[str, bool]:
    """The best words that need no model, and whether they mean just the same."""
    if is_in_language(name, language):
        return name, True
    corners = {corner.zh: corner.en for one in fields().values() for corner in one.corners}
    if name in corners:
        return corners[name], True
    return ("", False) if field == OTHER else (fields()[field].label.en, field_named(name) == field)


def flaw_of(text: str, language: Language | None, known: Iterable[str]) -> Flaw | None:
    """For what a model wrote. `known` are the titles and queries that it may not simply repeat."""
    if (
        not any(map(str.isalpha, text))
        or _NOT_WORDS.search(text)
        or scrub(text) != text
        or reads_like_orders(text)
    ):
        return Flaw.NOT_WORDS
    if shortened(text, LONGEST_COLUMNS) != text or len(text.split()) > MOST_WORDS:
        return Flaw.OVERLONG
    is_english_phrase = not _CJK.search(text) and len(text.split()) > 2
    if not is_in_language(text, language) or (language == "zh" and is_english_phrase):
        return Flaw.WRONG_LANGUAGE
    return Flaw.COPY if _letters(text) in map(_letters, known) else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, folded(text)))
