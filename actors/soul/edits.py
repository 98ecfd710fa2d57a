"""The user's corrections. Each is an event in the journal and a claim that cites it, so it outlasts any rebuild."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from actors.soul.profile import Profile
from actors.soul.statements import LABELS, LISTS, MBTI, SCALARS, TEXTS, edits_of
from actors.taste.fields import Subject, field_named, fields
from actors.taste.stances import TREES, stances_in
from storage import claims, events
from storage.claims import Author, Claim, Kind, Revision, State
from storage.records import Event, EventKind, Verdict, clean_text
from storage.wording import Refusal, Text

LONGEST_ITEM = 40
MOST_ADDED = 30
STATED_WEIGHT = 0.9
MOST_EMPHASIS = 3.0
# Where the user's verdict puts a claim's confidence.
CONFIRMED_AT_LEAST = 0.75
REJECTED_AT_MOST = 0.35

_OPS = (
    dict.fromkeys((*TEXTS, *SCALARS), ("set", "reset"))
    | dict.fromkeys(LISTS, ("add", "remove", "reset"))
    | dict.fromkeys(TREES, ("add", "remove", "set", "reset"))
)
_DONE = {
    "add": Text("{target}：加上了“{value}”", "{target}: added “{value}”"),
    "remove": Text("{target}：去掉了“{value}”", "{target}: removed “{value}”"),
    "set": Text("{target}：改了“{value}”", "{target}: changed “{value}”"),
    "reset": Text("{target}：恢复为推断的结果", "{target}: back to what was inferred"),
}
_YOUR_WORD = Text("你自己改的。", "You made this change.")


@frozen
class Edit:
    target: str
    op: str
    value: str | float | None = None
    parent: str = ""
    weight: float | None = None


@frozen
class Pen:
    """Writes the user's own acts, in one transaction."""

    db: Connection
    now_s: float
    new_id: Callable[[], str]

    def note(self, kind: EventKind, text: str, verdict: Verdict | None = None, origin: str = "typed") -> int:
        event = Event(f"{kind}:{self.new_id()}", kind, origin, self.now_s, None, text, verdict)
        return events.append(self.db, [event], self.now_s)[0].position

    @contextmanager
    def keeping_interests_in_step(self) -> Iterator[None]:
        """A like that an edit adds is also a typed interest, for as long as that edit stands."""
        before = self._added_likes()
        yield
        after = self._added_likes()
        for name in before.keys() - after.keys():
            self.note(EventKind.INTEREST, name, Verdict.RETRACTION)
        for name in sorted(after.keys() - before.keys()):
            self.note(EventKind.INTEREST, name, origin=after[name])

    def _added_likes(self) -> dict[str, str]:
        edits = (claim.details for claim in claims.standing(self.db, Kind.EDIT))
        return {edit["value"]: edit.get("origin", "typed") for edit in edits if edit.get("is_interest")}


def apply_edit(pen: Pen, profile: Profile, edit: Edit) -> None:
    if edit.op not in _OPS.get(edit.target, ()):
        raise _unknown(edit)
    profile = evolve(profile, claims=tuple(claims.standing(pen.db)))
    with pen.keeping_interests_in_step():
        if edit.op == "reset":
            pen.note(EventKind.EDIT, "")
            summary = _DONE["reset"].fill(target=LABELS[edit.target])
            revision = Revision(Author.USER, summary, _YOUR_WORD, closes=_to_reset(profile, edit))
        else:
            claim = edit_claim(pen, profile, edit)
            summary = _DONE[edit.op].fill(target=LABELS[edit.target], value=clean_text(claim.text.en, 60))
            revision = Revision(Author.USER, summary, _YOUR_WORD, (claim,))
        claims.revise(pen.db, revision, pen.now_s)


def undo(pen: Pen, change: int) -> None:
    with pen.keeping_interests_in_step():
        claims.undo(pen.db, change, pen.now_s)
        pen.note(EventKind.EDIT, "")


def start_afresh(pen: Pen) -> None:
    """Ends what a model concluded and the user has not judged. Their edits and verdicts stay."""
    unjudged = (
        c
        for c in claims.standing(pen.db)
        if c.author is Author.MODEL and c.state in (State.ACTIVE, State.PROPOSED)
    )
    summary = Text("清空了模型对你的判断", "Cleared what your model had concluded")
    claims.revise(
        pen.db, Revision(Author.USER, summary, _YOUR_WORD, closes=tuple(c.id for c in unjudged)), pen.now_s
    )


def give_verdict(pen: Pen, number: int, *, agrees: bool) -> None:
    """On an insight, a note or a part of the portrait. Confirming one that was held back lets it in."""
    claim = claims.get_standing(pen.db, number)
    if claim.kind not in (Kind.INSIGHT, Kind.FACET, Kind.NOTE):
        raise Refusal(Text("这一条不能确认或否定。", "That is not something to confirm or reject."))
    judged = evolve(
        claim,
        state=State.CONFIRMED if agrees else State.REJECTED,
        confidence=max(claim.confidence, CONFIRMED_AT_LEAST)
        if agrees
        else min(claim.confidence, REJECTED_AT_MOST),
        subject=claim.details.get("replaces", claim.subject) if agrees else claim.subject,
    )
    said = (
        Text("你确认了：{text}", "You confirmed: {text}")
        if agrees
        else Text("你否定了：{text}", "You rejected: {text}")
    )
    claims.revise(
        pen.db,
        Revision(Author.USER, said.fill(text=claim.text), _YOUR_WORD, (judged,), (claim.id,)),
        pen.now_s,
    )


