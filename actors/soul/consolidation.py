"""Tidies the likes: merges duplicates, promotes what recurs and retires what has lapsed. Each step can be undone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from actors.contracts.world import DAY_S
from actors.soul.interests import CITED, Interest
from actors.soul.preferences import home_of, subject_of
from actors.soul.profile import Profile
from actors.soul.trends import WEEK_S
from actors.taste.fields import Subject, field_named
from actors.taste.words import folded, stem
from storage.claims import Author, Claim, Kind, Revision, State
from storage.records import Evidence
from storage.wording import Text

# Two names are one interest if they share this much of their events, and there are enough to tell.
SAME_EVENTS = 0.85
TELLING_SUPPORT = 4
RECURS_IN_WEEKS = 3
LASTING_PER_FIELD = 2
LAPSES_AFTER_S = 180 * DAY_S

_MERGED = Text("把“{name}”并入了“{into}”", "Merged “{name}” into “{into}”")
_ALIKE = Text(
    "两者写法相近，或者几乎总是同时出现。", "They are spelled alike, or nearly always come together."
)
_PROMOTED = Text("“{name}”成了长期兴趣", "“{name}” has become a lasting interest")
_RECURS = Text("它在 {weeks} 个不同的星期里出现过。", "It has come up in {weeks} different weeks.")
_RETIRED = Text("“{name}”不再算长期兴趣", "“{name}” is no longer a lasting interest")
_ENDED = Text("不再认为：{text}", "No longer believed: {text}")
_TAKEN_BACK = Text("它依据的内容已被你撤回。", "You have taken back what it rested on.")
_LAPSED = Text("它已经半年没有出现了。", "It has not come up for half a year.")


def consolidate(profile: Profile, now_s: float) -> Iterator[Revision]:
    inferred = [one for one in profile.interests if one.behind and not one.typed]
    merged = set()
    for duplicate, kept in _duplicates(profile, inferred):
        merged.add(duplicate.subject)
        filed = filing(duplicate, kept.subject, Author.RULES)
        yield Revision(Author.RULES, filed.text, _ALIKE, (filed,))
    yield from _promotions(profile, [one for one in inferred if one.subject not in merged])
    yield from _retirements(profile, now_s)


def unsupported(profile: Profile) -> Iterator[Revision]:
    """Ends each claim that the user has not judged, once all that it cites has been taken back or struck out."""
    for claim in profile.claims:
        is_open = claim.author is not Author.USER and claim.state in (
            State.ACTIVE,
            State.PROPOSED,
            State.DEFERRED,
        )
        is_avoided = claim.kind is Kind.PROBE and any(
            subject.covers_name(claim.details["field"], name)
            for subject in profile.avoided
            for name in (claim.text.zh, claim.text.en)
        )
        if is_open and (is_avoided or profile.withdrawn.issuperset(claim.cited)):
            is_listed = claim.kind in (Kind.INSIGHT, Kind.FACET)
            yield Revision(
                Author.RULES, _ENDED.fill(text=claim.text), _TAKEN_BACK, closes=(claim.id,), listed=is_listed
            )


def filing(interest: Interest, into: Subject, author: Author, text: Text = _MERGED) -> Claim:
    details = {"field": interest.field, "name": interest.name, "to_field": into.field, "to_name": into.name}
    said = text.fill(name=interest.name, into=into.name)
    return Claim(Kind.FILING, _slot(interest.subject), said, interest.cited, author, details=details)


def lasting(subject: Subject, evidence: Evidence, cited: Sequence[int]) -> Claim:
    strongest = [evidence.basis, evidence.subject, evidence.position]
    details = {"field": subject.field, "name": subject.name, "evidence": strongest}
    text = Text.verbatim(subject.name)
    return Claim(
        Kind.LASTING, _slot(subject), text, tuple(filter(None, (evidence.position, *cited))), details=details
    )


def _slot(subject: Subject) -> str:
    return f"{subject.field}/{subject.name.casefold()}"


def _duplicates(profile: Profile, inferred: Sequence[Interest]) -> Iterator[tuple[Interest, Interest]]:
    """Only within a field, so that homonyms stay apart. A name that others are filed under is never filed itself."""
    homes = {home_of(claim) for claim in profile.of_kind(Kind.FILING)}
    homes |= {subject_of(claim) for claim in profile.of_kind(Kind.LASTING)}
    gone: set[Subject] = set()
    # Not by weight, or an undone merge could come back the other way round.
    for kept, other in combinations(sorted(inferred, key=lambda one: (len(one.name), one.name)), 2):
        is_free = not {kept.subject, other.subject} & gone and other.subject not in homes
        if is_free and kept.field == other.field and _are_one(kept, other):
            gone.add(other.subject)
            homes.add(kept.subject)
            yield other, kept


def _are_one(one: Interest, other: Interest) -> bool:
    if field_named(one.name) or field_named(other.name):
        return False
    if stem(folded(one.name).replace(" ", "")) == stem(folded(other.name).replace(" ", "")):
        return True
    first, second = ({signal.key for signal in each.behind} for each in (one, other))
    return len(first & second) >= max(TELLING_SUPPORT, SAME_EVENTS * len(first | second))


def _promotions(profile: Profile, inferred: Sequence[Interest]) -> Iterator[Revision]:
    known = {subject_of(claim) for claim in profile.of_kind(Kind.LASTING)}
    places = Counter[str]()
    for one in inferred:
        places[one.field] += 1
        by_week = {int(signal.at_s // WEEK_S): signal.position for signal in one.behind}
        if (
            one.subject not in known
            and places[one.field] <= LASTING_PER_FIELD
            and len(by_week) >= RECURS_IN_WEEKS
        ):
            promoted = lasting(one.subject, one.evidence, list(by_week.values())[: CITED - 1])
            yield Revision(
                Author.RULES, _PROMOTED.fill(name=one.name), _RECURS.fill(weeks=len(by_week)), (promoted,)
            )


def _retirements(profile: Profile, now_s: float) -> Iterator[Revision]:
    recent = [
        signal for signal in profile.signals if signal.weight > 0 and now_s - signal.at_s < LAPSES_AFTER_S
    ]
    for claim in (claim for claim in profile.of_kind(Kind.LASTING) if now_s - claim.from_s >= LAPSES_AFTER_S):
        if not any(map(subject_of(claim).covers_signal, recent)):
            yield Revision(Author.RULES, _RETIRED.fill(name=claim.text), _LAPSED, closes=(claim.id,))
