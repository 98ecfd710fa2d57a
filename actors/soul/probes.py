"""Guesses at what the user has not tried, and at what they would rather avoid: their life from raising to verdict."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Literal

from attrs import evolve, frozen

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal
from actors.soul.consolidation import lasting
from actors.soul.edits import NO_EDIT, Edit, Pen, quietly, revision_for
from actors.soul.profile import Profile
from actors.taste.fields import OTHER, Subject
from storage import claims
from storage.claims import Author, Claim, Kind, Revision, State
from storage.wording import Text

LIFE_S = 3 * DAY_S
# After a probe is rejected or lapses its field rests, and a lapsed one may be asked again much later.
FIELD_RESTS_S = 7 * DAY_S
ASKED_AGAIN_AFTER_S = 120 * DAY_S
DEFERRALS_S = (7 * DAY_S, 14 * DAY_S)
CONFIRMING_SIGNALS = 3
CONTRARY_SIGNALS = 2

_BORNE_OUT = Text("你的行为印证了这个猜测：{name}", "What you did bore out a guess: {name}")
_SO_OFTEN = Text("提出之后，相关的记录有 {count} 条。", "It has come up {count} times since.")
_ANSWERED = {
    "confirm": Text("你确认了猜测：{name}", "You confirmed a guess: {name}"),
    "reject": Text("你否定了猜测：{name}", "You rejected a guess: {name}"),
    "defer": Text("你把这个猜测留到以后：{name}", "You put off a guess: {name}"),
}


class Mode(StrEnum):
    NEAR = "near"
    CHALLENGE = "challenge"
    AVOID = "avoid"


PLACES = {Mode.NEAR: 5, Mode.CHALLENGE: 3, Mode.AVOID: 3}


@frozen
class Guess:
    mode: Mode
    field: str
    name: Text
    reason: Text
    cited: tuple[int, ...]
    confidence: float
    author: Author = Author.RULES


def reason_of(probe: Claim) -> Text:
    return Text(*probe.details["reason"])


def active(profile: Profile, kind: Kind) -> list[Claim]:
    return sorted((c for c in profile.of_kind(kind) if c.state is State.ACTIVE), key=lambda c: -c.confidence)


def signals_since(profile: Profile, probe: Claim) -> tuple[list[Signal], list[Signal]]:
    """Those that bear the guess out, and those that go against it."""
    subjects = {Subject("", probe.text.zh), Subject("", probe.text.en)}
    newer = (
        s
        for s in profile.signals
        if s.position > probe.details["position"] and s.at_s >= probe.details["raised_s"]
    )
    about = [signal for signal in newer if any(subject.covers_signal(signal) for subject in subjects)]
    wanted = probe.kind is Kind.PROBE
    return [s for s in about if (s.weight > 0) == wanted], [s for s in about if (s.weight > 0) != wanted]


def raise_probes(profile: Profile, guesses: Iterable[Guess], now_s: float) -> Revision | None:
    """Takes guesses in order while there is room. A model's may take the place of one made by rule."""
    standing = [*profile.of_kind(Kind.PROBE), *profile.of_kind(Kind.AVOIDANCE)]
    opened: list[Claim] = []
    closed: list[Claim] = []
    for guess in guesses:
        probe = _claim(guess, profile, now_s)
        others = [claim for claim in (*standing, *opened) if claim.kind is probe.kind and claim not in closed]
        if _is_known(profile, guess) or any(_bars(other, probe, now_s) for other in others):
            continue
        live = [other for other in others if other.state is State.ACTIVE]
        rivals = [other for other in live if guess.field != OTHER and other.details["field"] == guess.field]
        same_mode = [other for other in live if other.details["mode"] == guess.mode and other not in rivals]
        if len(same_mode) >= PLACES[guess.mode]:
            rivals.append(min(same_mode, key=lambda other: (other.author is Author.MODEL, other.confidence)))
        if all(guess.author is Author.MODEL and rival.author is Author.RULES for rival in rivals):
            opened.append(probe)
            closed += rivals
    return quietly(*opened, closes=tuple(claim.id for claim in closed)) if opened else None


