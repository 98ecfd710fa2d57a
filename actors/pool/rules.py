"""Hard rules: which of them hides an item. No score can overrule one."""

from collections.abc import Sequence

from actors.contracts.world import DAY_S
from actors.taste.words import folded, has_word
from storage.records import Item, Rule, RuleKind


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
            return folded(rule.value) in (folded(item.author), item.author_id)
        case RuleKind.MAX_MINUTES:
            return (item.duration_s or 0) > 60 * int(rule.value)
        case RuleKind.MIN_MINUTES:
            return 0 < (item.duration_s or 0) < 60 * int(rule.value)
        case RuleKind.MAX_AGE_DAYS:
            return item.published_s is not None and now_s - item.published_s > DAY_S * int(rule.value)
