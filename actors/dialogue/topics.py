"""What there is to talk about, and when we may bring it up. A card's verdict is that of its claim."""

import hashlib
from collections.abc import Iterable, Mapping
from sqlite3 import Connection

from attrs import field, frozen

from actors.contracts.world import DAY_S, HOUR_S
from actors.soul.probes import find_probe
from actors.soul.profile import Profile
from actors.soul.statements import LABELS
from storage import notes
from storage.claims import Claim, Kind, State
from storage.turns import Anchor, Card, CardState, Scope
from storage.wording import Text

MOST_PENDING = 3
RAISE_EVERY_S = 12 * HOUR_S
RAISE_THE_SAME_EVERY_S = 72 * HOUR_S
DEFERRED_FOR_S = 7 * DAY_S
# A bare "yes" on another day is not an answer to it.
ANCHOR_LIFE_S = DAY_S

NOTE = "dialogue:agenda"
PROBE_KINDS = {Scope.PROBE: Kind.PROBE, Scope.AVOIDANCE: Kind.AVOIDANCE}
_OPEN = {Kind.INSIGHT: State.ACTIVE, Kind.FACET: State.PROPOSED, Kind.CONFUSION: State.ACTIVE}


@frozen
class Agenda:
    anchor: Anchor | None = None
    anchored_s: float = 0.0
    generation: int = 0
    # The last generation that the user turned away from, by talking of something else.
    abandoned: int = 0
    # When we last brought each up unasked, and when the user put each off. Both by reference.
    raised_s: Mapping[str, float] = field(factory=dict)
    deferred_s: Mapping[str, float] = field(factory=dict)

    def anchor_at(self, now_s: float) -> Anchor | None:
        return self.anchor if abs(now_s - self.anchored_s) < ANCHOR_LIFE_S else None

    def may_raise(self, ref: str, now_s: float) -> bool:
        return all(
            abs(now_s - at_s) >= (RAISE_THE_SAME_EVERY_S if raised == ref else RAISE_EVERY_S)
            for raised, at_s in self.raised_s.items()
        )


def load_agenda(db: Connection) -> Agenda:
    return notes.load(db, NOTE, Agenda)


def ref_of(claim: Claim) -> str:
    """It outlasts a verdict or new evidence, each of which gives the claim another id."""
    which = min(claim.cited) if claim.kind is Kind.CONFUSION else claim.details.get("target", "")
    return hashlib.sha256(f"{claim.kind} {which} {claim.text.en}".encode()).hexdigest()[:16]


def by_ref(standing: Iterable[Claim]) -> dict[str, Claim]:
    return {ref_of(claim): claim for claim in standing if claim.kind in _OPEN}


def probe_behind(profile: Profile, anchor: Anchor) -> Claim | None:
    return find_probe(profile.of_kind(PROBE_KINDS[anchor.kind]), anchor.ref)


def would(probe: Claim) -> str:
    """What it guesses that they would do, for a prompt."""
    return "enjoy" if probe.kind is Kind.PROBE else "rather not see"


def is_open(claim: Claim) -> bool:
    return claim.state is _OPEN[claim.kind]


def scope_of(claim: Claim) -> Scope:
    return Scope.CONFUSION if claim.kind is Kind.CONFUSION else Scope.HYPOTHESIS


def title_of(claim: Claim) -> Text:
    if claim.kind is Kind.FACET:
        label = LABELS[claim.details["target"]]
        return Text("{label}：{text}", "{label}: {text}").fill(label=label, text=claim.text)
    return claim.text


def pending(standing: Iterable[Claim], agenda: Agenda, now_s: float) -> list[Claim]:
    """Whatever is being talked about comes first, then confusions, which go stale sooner."""
    waiting = {
        ref: claim
        for ref, claim in by_ref(standing).items()
        if is_open(claim)
        and not (ref in agenda.deferred_s and now_s - agenda.deferred_s[ref] < DEFERRED_FOR_S)
    }
    anchored = agenda.anchor and waiting.get(agenda.anchor.ref)
    ranked = sorted(
        waiting.values(),
        key=lambda c: (c is not anchored, c.kind is not Kind.CONFUSION, -c.confidence, -c.id),
    )
    return ranked[:MOST_PENDING]


def state_now(card: Card, scope: Scope, claim: Claim | None) -> CardState:
    """The claim may have been judged on the profile page since, or its verdict undone, or it may have gone."""
    is_question = scope is Scope.CONFUSION
    if claim and is_open(claim):
        reopened = CardState.CLARIFYING if is_question else CardState.PENDING
        return reopened if card.state.is_final else card.state
    if is_question:
        return CardState.RESOLVED
    if claim and claim.state is State.CONFIRMED:
        return CardState.CONFIRMED
    if claim and claim.state is State.REJECTED and card.state is not CardState.REVISED:
        return CardState.REJECTED
    return card.state if card.state.is_final else CardState.REVISED
