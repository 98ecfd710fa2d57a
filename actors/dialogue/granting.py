"""What each wish comes to in the database, and how it is taken back. All of it runs in the worker's transactions."""

import json
from contextlib import suppress
from typing import TypeAlias, assert_never

from actors.dialogue import memories
from actors.dialogue.request_words import topic_named
from actors.soul import edits
from actors.soul.edits import Edit, Pen
from actors.soul.profile import Profile
from actors.soul.tree_edits import edits_about, subject_named
from actors.taste.words import folded, shortened
from storage import claims, events, rules, saved
from storage.packing import pack, unpack
from storage.records import Event, EventKind, Item, Rule, RuleKind, Verdict
from storage.saved import SavedList
from storage.turns import ORIGIN, Action, Deed, Wish
from storage.wording import Cause, Refusal, Text

TITLE_WIDTH = 60

# What was done, and how to take it back if that is possible.
Granted: TypeAlias = tuple[Text, str | None]

_RULES = {
    Action.BLOCK_WORD: RuleKind.WORD,
    Action.BLOCK_CREATOR: RuleKind.CREATOR,
    Action.MAX_MINUTES: RuleKind.MAX_MINUTES,
}
# The same words serve for an offer and for what was done.
_SUMMARIES = {
    Action.MORE: Text("多推“{subject}”", "More of “{subject}”"),
    Action.LESS: Text("不再推“{subject}”", "No more “{subject}”"),
    Action.BLOCK_WORD: Text("屏蔽提到“{subject}”的内容", "Block whatever mentions “{subject}”"),
    Action.BLOCK_CREATOR: Text("屏蔽“{subject}”的作品", "Block everything by {subject}"),
    Action.MAX_MINUTES: Text("不看超过 {subject} 分钟的", "Nothing longer than {subject} min"),
    Action.UNBLOCK: Text("不再屏蔽“{subject}”", "Stop leaving out “{subject}”"),
    Action.REMEMBER: Text("记住：{subject}", "Remember: {subject}"),
    Action.MORE_LIKE: Text("多推像《{subject}》这样的", "More like “{subject}”"),
    Action.LESS_LIKE: Text("少推像《{subject}》这样的", "Less like “{subject}”"),
    Action.FAVORITE: Text("收藏《{subject}》", "Save “{subject}” to favourites"),
    Action.WATCH_LATER: Text("稍后再看《{subject}》", "Keep “{subject}” for later"),
    Action.CREATE_FILE: Text("在工作文件夹新建 {subject}", "Create {subject} in the workspace"),
    Action.WRITE_FILE: Text("写入工作文件夹的 {subject}", "Write {subject} in the workspace"),
}


def summary_of(wish: Wish) -> Text:
    subject = shortened(wish.item.title or wish.item.identity.url, TITLE_WIDTH) if wish.item else wish.subject
    return _SUMMARIES[wish.action].fill(subject=subject)


def is_overtaken(profile: Profile, wish: Wish, said_s: float) -> bool:
    """For a wish that is read late: the user has spoken on its subject since, or it holds already."""
    if wish.action not in (Action.MORE, Action.LESS):
        return False
    same = ("likes" if wish.action is Action.MORE else "dislikes", "add")
    return any(
        edit.from_s > said_s or (edit.details["target"], edit.details["op"]) == same
        for edit in edits_about(profile, subject_named(wish.subject, ""))
    )


