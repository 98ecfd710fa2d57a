"""Finding cards and pooled items by title, creator or tag. It scans, so a word of one character is found too."""

from collections.abc import Sequence
from sqlite3 import Connection

from storage import recommendations
from storage.records import Recommendation

_SEARCHED = "' ' || title || ' ' || author || ' ' || tags"
# From ASCII to the full-width forms that Chinese titles often use.
_TO_FULL_WIDTH = 0xFEE0


def shown(db: Connection, words: Sequence[str], limit: int) -> list[Recommendation]:
    """The latest cards that have every word."""
    rows = db.execute(
        f"SELECT id FROM recommendations CROSS JOIN items ON key = item_key WHERE {_has_all(words)} "
        "ORDER BY id DESC LIMIT ?",
        (*map(_pattern, words), limit),
    ).fetchall()
    return [card for (number,) in rows if (card := recommendations.get(db, number))]


def pooled(db: Connection, words: Sequence[str]) -> list[str]:
    query = f"SELECT key FROM pool CROSS JOIN items ON key = item_key WHERE {_has_all(words)}"
    return [key for (key,) in db.execute(query, [_pattern(word) for word in words])]


def _has_all(words: Sequence[str]) -> str:
    return " AND ".join(f"{_SEARCHED} GLOB ?" for _ in words)


def _pattern(word: str) -> str:
    """The word is in lower case and has no wildcard. A Latin one must begin a word: "ai" is not in "rain"."""
    start = "[^a-zA-Z]" if "a" <= word[0] <= "z" else ""
    return f"*{start}{''.join(map(_any_form, word))}*"


def _any_form(character: str) -> str:
    forms = {form for form in (character, character.upper()) if len(form) == 1}
    forms |= {chr(ord(form) + _TO_FULL_WIDTH) for form in forms if form.isascii()}
    return f"[{''.join(sorted(forms))}]" if len(forms) > 1 else character
