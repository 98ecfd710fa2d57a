"""Words for people, always in both languages, and the failures that are told in them."""

import locale
import os
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, TypeAlias

Language: TypeAlias = Literal["zh", "en"]


# A dataclass rather than attrs, so that `--help` starts without importing attrs.
@dataclass(frozen=True)
class Text:
    zh: str
    en: str

    @classmethod
    def verbatim(cls, words: str) -> "Text":
        """For what is not ours to translate: a name, or what the user or a model wrote."""
        return cls(words, words)

    @classmethod
    def lines(cls, texts: "Sequence[Text]") -> "Text":
        """One under another, less those that are empty."""
        return cls.joined(texts, "\n", "\n")

    @classmethod
    def joined(cls, texts: "Sequence[Text]", zh: str, en: str) -> "Text":
        """With each language's own separator, less those that are empty."""
        return cls(zh.join(t.zh for t in texts if t.zh), en.join(t.en for t in texts if t.en))

    def say(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def fill(self, **values: object) -> "Text":
        """Put values into `{name}` holes. A value that is itself a Text goes in in the same language."""

        zh, en = dict(values), dict(values)
        for name, value in values.items():
            if isinstance(value, Text):
                zh[name], en[name] = value.zh, value.en
        return Text(self.zh.format_map(zh), self.en.format_map(en))


class Cause(Enum):
    INVALID = auto()
    FORBIDDEN = auto()
    MISSING = auto()
    CONFLICT = auto()
    TOO_LARGE = auto()
    UPSTREAM = auto()
    UNAVAILABLE = auto()


class Refusal(Exception):
    """An expected failure, with a sentence that names the cause. It never costs an actor a restart."""

    def __init__(self, text: Text, cause: Cause = Cause.INVALID, code: str = "") -> None:
        super().__init__(text.en)
        self.text = text
        self.cause = cause
        # For the few refusals that clients tell apart by name.
        self.code = code


def system_language() -> Language:
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    # Windows sets none of those, and spells its locale "Chinese (Simplified)_China".
    name = named or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
