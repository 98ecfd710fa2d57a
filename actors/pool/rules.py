"""Hard rules: which of them hides an item. No score can overrule one."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from actors.contracts.world import DAY_S
from actors.taste.words import CJK
from storage.records import Item, Rule, RuleKind

_LETTER = rf"[^\W\d_{CJK}]"


def first_to_hide(rules: Sequence[Rule], item: Item, source: str, now_s: float) -> Rule | None:
    for rule in rules:
        applies = rule.in_force(now_s) and rule.scope in ("", source, item.identity.platform)
        if applies and _hides(rule, item, now_s):
            return rule
    return None


def _hides(rule: Rule, item: Item, now_s: float) -> bool:
    """A length or date that is unknown breaks no limit."""
    match rule.kind:
        case RuleKind.WORD:
            return any(has_word(text, rule.value) for text in (item.title, item.text, *item.tags))
        case RuleKind.TOPIC:
            return any(has_word(tag, rule.value) for tag in item.tags)
        case RuleKind.CREATOR:
            return _folded(rule.value) in (_folded(item.author), item.author_id)
        case RuleKind.MAX_MINUTES:
            return (item.duration_s or 0) > 60 * int(rule.value)
        case RuleKind.MIN_MINUTES:
            return 0 < (item.duration_s or 0) < 60 * int(rule.value)
        case RuleKind.MAX_AGE_DAYS:
            return item.published_s is not None and now_s - item.published_s > DAY_S * int(rule.value)


def has_word(text: str, word: str) -> bool:
    """So "cat" is in "Cats" and "养cat" but not "category". 原神 is in "玩原神吗" and even in 原 神 with a space."""
    return _pattern(word).search(_folded(text)) is not None


@lru_cache(maxsize=1000)
def _pattern(word: str) -> re.Pattern[str]:
    folded = _folded(word)
    pieces = re.findall(rf"[{CJK}]|[^\s{CJK}]+", folded)
    pattern = r"[\s-]*".join(map(re.escape, pieces))
    if re.match(_LETTER, folded):
        pattern = f"(?<!{_LETTER}){pattern}"
    elif folded[:1].isdigit():
        pattern = rf"(?<!\d){pattern}"
    if re.match(_LETTER, folded[-1:]):
        plural = "es" if folded.endswith(("s", "x", "z", "ch", "sh", "o")) else "s"
        pattern += f"(?:s|{plural})?(?!{_LETTER})"
    elif folded[-1:].isdigit():
        pattern += r"(?!\d)"
    return re.compile(pattern)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
