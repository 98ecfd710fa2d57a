"""The fixed vocabulary of broad fields, and which of them a thing belongs to."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import resources

from attrs import frozen

from actors.journal.signals import Signal
from actors.taste.words import has_word, normalise, spaced_words, stem
from storage.records import Basis, Item
from storage.wording import Text

OTHER = "other"


@frozen
class Field:
    key: str
    label: Text
    cues: tuple[str, ...]
    corners: tuple[Text, ...]
    beside: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def in_a_sentence(self) -> Text:
        return Text(self.label.zh, self.label.en.lower())


@frozen
class Subject:
    """A whole field, a name in any field, or a name in one: 苹果 under food is not 苹果 under technology."""

    field: str = ""
    name: str = ""

    def covers(self, item: Item) -> bool:
        if not self.name:
            return field_of(item) == self.field
        is_named = any(has_word(text, self.name) for text in (item.title, *item.tags))
        return is_named and (not self.field or field_of(item) in (self.field, OTHER))

    def covers_name(self, field: str, name: str) -> bool:
        return self.field in ("", field) and (not self.name or has_word(name, self.name))

    def covers_signal(self, signal: Signal) -> bool:
        return (
            self.covers(signal.item)
            if signal.item
            else self.covers_name(field_of_signal(signal), signal.text)
        )


@cache
def fields() -> Mapping[str, Field]:
    listed = tomllib.loads(resources.files(__package__).joinpath("fields.toml").read_text(encoding="utf-8"))
    return {
        key: Field(
            key,
            Text(*one["label"]),
            tuple(one["cues"].split()),
            tuple(Text(*corner) for corner in one["corners"]),
            tuple(one["beside"]),
            tuple(one.get("names", ())),
        )
        for key, one in listed.items()
    }


def field_named(name: str) -> str | None:
    """The key of the field that has this label, in either language, or this key."""
    wanted = name.strip().casefold()
    return next(
        (f.key for f in fields().values() if wanted in (f.key, f.label.zh, f.label.en.casefold())), None
    )


def field_called(words: str) -> Field | None:
    """The field that a person means as a whole by these words. A cue, such as "minecraft", is only a part of one."""
    return _everyday_names().get(" ".join(normalise(words).replace("&", " and ").split()))


def field_of_term(words: str) -> str:
    """Like `cued`, but all of the words must be one name, cue or corner: "running" is, and "running late" is not."""
    term, (by_cue, _) = normalise(words), _cues()
    if whole := field_called(term):
        return whole.key
    with_corner = (f.key for f in fields().values() if any(term == c.en.casefold() for c in f.corners))
    return by_cue.get(stem(term)) or next(with_corner, OTHER)


def field_of(item: Item) -> str:
    """The platform's own category says most, then the other tags, then the title."""
    return next((field for tag in item.tags[:6] if (field := _cued_tag(tag)) != OTHER), None) or cued(
        item.title
    )


def field_of_signal(signal: Signal) -> str:
    if signal.item:
        return field_of(signal.item)
    return OTHER if signal.basis is Basis.FOLLOWED else cued(signal.text)


def cued(text: str) -> str:
    normalised, (by_cue, unspaced) = normalise(text), _cues()
    found = [
        *unspaced.findall(normalised),
        *(word for word in map(stem, spaced_words(normalised)) if word in by_cue),
    ]
    return by_cue[max(found, key=lambda cue: (not cue.isascii(), len(cue)))] if found else OTHER


@lru_cache(maxsize=2000)
def _cued_tag(tag: str) -> str:
    return cued(tag)


@cache
def _everyday_names() -> dict[str, Field]:
    return {
        name.casefold(): field
        for field in fields().values()
        for label in (field.label.zh, field.label.en)
        for name in (field.key, label, *re.split(" and |与", label), *field.names)
        if field.key != OTHER
    }


@cache
def _cues() -> tuple[dict[str, str], re.Pattern[str]]:
    by_cue = {
        stem(cue) if cue.isascii() else cue: field.key for field in fields().values() for cue in field.cues
    }
    by_cue = {corner.zh: field.key for field in fields().values() for corner in field.corners} | by_cue
    unspaced = sorted((cue for cue in by_cue if not cue.isascii()), key=len, reverse=True)
    return by_cue, re.compile("|".join(map(re.escape, unspaced)))
