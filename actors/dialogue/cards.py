"""A card's life, from being put to the user to its verdict. Each function is one transaction of the worker's."""

from collections.abc import Mapping
from sqlite3 import Connection
from typing import Literal

from attrs import evolve, frozen

from actors.dialogue import topics
from actors.dialogue.topics import load_agenda
from actors.soul import confusions
from actors.soul.confusions import Attribution
from actors.soul.edits import Pen, give_verdict
from actors.soul.profile import Profile
from storage import claims, notes, turns
from storage.claims import Author, Claim, Kind, Revision, State
from storage.records import clean_text
from storage.turns import Anchor, Card, CardState, Scope, Status, Turn
from storage.wording import Cause, Refusal, Text

LONGEST_OWN_VERSION = 300

GONE = Text("这个话题已经聊过或不在了。", "That has been settled already, or has gone.")
_WONDERING = Text("我有个猜想：{title} 说得对吗？", "I have a guess: {title} Is that right?")
_ASKING = Text("{observation}{question}", "{observation} {question}")
_CORRECTED = Text("你改正了一个猜想：{text}", "You corrected a hypothesis: {text}")


@frozen
class Settled:
    outcome: Literal["applied", "already_settled", "deferred", "discussing"]
    state: CardState


def open_card(pen: Pen, ref: str, session: str, *, unasked: bool) -> Turn | None:
    """One that is still the last thing said is not said again. Returns nothing if it is too soon to raise it."""
    claim, agenda = _open_claim(pen, ref), load_agenda(pen.db)
    if claim is None:
        raise Refusal(GONE, Cause.MISSING, "confirmation_not_found")
    if unasked and (agenda.anchor_at(pen.now_s) or not agenda.may_raise(ref, pen.now_s)):
        return None
    if unasked:
        raised_s = _within(agenda.raised_s, topics.RAISE_THE_SAME_EVERY_S, pen.now_s) | {ref: pen.now_s}
        notes.save(pen.db, topics.NOTE, evolve(agenda, raised_s=raised_s))
    fresh = _card_turn(pen, claim, session)
    earlier = next((turn for turn in turns.cards(pen.db) if turn.card and turn.card.ref == ref), None)
    # One card for each, which moves to the end of the conversation.
    turn = turns.add(pen.db, evolve(fresh, turn_id=earlier.turn_id) if earlier else fresh)
    _anchor(pen, claim)
    return turn


def settle_hypothesis(pen: Pen, ref: str, *, agrees: bool, instead: Turn | None = None) -> Settled:
    """`instead` is a turn in which the user gave their own version."""
    if (claim := _open_claim(pen, ref)) is None:
        return _already_settled(pen, ref)
    give_verdict(pen, claim.id, agrees=agrees)
    if instead and instead.position:
        own = Text.verbatim(clean_text(instead.message, LONGEST_OWN_VERSION))
        version = Claim(
            Kind.INSIGHT, f"own {ref}", own, (instead.position,), Author.USER, state=State.CONFIRMED
        )
        claims.revise(
            pen.db, Revision(Author.USER, _CORRECTED.fill(text=own), claim.text, (version,)), pen.now_s
        )
    state = CardState.CONFIRMED if agrees else CardState.REVISED if instead else CardState.REJECTED
    return Settled("applied", _move(pen, ref, state))


def settle_confusion(pen: Pen, profile: Profile, ref: str, attribution: Attribution) -> Settled:
    if (claim := _open_claim(pen, ref)) is None:
        return _already_settled(pen, ref)
    confusions.attribute(pen, profile, claim, attribution)
    return Settled("applied", _move(pen, ref, CardState.RESOLVED))


def defer(pen: Pen, ref: str) -> Settled:
    if _open_claim(pen, ref) is None:
        return _already_settled(pen, ref)
    agenda = load_agenda(pen.db)
    deferred_s = _within(agenda.deferred_s, topics.DEFERRED_FOR_S, pen.now_s) | {ref: pen.now_s}
    notes.save(pen.db, topics.NOTE, evolve(agenda, deferred_s=deferred_s))
    return Settled("deferred", _move(pen, ref, CardState.DEFERRED))


