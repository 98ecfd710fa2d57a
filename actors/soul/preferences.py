"""The trees of likes and dislikes: what the history shows, what has been consolidated, and what the user said."""

from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from actors.soul.interests import CITED, INTERESTS_KEPT, Gathering, Interest, with_every_field
from actors.taste.fields import Subject, cued, field_named
from actors.taste.stances import Stance
from storage.claims import Claim, Kind
from storage.records import Basis, Evidence

# An interest that has recurred over weeks keeps this much weight, however loud the others are.
LASTING_WEIGHT = 0.15


@frozen
class Leaf:
    name: str
    weight: float
    cited: tuple[int, ...]
    by_user: bool


@frozen
class Branch:
    field: str
    weight: float
    cited: tuple[int, ...]
    by_user: bool
    specifics: tuple[Leaf, ...]


def subject_of(claim: Claim) -> Subject:
    return Subject(claim.details["field"], claim.details["name"])


def home_of(filing: Claim) -> Subject:
    return Subject(filing.details["to_field"], filing.details["to_name"])


def refiled(claims: Sequence[Claim]) -> dict[str, str]:
    filings = (claim.details for claim in claims if claim.kind is Kind.FILING)
    moved = {one["name"].casefold(): one["to_field"] for one in filings if one["to_field"] != one["field"]}
    placed = (subject_of(claim) for claim in claims if claim.details.get("is_placed"))
    return moved | {one.name.casefold(): one.field for one in placed if one.name and one.field}


def liked_interests(
    gathering: Gathering, claims: Sequence[Claim], stances: Sequence[Stance]
) -> list[Interest]:
    """Strongest first, each name once in each field."""
    filings = {_key(subject_of(claim)): home_of(claim) for claim in claims if claim.kind is Kind.FILING}
    typed = gathering.typed()
    inferred: dict[tuple[str, str], Interest] = {}
    for one in gathering.liked():
        into = filings.get(_key(one.subject))
        filed = evolve(one, field=into.field, name=into.name) if into else one
        inferred.setdefault(_key(filed.subject), filed)
    kept = dict(with_every_field(list(inferred.items()), lambda pair: pair[1].field, INTERESTS_KEPT))
    for claim in (claim for claim in claims if claim.kind is Kind.LASTING):
        lasting = inferred.get(key := _key(subject_of(claim))) or _remembered(claim)
        kept[key] = evolve(lasting, weight=max(lasting.weight, LASTING_WEIGHT))
    typed_names = {one.name.casefold() for one in typed}
    chosen = [*typed, *(one for one in kept.values() if one.name.casefold() not in typed_names)]
    return sorted(_as_edited(chosen, stances, "likes"), key=lambda one: -round(one.weight, 2))


def likes_tree(
    gathering: Gathering, interests: Sequence[Interest], stances: Sequence[Stance]
) -> tuple[Branch, ...]:
    leaves = [_leafed(interest) for interest in interests]
    shown = {leaf.name.casefold() for _, leaf in leaves if leaf.name}
    # A weight that the user gave stays on show after the history has stopped bearing it out.
    for pin in (
        s for s in stances if s.pins and s.target == "likes" and s.subject.name.casefold() not in shown
    ):
        field, leaf = _stated(pin)
        if not any(stance.avoids and stance.subject.covers_name(field, leaf.name) for stance in stances):
            leaves.append((field, leaf))
    return _tree(_as_edited(gathering.fields(), stances, "likes"), leaves)


def dislikes_tree(gathering: Gathering, stances: Sequence[Stance]) -> tuple[Branch, ...]:
    stated = [_stated(stance) for stance in stances if stance.avoids]
    return _tree([], [*stated, *map(_leafed, _as_edited(gathering.disliked(), stances, "dislikes"))])


def _key(subject: Subject) -> tuple[str, str]:
    return subject.field, subject.name.casefold()


def _remembered(claim: Claim) -> Interest:
    """One whose events are too old or too few to be among the signals."""
    subject, (basis, title, position) = subject_of(claim), claim.details["evidence"]
    return Interest(subject.name, subject.field, 0.0, Evidence(Basis(basis), title, position), ())


def _as_edited(interests: Iterable[Interest], stances: Sequence[Stance], tree: str) -> list[Interest]:
    kept = []
    for interest in interests:
        said_later = interest.evidence.position if interest.typed else None
        about = [
            stance
            for stance in stances
            if stance.subject.covers_name(interest.field, interest.name)
            and stance.position > (said_later or 0)
        ]
        if any(stance.avoids or (stance.target, stance.op) == (tree, "remove") for stance in about):
            continue
        pins = (s for s in stances if s.pins and s.target == tree and s.subject.field in ("", interest.field))
        pinned = (pin.weight for pin in pins if pin.subject.name.casefold() == interest.name.casefold())
        kept.append(evolve(interest, weight=next(pinned, interest.weight)))
    return kept


def _stated(stance: Stance) -> tuple[str, Leaf]:
    subject = stance.subject
    return subject.field or cued(subject.name), Leaf(
        subject.name, stance.weight, (stance.position,), by_user=True
    )


def _leafed(interest: Interest) -> tuple[str, Leaf]:
    cited = interest.cited or tuple(filter(None, [interest.evidence.position]))
    # A name that is a field's own label stands for the whole field.
    name = "" if field_named(interest.name) == interest.field else interest.name
    return interest.field, Leaf(name, interest.weight, cited, interest.typed)


def _tree(whole_fields: Sequence[Interest], leaves: Iterable[tuple[str, Leaf]]) -> tuple[Branch, ...]:
    by_field: dict[str, dict[str, Leaf]] = {whole.field: {} for whole in whole_fields}
    for field, leaf in leaves:
        by_field.setdefault(field, {}).setdefault(leaf.name.casefold(), leaf)
    wholes, branches = {whole.field: whole for whole in whole_fields}, []
    for field, named in by_field.items():
        parts, whole = sorted(named.values(), key=lambda leaf: -leaf.weight), wholes.get(field)
        cited = (*(whole.cited if whole else ()), *(position for leaf in parts for position in leaf.cited))
        branches.append(
            Branch(
                field,
                whole.weight if whole else parts[0].weight,
                tuple(dict.fromkeys(cited))[:CITED],
                "" in named and named[""].by_user,
                tuple(leaf for leaf in parts if leaf.name),
            )
        )
    return tuple(sorted(branches, key=lambda branch: (-round(branch.weight, 2), branch.field)))