def tend_probes(profile: Profile, now_s: float) -> Iterator[Revision]:
    """Promotes and retires by what the user has done, and by the time that has passed."""
    probes = (*profile.of_kind(Kind.PROBE), *profile.of_kind(Kind.AVOIDANCE))
    woken = False
    for probe in probes:
        if probe.state is State.ACTIVE:
            bearing_out, contrary = signals_since(profile, probe)
            if len(bearing_out) >= CONFIRMING_SIGNALS:
                yield _promotion(probe, bearing_out)
            elif len(contrary) >= CONTRARY_SIGNALS or now_s - probe.from_s >= LIFE_S:
                yield quietly(evolve(probe, state=State.RETIRED))
        elif probe.state is State.DEFERRED and now_s >= probe.details["until_s"] and not woken:
            mode = Mode(probe.details["mode"])
            taken = sum(other.state is State.ACTIVE and other.details["mode"] == mode for other in probes)
            if taken < PLACES[mode]:
                woken = True
                yield quietly(evolve(probe, state=State.ACTIVE))


def find_probe(standing: Sequence[Claim], name: str) -> Claim | None:
    wanted = name.strip().casefold()
    named = (claim for claim in standing if wanted in _spellings(claim.text))
    return next((claim for claim in named if claim.state is State.ACTIVE), None)


def answer_probe(
    pen: Pen, profile: Profile, kind: Kind, name: str, response: Literal["confirm", "reject", "defer"]
) -> Claim | None:
    """Returns the probe as it now stands, or nothing if no such probe was waiting."""
    if (probe := find_probe(claims.standing(pen.db, kind), name)) is None:
        return None
    deferrals: int = probe.details.get("deferrals", 0)
    with pen.keeping_interests_in_step():
        edited = NO_EDIT
        if response == "confirm":
            edited = revision_for(pen, profile, _edit_for(probe, name.strip()))
            answered = evolve(probe, state=State.CONFIRMED)
        elif response == "defer" and deferrals < len(DEFERRALS_S):
            later = {"deferrals": deferrals + 1, "until_s": pen.now_s + DEFERRALS_S[deferrals]}
            answered = evolve(probe, state=State.DEFERRED, details={**probe.details, **later})
        else:
            answered = evolve(probe, state=State.REJECTED if response == "reject" else State.RETIRED)
        summary = _ANSWERED[response].fill(name=probe.text)
        claims.revise(
            pen.db,
            Revision(Author.USER, summary, reason_of(probe), (answered, *edited.opens), edited.closes),
            pen.now_s,
        )
    return answered


def _edit_for(probe: Claim, name: str) -> Edit:
    return (
        Edit("likes", "add", name, probe.details["field"], origin="probe")
        if probe.kind is Kind.PROBE
        else Edit("dislikes", "add", name)
    )


def _claim(guess: Guess, profile: Profile, now_s: float) -> Claim:
    details = {
        "mode": guess.mode,
        "field": guess.field,
        "reason": [guess.reason.zh, guess.reason.en],
        "position": profile.position,
        "raised_s": now_s,
    }
    kind = Kind.AVOIDANCE if guess.mode is Mode.AVOID else Kind.PROBE
    return Claim(
        kind,
        guess.name.en.casefold(),
        guess.name,
        guess.cited,
        guess.author,
        guess.confidence,
        details=details,
    )


def _spellings(name: Text) -> set[str]:
    return {name.zh.casefold(), name.en.casefold()}


def _is_known(profile: Profile, guess: Guess) -> bool:
    names = _spellings(guess.name)
    edited = {claim.text.en.casefold() for claim in profile.of_kind(Kind.EDIT)}
    is_avoided = any(subject.covers_name(guess.field, name) for subject in profile.avoided for name in names)
    return is_avoided or bool(names & (edited | {one.name.casefold() for one in profile.interests}))


def _bars(earlier: Claim, probe: Claim, now_s: float) -> bool:
    age_s = now_s - earlier.from_s
    if _spellings(earlier.text) & _spellings(probe.text):
        return earlier.state is not State.RETIRED or age_s < ASKED_AGAIN_AFTER_S
    is_resting = earlier.state not in (State.ACTIVE, State.CONFIRMED) and age_s < FIELD_RESTS_S
    return is_resting and earlier.details["field"] == probe.details["field"] != OTHER


def _promotion(probe: Claim, signals: Sequence[Signal]) -> Revision:
    cited = tuple(signal.position for signal in signals[-CONFIRMING_SIGNALS:])
    opens = [evolve(probe, state=State.CONFIRMED, cited=cited)]
    if probe.kind is Kind.PROBE:
        name = probe.text.zh if Subject("", probe.text.zh).covers_signal(signals[-1]) else probe.text.en
        opens.append(lasting(Subject(probe.details["field"], name), signals[-1].evidence, cited))
    return Revision(
        Author.RULES, _BORNE_OUT.fill(name=probe.text), _SO_OFTEN.fill(count=len(signals)), tuple(opens)
    )
