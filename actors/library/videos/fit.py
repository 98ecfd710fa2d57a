"""How a video fits this person, by rule."""

from collections.abc import Sequence

from actors.contracts.videos import Line
from actors.library.videos.excerpts import clock
from actors.library.videos.material import Advice, Material, Verdict
from actors.pool.rules import first_to_hide
from actors.soul.profile import Profile
from actors.taste.fields import OTHER, field_of, fields
from actors.taste.words import folded, has_word
from storage.records import Item, Rule
from storage.wording import Text

NAMED = 3
# Fewer passages than this may be a passing mention.
DWELLS_IN = 2

_HIDDEN = Text("你的一条屏蔽规则（{value}）会把它拦下。", "One of your rules ({value}) would hide it.")
_AVOIDED = Text("你说过不想看“{name}”。", "You have said that you do not want “{name}”.")
_DISLIKED = Text("你之前对这个视频表示过不喜欢。", "You have turned this very video down before.")
_KNOWN = Text("它已经在你的记录里了。", "It is in your history already.")
_ON_TOPIC = Text(
    "它的标题或分类正是你感兴趣的：{names}。", "Its title or category names what you are into: {names}."
)
_CREATOR = Text("{name} 是你喜欢的作者。", "{name} is a creator whom you like.")
_SPOKEN = Text(
    "里面多次讲到你感兴趣的“{name}”：{times}。", "It comes back to “{name}”, which you are into: {times}."
)
_SAME_FIELD = Text("它属于你常看的领域：{field}。", "It is in a field that you follow: {field}.")
_STRANGER = Text(
    "还不了解你的兴趣，没法替你判断。", "Too little is known of your interests to judge for you."
)
_NO_LINK = Text(
    "没有发现它和你已知的兴趣有关，这不代表它不好。",
    "Nothing links it to your known interests, which does not make it bad.",
)


def objections(item: Item, profile: Profile, rules: Sequence[Rule], now_s: float) -> list[Text]:
    """What the user has said themselves. No model overrules it."""
    rule = first_to_hide(rules, item, item.identity.platform, now_s)
    avoided = next((subject for subject in profile.avoided if subject.covers(item)), None)
    is_disliked = any(s.item and s.item.key == item.key and s.weight <= -1 for s in profile.signals)
    return [
        *([_HIDDEN.fill(value=rule.value)] if rule else []),
        *([_AVOIDED.fill(name=avoided.name or _field_label(avoided.field))] if avoided else []),
        *([_DISLIKED] if is_disliked else []),
    ]


def verdict_by_rule(material: Material, spoken: Sequence[Line], profile: Profile) -> Verdict:
    item, names = material.video.item, list(dict.fromkeys(one.name for one in profile.interests))
    headed = [n for n in names if any(has_word(text, n) for text in (item.title, *item.tags))][:NAMED]
    strong = [_ON_TOPIC.fill(names=Text("、".join(headed), ", ".join(headed)))] if headed else []
    if any(folded(one.name) == folded(item.author) for one in profile.creators):
        strong.append(_CREATOR.fill(name=item.author))
    weak = _dwelt_on([name for name in names if name not in headed], spoken)
    field = field_of(item)
    if not strong and field != OTHER and any(one.field == field for one in profile.interests):
        weak.append(_SAME_FIELD.fill(field=_field_label(field)))
    advice: Advice = "watch" if strong else "skim" if weak else "unsure"
    reasons = [*strong, *weak] or [_NO_LINK if names else _STRANGER]
    is_known = any(signal.item and signal.item.key == item.key for signal in profile.signals)
    return Verdict(advice, [*reasons, *([_KNOWN] if is_known else [])])


def _dwelt_on(names: Sequence[str], spoken: Sequence[Line]) -> list[Text]:
    whole = "\n".join(one.text for one in spoken)
    found = {n: [one for one in spoken if has_word(one.text, n)] for n in names if has_word(whole, n)}
    return [
        _SPOKEN.fill(name=name, times=", ".join(clock(one.from_s) for one in where[:NAMED]))
        for name, where in found.items()
        if len(where) >= DWELLS_IN
    ][:NAMED]


def _field_label(key: str) -> Text:
    return fields()[key].in_a_sentence if key in fields() else Text.verbatim(key)
