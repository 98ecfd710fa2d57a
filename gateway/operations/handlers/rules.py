"""Hard rules, and what each has hidden."""

import math
from contextlib import suppress

from actors.contracts.world import DAY_S
from actors.tree import Tree
from gateway.operations import shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.sources import known_platform
from storage import rules as stored
from storage.records import Rule, RuleKind
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone

_WORDINGS = {
    RuleKind.WORD: Text("不看提到“{value}”的", "Nothing that mentions “{value}”"),
    RuleKind.CREATOR: Text("不看“{value}”的作品", "Nothing by {value}"),
    RuleKind.TOPIC: Text("不看“{value}”这个主题", "Nothing on the topic “{value}”"),
    RuleKind.MAX_MINUTES: Text("不看超过 {value} 分钟的", "Nothing longer than {value} min"),
    RuleKind.MIN_MINUTES: Text("不看短于 {value} 分钟的", "Nothing shorter than {value} min"),
    RuleKind.MAX_AGE_DAYS: Text("不看 {value} 天以前发布的", "Nothing more than {value} days old"),
}
_LIMITS = (RuleKind.MAX_MINUTES, RuleKind.MIN_MINUTES, RuleKind.MAX_AGE_DAYS)


async def listing(tree: Tree, _: shapes.Nothing) -> shapes.Rules:
    rules = [rule for rule in tree.rulebook.rules.value if rule.in_force(tree.around.world.now())]
    hidden = await tree.around.database.read(lambda db: [stored.hidden_by(db, rule.id) for rule in rules])
    return shapes.Rules(
        [
            shapes.RuleView(
                rule.id,
                rule.kind.value,
                rule.value,
                rule.scope,
                timestamp(rule.until_s),
                _wording(tree, rule),
                [shapes.HiddenItem(one.item_key, one.title, one.url) for one in caught],
            )
            for rule, caught in zip(rules, hidden, strict=True)
        ]
    )


async def add(tree: Tree, request: shapes.RuleRequest) -> shapes.RuleAdded:
    until_s = tree.around.world.now() + request.days * DAY_S if request.days else None
    rule = Rule(
        RuleKind(request.kind),
        request.value,
        request.source and known_platform(tree, request.source),
        until_s,
    )
    if not rule.value:
        raise Refusal(Text("请写上要屏蔽什么。", "Say what the rule should hide."))
    if rule.kind in _LIMITS and not (rule.value.isdecimal() and 0 < int(rule.value) < 100_000):
        raise Refusal(Text("请填 1 到 99999 之间的整数。", "A limit is a whole number from 1 to 99999."))
    number = await tree.rulebook.add(rule)
    # The rule is in force already. A forgetting may stop the maintainer, which sweeps when it starts again.
    with suppress(ActorGone):
        await tree.maintainer.sweep()
    return shapes.RuleAdded(number, _wording(tree, rule))


async def remove(tree: Tree, request: shapes.RowId) -> shapes.Done:
    if not await tree.rulebook.remove(request.id):
        raise Refusal(
            Text(f"没有编号为 {request.id} 的规则。", f"There is no rule {request.id}."), Cause.MISSING
        )
    for supply in tree.supplies.values():
        supply.producer.prompt()
    return shapes.Done()


def _wording(tree: Tree, rule: Rule) -> Text:
    wording = _WORDINGS[rule.kind].fill(value=rule.value)
    if rule.scope:
        wording = Text("{rule}，仅限{scope}", "{rule}, from {scope}").fill(
            rule=wording, scope=tree.around.platforms.label(rule.scope)
        )
    if rule.until_s:
        days = math.ceil((rule.until_s - tree.around.world.now()) / DAY_S)
        wording = Text("{rule}（还有 {days} 天）", "{rule} (days left: {days})").fill(rule=wording, days=days)
    return wording
