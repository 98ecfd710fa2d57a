"""The user's corrections. Each is an event in the journal and a claim that cites it, so it outlasts any rebuild."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from actors.soul import tree_edits
from actors.soul.preferences import subject_of
from actors.soul.profile import Profile
from actors.soul.statements import LABELS, LISTS, MBTI, SCALARS, TEXTS, edits_of
from actors.taste.stances import TREES
from storage import claims, events
from storage.claims import Author, Claim, Kind, Revision, State
from storage.records import Event, EventKind, Verdict, clean_text
from storage.wording import Refusal, Text

LONGEST_ITEM = 40
MOST_ADDED = 30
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
_UNSAID = Text("", "")
NO_EDIT = Revision(Author.USER, _UNSAID, _UNSAID)


@frozen
class Edit:
    target: str
    op: str
    value: str | float | None = None
    parent: str = ""
    weight: float | None = None
    origin: str = "typed"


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
        for name in sorted(before.keys() - after.keys()):
            self.note(EventKind.INTEREST, before[name].text.en, Verdict.RETRACTION)
        for name, edit in after.items():
            # Adding again counts, since the interest may have been withdrawn in another way meanwhile.
            if name not in before or (edit.details["op"] == "add" and edit.id != before[name].id):
                self.note(EventKind.INTEREST, edit.text.en, origin=edit.details["origin"])

    def _added_likes(self) -> dict[str, Claim]:
        edits = claims.standing(self.db, Kind.EDIT)
        return {edit.text.en.casefold(): edit for edit in edits if edit.details.get("is_interest")}


def apply_edit(pen: Pen, profile: Profile, edit: Edit) -> int | None:
    """Returns the number of the change, if there was one."""
    if edit.op not in _OPS.get(edit.target, ()):
        raise _unknown(edit)
    with pen.keeping_interests_in_step():
        return claims.revise(pen.db, revision_for(pen, profile, edit), pen.now_s)


def revision_for(pen: Pen, profile: Profile, edit: Edit) -> Revision:
    """It records the edit's event."""
    profile = evolve(profile, claims=tuple(claims.standing(pen.db)))
    if edit.op == "reset":
        pen.note(EventKind.EDIT, "")
        summary = _DONE["reset"].fill(target=LABELS[edit.target])
        return Revision(Author.USER, summary, _YOUR_WORD, closes=_to_reset(profile, edit))
    claim = _edit_claim(pen, profile, edit)
    replaced = (
        tree_edits.replaced_by(profile, edit.target, edit.op, subject_of(claim))
        if edit.target in TREES
        else []
    )
    summary = _DONE[edit.op].fill(target=LABELS[edit.target], value=clean_text(claim.text.en, 60))
    return Revision(Author.USER, summary, _YOUR_WORD, (claim,), tuple(one.id for one in replaced))


def quietly(*opens: Claim, closes: tuple[int, ...] = ()) -> Revision:
    """A change by rule, which the log of changes leaves out."""
    return Revision(Author.RULES, _UNSAID, _UNSAID, opens, closes, listed=False)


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
        subject=claim.details.get("replaces", claim.subject) if agrees else _rejected_subject(claim),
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


def _rejected_subject(claim: Claim) -> str:
    """One of its own, or the next thing said about that part of the portrait would replace the rejection."""
    return f"rejected {claim.id}" if claim.kind is Kind.FACET else claim.subject


def _edit_claim(pen: Pen, profile: Profile, edit: Edit) -> Claim:
    details: dict[str, Any] = {"target": edit.target, "op": edit.op, "origin": edit.origin}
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
        weight = None if edit.weight is None and edit.op != "set" else _fraction(edit.weight, "weight")
        details |= tree_edits.stance(
            profile, edit.target, edit.op, tree_edits.subject_named(value, edit.parent), weight
        )
        subject = f"{edit.target}:{details['field']}/{details['name'].casefold()}"
    position = pen.note(EventKind.EDIT, value)
    return Claim(
        Kind.EDIT, subject, Text.verbatim(value), (position,), Author.USER, details=details | {"value": value}
    )


def _to_reset(profile: Profile, edit: Edit) -> tuple[int, ...]:
    edits = [claim for claim in profile.of_kind(Kind.EDIT) if claim.details["target"] == edit.target]
    if edit.value in (None, "") or edit.target not in (*LISTS, *TREES):
        return tuple(claim.id for claim in edits)
    value = _words(edit.value, 200)
    if edit.target in LISTS:
        return tuple(claim.id for claim in edits if claim.text.en.casefold() == value.casefold())
    about = tree_edits.edits_about(profile, tree_edits.subject_named(value, edit.parent))
    return tuple(claim.id for claim in about if claim in edits)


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
