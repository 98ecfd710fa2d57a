"""An edit of the likes or the dislikes: what it is about, which earlier edits it replaces, and what it does."""

from typing import Any

from actors.soul.preferences import subject_of
from actors.soul.profile import Profile
from actors.taste.fields import Subject, field_named, fields
from actors.taste.stances import TREES
from storage.claims import Claim, Kind
from storage.wording import Refusal, Text

STATED_WEIGHT = 0.9
LEAST_EMPHASIS, MOST_EMPHASIS = 0.01, 3.0


def subject_named(value: str, parent: str) -> Subject:
    if not parent:
        whole = field_named(value)
        return Subject(whole) if whole else Subject("", value)
    if (field := field_named(parent)) is None:
        labels = [one.label for one in fields().values()]
        known = Text("、".join(label.zh for label in labels), ", ".join(label.en for label in labels))
        raise Refusal(
            Text("parent 必须是以下领域之一：{known}。", "The parent must be one of: {known}.").fill(
                known=known
            )
        )
    return Subject(field, value)


def edits_about(profile: Profile, about: Subject) -> list[Claim]:
    """A name with no field is the same subject as that name in any field."""
    edits = (claim for claim in profile.of_kind(Kind.EDIT) if claim.details["target"] in TREES)
    return [
        claim
        for claim in edits
        if (other := subject_of(claim)).name.casefold() == about.name.casefold()
        and (other.field == about.field or not (other.field and about.field))
    ]


def replaced_by(profile: Profile, target: str, op: str, about: Subject) -> list[Claim]:
    """Adding to one tree also takes back what was said in the other. Removing leaves the other alone."""
    return [
        claim for claim in edits_about(profile, about) if op == "add" or claim.details["target"] == target
    ]


def stance(profile: Profile, target: str, op: str, about: Subject, weight: float | None) -> dict[str, Any]:
    """The details that `actors.taste.stances` reads, and whether the edit holds up a typed interest."""
    earlier = next((c.details for c in edits_about(profile, about) if c.details["target"] == target), {})
    if op == "set" and earlier and earlier["op"] != "remove":
        about = Subject(earlier["field"], earlier["name"])
    factor, is_placed, is_interest = 0.0, False, False
    if (target, op) == ("likes", "add"):
        # One that the user typed for themselves does not go when this edit does.
        is_typed = any(
            one.typed and one.name.casefold() == about.name.casefold() for one in profile.interests
        )
        factor, is_placed, is_interest = 1.0, True, earlier.get("is_interest") or not is_typed
    elif (target, op) == ("likes", "set") and weight is not None:
        # Shown weights go with the square root of the signals' weights.
        wanted = (earlier.get("factor") or 1) * (weight / _shown_weight(profile, about)) ** 2
        factor = min(max(wanted, LEAST_EMPHASIS), MOST_EMPHASIS)
        is_placed, is_interest = earlier.get("is_placed", False), earlier.get("is_interest", False)
    return {
        "field": about.field,
        "name": about.name,
        "weight": STATED_WEIGHT if weight is None else weight,
        "pins": weight is not None and op != "remove",
        "factor": factor,
        "is_placed": is_placed,
        "is_interest": is_interest,
    }


def _shown_weight(profile: Profile, about: Subject) -> float:
    for branch in (branch for branch in profile.likes if about.field in ("", branch.field)):
        named = (leaf.weight for leaf in branch.specifics if leaf.name.casefold() == about.name.casefold())
        if (weight := next(named, None) if about.name else branch.weight) is not None:
            return max(weight, 0.05)
    raise Refusal(Text("喜欢里没有这一项，请先添加。", "That is not among your likes. Add it first."))
