"""Admitting a turn: it is stored as pending, with what it is about frozen into it."""

from sqlite3 import Connection

from attrs import evolve

from actors.dialogue import topics
from actors.dialogue.settlement import BUSY
from storage import claims, turns
from storage.turns import NO_WORDS, Anchor, Scope, Status, Turn
from storage.wording import Cause, Refusal, Text

MOST_PENDING = 20

_CONFLICT = Text("这个 turn_id 已用于另一条消息。", "This turn_id was used for another message.")
_NO_TARGET = Text("要回复的那张卡片不在了。", "The card that this replies to is not there.")
_NOT_A_CARD = Text("只能回复猜想卡片或提问。", "Only a card or a question can be replied to.")
_INACTIVE = Text(
    "那张卡片已经有结论，或者不在讨论中了。", "That card is settled, or is no longer being talked about."
)
_PROCESSING = Text(
    "那张卡片正在处理，请稍后再发。", "That card is being dealt with. Send this again in a moment."
)


def admit(db: Connection, turn: Turn, *, worker_busy: bool) -> Turn:
    """The same request again gives the turn that is stored."""
    if stored := turns.find(db, turn.turn_id):
        if _request(stored) != _request(turn):
            raise Refusal(_CONFLICT, Cause.CONFLICT, "turn_id_conflict")
        return stored
    _check_room(db)
    return turns.add(db, evolve(turn, anchor=_anchor_for(db, turn, worker_busy)))


def readmit(db: Connection, turn_id: str, now_s: float) -> Turn:
    """A failed turn goes to the end of the conversation, with the anchor that it had. Any other is left alone."""
    turn = turns.get(db, turn_id)
    if turn.status is not Status.FAILED:
        return turn
    _check_room(db)
    return turns.add(db, evolve(turn, status=Status.PENDING, error=NO_WORDS, runs=0, updated_s=now_s))


def anchor_on(db: Connection, card_id: str, now_s: float, *, worker_busy: bool) -> Anchor:
    """The anchor that a reply to this card would get."""
    if (target := turns.find(db, card_id)) is None:
        raise Refusal(_NO_TARGET, Cause.MISSING, "reply_target_not_found")
    if target.card is None:
        raise Refusal(_NOT_A_CARD, Cause.INVALID, "invalid_reply_target")
    claim, anchor = (
        topics.by_ref(claims.standing(db)).get(target.card.ref),
        topics.load_agenda(db).anchor_at(now_s),
    )
    if claim and topics.is_open(claim):
        if anchor and anchor.ref == target.card.ref:
            return anchor
        if worker_busy:
            # Its "discuss" may be waiting in the queue.
            raise Refusal(_PROCESSING, Cause.CONFLICT, "reply_target_processing")
    raise Refusal(_INACTIVE, Cause.CONFLICT, "reply_target_inactive")


def current_anchor(db: Connection, now_s: float) -> Anchor | None:
    """A "yes" after an offer is for the offer."""
    return None if turns.offering(db) else topics.load_agenda(db).anchor_at(now_s)


def _request(turn: Turn) -> tuple[object, ...]:
    return turn.message, turn.scope, turn.subject_id, turn.reply_to, turn.enclosures


def _check_room(db: Connection) -> None:
    if len(turns.pending(db)) >= MOST_PENDING:
        raise Refusal(BUSY, Cause.UNAVAILABLE, "dialogue_busy")


def _anchor_for(db: Connection, turn: Turn, worker_busy: bool) -> Anchor | None:
    if turn.reply_to:
        return anchor_on(db, turn.reply_to, turn.created_s, worker_busy=worker_busy)
    if turn.scope in topics.PROBE_KINDS:
        return Anchor(turn.scope, turn.subject_id or turn.subject_title)
    anchor = current_anchor(db, turn.created_s) if turn.message else None
    # A message about one thing is no answer to another.
    is_about_it = anchor and turn.scope is not Scope.DELIGHT and turn.subject_id in ("", anchor.ref)
    return anchor if is_about_it else None
