"""Behaviour that does not fit the rest. It is put to the user as a question, and never explained by a guess."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum

from attrs import evolve

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal
from actors.soul.edits import NO_EDIT, Edit, Pen, quietly, revision_for
from actors.soul.profile import Profile
from actors.taste.fields import OTHER, fields
from actors.taste.words import folded
from storage import claims
from storage.claims import Author, Claim, Kind, Revision, State
from storage.wording import Text

LATELY_S = 7 * DAY_S
LIFE_S = 14 * DAY_S
ASKED_AGAIN_AFTER_S = 90 * DAY_S
# Nothing can be out of character until there is a character.
SETTLED_HISTORY = 20
BURST = 4
# Dislikes in a field that had at least `FAVOURITE` good signals before.
SOURING = 3
FAVOURITE = 5
CITED = 6


class Oddity(StrEnum):
    BURST = "burst"
    SOURING = "souring"


class Attribution(StrEnum):
    """What the user says the subject is to them."""

    WANTED = "wanted"
    INCIDENTAL = "incidental"
    UNWANTED = "unwanted"


_OBSERVED = {
    Oddity.BURST: Text(
        "你以前几乎不看{field}，这周却看了 {count} 个。",
        "You hardly ever went for {field}, and this week you opened {count}.",
    ),
    Oddity.SOURING: Text(
        "你一向喜欢{field}，这周却踩了 {count} 个。",
        "You have long liked {field}, and this week you disliked {count}.",
    ),
}
_QUESTIONS = {
    Oddity.BURST: Text("是有了新的兴趣，还是一时需要？", "Is it a new interest, or a passing need?"),
    Oddity.SOURING: Text("是看腻了，还是只是那几个不好？", "Are you tired of it, or were those just poor?"),
}
# Each answer in the user's words, and the edit of the profile that it comes to.
_ANSWERS: dict[Oddity, dict[Attribution, tuple[Text, tuple[str, str] | None]]] = {
    Oddity.BURST: {
        Attribution.WANTED: (Text("是新的兴趣", "A new interest"), ("likes", "add")),
        Attribution.INCIDENTAL: (Text("一时需要", "A passing need"), ("likes", "remove")),
        Attribution.UNWANTED: (Text("别推给我", "Leave it out"), ("dislikes", "add")),
    },
    Oddity.SOURING: {
        Attribution.INCIDENTAL: (Text("只是那几个不好", "Those were just poor"), None),
        Attribution.UNWANTED: (Text("看腻了", "I am tired of it"), ("dislikes", "add")),
    },
}
_EXPLAINED = Text("你解释了{field}：{answer}", "You explained {field}: {answer}")


def question_about(confusion: Claim) -> Text:
    return _QUESTIONS[confusion.details["mode"]]


def answers_to(confusion: Claim) -> dict[Attribution, Text]:
    return {attribution: words for attribution, (words, _) in _ANSWERS[confusion.details["mode"]].items()}


def answer_named(confusion: Claim, message: str) -> Attribution | None:
    """For a message that is one of the answers, word for word."""
    said = folded(message).strip("。.!")
    return next(
        (one for one, words in answers_to(confusion).items() if said in (words.zh, folded(words.en))), None
    )


def tend_confusions(profile: Profile, now_s: float) -> Iterator[Revision]:
    standing = {claim.subject: claim for claim in profile.of_kind(Kind.CONFUSION)}
    for claim in standing.values():
        if claim.state is State.ACTIVE and now_s - claim.from_s >= LIFE_S:
            yield quietly(evolve(claim, state=State.RETIRED))
    for found in _noticed(profile, now_s):
        if found.subject not in standing or now_s - standing[found.subject].from_s >= ASKED_AGAIN_AFTER_S:
            yield quietly(found)


def attribute(pen: Pen, profile: Profile, confusion: Claim, attribution: Attribution) -> None:
    """One change in the log, so that one undo takes back both the answer and the edit."""
    answers, field = _ANSWERS[confusion.details["mode"]], fields()[confusion.details["field"]]
    answer, edit = answers.get(attribution, answers[Attribution.INCIDENTAL])
    summary = _EXPLAINED.fill(field=field.in_a_sentence, answer=answer)
    explained = evolve(
        confusion, state=State.CONFIRMED, details={**confusion.details, "attribution": attribution}
    )
    with pen.keeping_interests_in_step():
        edited = NO_EDIT
        if edit:
            # An added like is searched for as it is spelled.
            label = field.label.say(confusion.details["language"])
            edited = revision_for(pen, profile, Edit(*edit, label))
        revision = Revision(Author.USER, summary, confusion.text, (explained, *edited.opens), edited.closes)
        claims.revise(pen.db, revision, pen.now_s)


def _noticed(profile: Profile, now_s: float) -> Iterator[Claim]:
    lately, before = defaultdict[str, list[Signal]](list), defaultdict[str, list[Signal]](list)
    for signal in profile.signals:
        period = lately if now_s - signal.at_s < LATELY_S and signal.item else before
        period[profile.field_by_key.get(signal.key, OTHER)].append(signal)
    if sum(map(len, before.values())) < SETTLED_HISTORY:
        return
    spoken_for = {claim.details.get("field") for claim in profile.of_kind(Kind.EDIT)}
    for field, signals in lately.items():
        if field == OTHER or field in spoken_for:
            continue
        liked_before = sum(signal.weight > 0 for signal in before[field])
        liked, disliked = [s for s in signals if s.weight > 0], [s for s in signals if s.weight <= -1]
        if not liked_before and len(liked) >= BURST:
            yield _claim(Oddity.BURST, field, liked)
        elif liked_before >= FAVOURITE and len(disliked) >= max(SOURING, len(liked) + 1):
            yield _claim(Oddity.SOURING, field, disliked)


def _claim(oddity: Oddity, field: str, signals: Sequence[Signal]) -> Claim:
    titles = "".join(signal.evidence.subject for signal in signals)
    return Claim(
        Kind.CONFUSION,
        f"{oddity}:{field}",
        _OBSERVED[oddity].fill(field=fields()[field].in_a_sentence, count=len(signals)),
        tuple(signal.position for signal in signals[-CITED:]),
        confidence=round(len(signals) / (len(signals) + 2), 2),
        details={"mode": oddity, "field": field, "language": "en" if titles.isascii() else "zh"},
    )