def grant(pen: Pen, profile: Profile, wish: Wish) -> Granted:
    match wish.action:
        case Action.MORE | Action.LESS:
            target = "likes" if wish.action is Action.MORE else "dislikes"
            return summary_of(wish), _as_undoing(
                edits.apply_edit(pen, profile, Edit(target, "add", wish.subject))
            )
        case Action.BLOCK_WORD | Action.BLOCK_CREATOR | Action.MAX_MINUTES:
            return summary_of(wish), _block(pen, Rule(_RULES[wish.action], wish.subject))
        case Action.UNBLOCK:
            return summary_of(wish), _unblock(pen, profile, wish.subject)
        case Action.REMEMBER:
            summary, change = memories.remember(pen, wish.subject)
            return summary, _as_undoing(change)
        case Action.USEFUL:
            return memories.mark_useful(pen, wish.subject), None
        case Action.FORGET:
            return memories.forget(pen, wish.subject), None
        case Action.MORE_LIKE | Action.LESS_LIKE:
            verdict = Verdict.LIKE if wish.action is Action.MORE_LIKE else Verdict.DISLIKE
            return summary_of(wish), json.dumps({"event": _react(pen, wish.item, verdict)})
        case Action.FAVORITE | Action.WATCH_LATER:
            assert wish.item
            is_new = saved.add(
                pen.db, SavedList(wish.action), wish.item, pen.now_s, pen.new_id(), origin=ORIGIN
            )
            return summary_of(wish), json.dumps({"saved": True}) if is_new else None
        case Action.CREATE_FILE | Action.WRITE_FILE | Action.SEND:
            raise AssertionError("these happen outside the database")
        case _:
            assert_never(wish.action)


def take_back(pen: Pen, deed: Deed) -> None:
    """Whatever the user has taken back on another page meanwhile is simply left as it is."""
    assert deed.undoing is not None
    how, item = json.loads(deed.undoing), deed.wish.item
    if "change" in how and claims.stands(pen.db, how["change"]):
        edits.undo(pen, how["change"])
    if "added_rule" in how:
        rules.remove(pen.db, how["added_rule"])
    for removed in how.get("removed_rules", ()):
        rules.add(pen.db, unpack(removed, Rule))
    if "event" in how:
        _react(pen, item, Verdict.RETRACTION)
    if "saved" in how and item:
        saved.remove(pen.db, SavedList(deed.wish.action), item.key, pen.now_s, pen.new_id(), origin=ORIGIN)


def event_behind(deed: Deed) -> int | None:
    """The journal position of a like or a dislike."""
    position: int | None = json.loads(deed.undoing or "{}").get("event")
    return position


def _as_undoing(change: int | None) -> str | None:
    return None if change is None else json.dumps({"change": change})


def _react(pen: Pen, item: Item | None, verdict: Verdict) -> int:
    event = Event(f"feedback:{pen.new_id()}", EventKind.FEEDBACK, ORIGIN, pen.now_s, item, verdict=verdict)
    return events.append(pen.db, [event], pen.now_s)[0].position


def _block(pen: Pen, rule: Rule) -> str:
    """It replaces the same rule, which may have been a mute, and any other limit on length."""
    is_limit = rule.kind is RuleKind.MAX_MINUTES
    if not rule.value or (is_limit and not (rule.value.isdecimal() and 0 < int(rule.value) < 100_000)):
        raise Refusal(
            Text("请说明要屏蔽什么，或者最多几分钟。", "Say what to block, or how many minutes at most.")
        )
    replaced = [
        other
        for other in rules.load(pen.db)
        if (other.kind, other.scope) == (rule.kind, "")
        and (is_limit or folded(other.value) == folded(rule.value))
    ]
    removed = _remove(pen, replaced)
    return json.dumps({"added_rule": rules.add(pen.db, rule), "removed_rules": removed}, ensure_ascii=False)


def _unblock(pen: Pen, profile: Profile, subject: str) -> str:
    how: dict[str, object] = {}
    if named := [rule for rule in rules.load(pen.db) if folded(rule.value) == folded(subject)]:
        how["removed_rules"] = _remove(pen, named)
    with suppress(Refusal):
        if change := edits.apply_edit(pen, profile, Edit("dislikes", "reset", topic_named(subject))):
            how["change"] = change
    if not how:
        unknown = Text("“{subject}”本来就没有被屏蔽。", "“{subject}” is not being left out.")
        raise Refusal(unknown.fill(subject=subject), Cause.MISSING)
    return json.dumps(how, ensure_ascii=False)


def _remove(pen: Pen, some: list[Rule]) -> list[str]:
    return [pack(rule) for rule in some if rules.remove(pen.db, rule.id)]