def edit_claim(pen: Pen, profile: Profile, edit: Edit) -> Claim:
    details: dict[str, Any] = {"target": edit.target, "op": edit.op}
    if edit.target in SCALARS:
        details["degree"] = _fraction(edit.value, "value")
        value, subject = f"{details['degree']:.0%}", edit.target
    elif edit.target in TEXTS:
        value, subject = _words(edit.value, TEXTS[edit.target]), edit.target
        value = _mbti(value) if edit.target == MBTI else value
    elif edit.target in LISTS:
        value = _words(edit.value, LONGEST_ITEM if edit.op == "add" else 200)
        subject = f"{edit.target}:{value.casefold()}"
        if edit.op == "add" and len(edits_of(profile, edit.target, "add")) >= MOST_ADDED:
            raise Refusal(
                Text(f"这一栏最多添加 {MOST_ADDED} 项。", f"You can add up to {MOST_ADDED} items here.")
            )
    else:
        value = _words(edit.value, 2 * LONGEST_ITEM)
        about = _subject(value, edit.parent)
        # One subject for both trees, so that the later word on it replaces the earlier.
        subject = _slot(about)
        details |= _stance(profile, edit, about)
    position = pen.note(EventKind.EDIT, value)
    return Claim(
        Kind.EDIT, subject, Text(value, value), (position,), Author.USER, details=details | {"value": value}
    )


def _slot(about: Subject) -> str:
    return f"{about.field}/{about.name.casefold()}"


def _subject(value: str, parent: str) -> Subject:
    if not parent:
        whole = field_named(value)
        return Subject(whole) if whole else Subject("", value)
    if (field := field_named(parent)) is None:
        known = Text(
            "、".join(f.label.zh for f in fields().values()), ", ".join(f.label.en for f in fields().values())
        )
        raise Refusal(
            Text("parent 必须是以下领域之一：{known}。", "The parent must be one of: {known}.").fill(
                known=known
            )
        )
    return Subject(field, value)


def _stance(profile: Profile, edit: Edit, about: Subject) -> dict[str, Any]:
    weight = STATED_WEIGHT if edit.weight is None and edit.op != "set" else _fraction(edit.weight, "weight")
    factor = 1.0 if (edit.target, edit.op) == ("likes", "add") else 0.0
    is_interest = (edit.target, edit.op) == ("likes", "add")
    if (edit.target, edit.op) == ("likes", "set"):
        earlier = next((c.details for c in profile.of_kind(Kind.EDIT) if c.subject == _slot(about)), {})
        # Shown weights go with the square root of the signals' weights.
        factor = min(
            (earlier.get("factor") or 1) * (weight / _shown_weight(profile, about)) ** 2, MOST_EMPHASIS
        )
        factor, is_interest = max(factor, 0.01), earlier.get("is_interest", False)
    return {
        "field": about.field,
        "name": about.name,
        "weight": weight,
        "factor": factor,
        "is_interest": is_interest,
    }


def _shown_weight(profile: Profile, about: Subject) -> float:
    for branch in (branch for branch in profile.likes if about.field in ("", branch.field)):
        named = (leaf.weight for leaf in branch.specifics if leaf.name.casefold() == about.name.casefold())
        if (weight := next(named, None) if about.name else branch.weight) is not None:
            return max(weight, 0.05)
    raise Refusal(Text("喜欢里没有这一项，请先添加。", "That is not among your likes. Add it first."))


def _to_reset(profile: Profile, edit: Edit) -> tuple[int, ...]:
    edits = [claim for claim in profile.of_kind(Kind.EDIT) if claim.details["target"] == edit.target]
    if edit.value in (None, "") or edit.target not in (*LISTS, *TREES):
        return tuple(claim.id for claim in edits)
    value = _words(edit.value, 200)
    if edit.target in LISTS:
        return tuple(claim.id for claim in edits if claim.text.en.casefold() == value.casefold())
    about = _subject(value, edit.parent)
    return tuple(
        claim.id
        for claim, stance in zip(edits, stances_in(edits), strict=True)
        if _slot(stance.subject) in (_slot(about), _slot(Subject("", about.name)))
    )


def _words(value: object, longest: int) -> str:
    text = clean_text(value, longest + 1) if isinstance(value, str) else ""
    if not 0 < len(text) <= longest:
        raise Refusal(
            Text(
                f"value 需要是 1 到 {longest} 个字。", f"The value must be text of 1 to {longest} characters."
            )
        )
    return text


def _fraction(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise Refusal(Text(f"{name} 需要是 0 到 1 之间的数。", f"The {name} must be a number from 0 to 1."))
    return float(value)


def is_mbti(text: str) -> bool:
    return len(text) == 4 and all(
        letter in pair for letter, pair in zip(text, ("EI", "SN", "TF", "JP"), strict=True)
    )


def _mbti(value: str) -> str:
    if not is_mbti(value.upper()):
        raise Refusal(Text("MBTI 是四个字母，如 INTP。", "An MBTI type is four letters, such as INTP."))
    return value.upper()


def _unknown(edit: Edit) -> Refusal:
    if edit.target not in _OPS:
        return Refusal(
            Text("target 必须是：{all}。", "The target must be one of: {all}.").fill(all=", ".join(_OPS))
        )
    return Refusal(
        Text("这一栏的 op 只能是：{all}。", "For this target, op must be one of: {all}.").fill(
            all=", ".join(_OPS[edit.target])
        )
    )