def discuss(pen: Pen, ref: str) -> Settled:
    if (claim := _open_claim(pen, ref)) is None:
        return _already_settled(pen, ref)
    _anchor(pen, claim)
    return Settled("discussing", _move(pen, ref, CardState.DISCUSSING))


def abandon(pen: Pen, anchor: Anchor) -> None:
    """The user talked of something else. A newer anchor, even on the same thing, is left alone."""
    agenda = load_agenda(pen.db)
    if agenda.anchor and agenda.anchor.generation == anchor.generation:
        notes.save(pen.db, topics.NOTE, evolve(agenda, anchor=None, abandoned=anchor.generation))
        reconcile(pen)


def reconcile(pen: Pen) -> None:
    """Brings the cards and the anchor in step with the claims."""
    standing, agenda = _claims(pen.db), load_agenda(pen.db)
    anchored = agenda.anchor.ref if agenda.anchor else ""
    for turn in turns.cards(pen.db):
        assert turn.card
        state = topics.state_now(turn.card, turn.scope, standing.get(turn.card.ref))
        if state is CardState.DISCUSSING and turn.card.ref != anchored:
            state = CardState.PENDING
        if state is not turn.card.state:
            turns.update(pen.db, turn.turn_id, pen.now_s, card=evolve(turn.card, state=state))
        if turn.card.ref == anchored and (state.is_final or state is CardState.DEFERRED):
            notes.save(pen.db, topics.NOTE, evolve(agenda, anchor=None))


def _claims(db: Connection) -> dict[str, Claim]:
    return topics.by_ref(claims.standing(db))


def _open_claim(pen: Pen, ref: str) -> Claim | None:
    """Read in the transaction that would judge it, which is why the first verdict wins."""
    claim = _claims(pen.db).get(ref)
    return claim if claim and topics.is_open(claim) else None


def _already_settled(pen: Pen, ref: str) -> Settled:
    reconcile(pen)
    states = (turn.card.state for turn in turns.cards(pen.db) if turn.card and turn.card.ref == ref)
    return Settled("already_settled", next(states, CardState.REVISED))


def _move(pen: Pen, ref: str, state: CardState) -> CardState:
    for turn in turns.cards(pen.db):
        if turn.card and turn.card.ref == ref:
            turns.update(pen.db, turn.turn_id, pen.now_s, card=evolve(turn.card, state=state))
    reconcile(pen)
    return state


def _anchor(pen: Pen, claim: Claim) -> None:
    agenda, ref = load_agenda(pen.db), topics.ref_of(claim)
    generation = agenda.generation + 1
    anchored = evolve(
        agenda,
        anchor=Anchor(topics.scope_of(claim), ref, generation),
        anchored_s=pen.now_s,
        generation=generation,
        deferred_s={other: at_s for other, at_s in agenda.deferred_s.items() if other != ref},
    )
    notes.save(pen.db, topics.NOTE, anchored)
    _move(pen, ref, CardState.CLARIFYING if claim.kind is Kind.CONFUSION else CardState.PENDING)


def _card_turn(pen: Pen, claim: Claim, session: str) -> Turn:
    ref, title, scope = topics.ref_of(claim), topics.title_of(claim), topics.scope_of(claim)
    if scope is Scope.CONFUSION:
        state, words = (
            CardState.CLARIFYING,
            _ASKING.fill(observation=title, question=confusions.question_about(claim)),
        )
    else:
        state, words = CardState.PENDING, _WONDERING.fill(title=title)
    return Turn(
        pen.new_id(),
        pen.now_s,
        session=session,
        scope=scope,
        subject_id=ref,
        status=Status.COMPLETED,
        reply=words,
        card=Card(ref, title, state),
        cited=claim.cited,
        updated_s=pen.now_s,
    )


def _within(times_s: Mapping[str, float], span_s: float, now_s: float) -> dict[str, float]:
    return {ref: at_s for ref, at_s in times_s.items() if now_s - at_s < span_s}
