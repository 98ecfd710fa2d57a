"""The one conversation: every turn, what it changed, and how far it has been learned from."""

import json
from collections.abc import Iterator, Sequence
from enum import StrEnum
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from storage.bulk import AMONG
from storage.packing import pack, unpack
from storage.records import Item
from storage.wording import Cause, Refusal, Text
from storage.writes import Intent

NO_WORDS = Text("", "")
# Of the events that a turn records.
ORIGIN = "chat"
# The note that sums up the turns before the recent ones.
SUMMARY_NOTE = "dialogue:summary"


class Status(StrEnum):
    PENDING = "pending"
    COMPLETED = "completed"
    FAILED = "failed"


class Scope(StrEnum):
    CHAT = "chat"
    DELIGHT = "delight"
    PROBE = "probe"
    AVOIDANCE = "avoidance_probe"
    CONFUSION = "confusion"
    HYPOTHESIS = "hypothesis"


class Learning(StrEnum):
    NOT_DUE = "not_due"
    DUE = "due"
    # A reply about a confusion that could not be read. It waits in line for another try.
    REPLAY = "replay"
    DONE = "done"


class CardState(StrEnum):
    PENDING = "pending"
    DISCUSSING = "discussing"
    DEFERRED = "deferred"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    REVISED = "revised"
    # A question's states.
    CLARIFYING = "clarifying"
    RESOLVED = "resolved"

    @property
    def is_final(self) -> bool:
        return self in (CardState.CONFIRMED, CardState.REJECTED, CardState.REVISED, CardState.RESOLVED)


class Action(StrEnum):
    """Everything that the user can have changed by asking. Each says what a wish's subject is."""

    # A topic.
    MORE = "more"
    LESS = "less"
    # A rule's value.
    BLOCK_WORD = "block_word"
    BLOCK_CREATOR = "block_creator"
    MAX_MINUTES = "max_minutes"
    # A rule's value, or a topic that is avoided.
    UNBLOCK = "unblock"
    # The words to keep, or a memory's number.
    REMEMBER = "remember"
    USEFUL = "useful"
    FORGET = "forget"
    # These are about the wish's item.
    MORE_LIKE = "more_like"
    LESS_LIKE = "less_like"
    FAVORITE = "favorite"
    WATCH_LATER = "watch_later"
    # A path in the workspace.
    CREATE_FILE = "create_file"
    WRITE_FILE = "write_file"
    # Whom the wish's intent is addressed to, if anyone.
    SEND = "send"


@frozen
class Wish:
    action: Action
    subject: str = ""
    item: Item | None = None
    # Of a file.
    content: str = ""
    # What would be said in the user's name, and through which platform.
    outlet: str = ""
    intent: Intent | None = None


class Outcome(StrEnum):
    # The user did not ask for it, so it waits for their yes.
    OFFERED = "offered"
    DONE = "done"
    UNDONE = "undone"
    # Only for what is sent, which is done only once it has a receipt.
    SENDING = "sending"
    FAILED = "failed"
    UNKNOWN = "unknown"


@frozen
class Deed:
    """A wish, and what became of it."""

    wish: Wish
    outcome: Outcome
    summary: Text
    # How to take it back: the profile's change, the rules that it added or removed, or the file as it was.
    undoing: str | None = None
    # Only for what is sent: its id in the ledger, its receipt or why it has none, and when its outcome last changed.
    write_id: str = ""
    note: Text = NO_WORDS
    at_s: float = 0.0


@frozen
class Anchor:
    """What a reply is about. Each new anchor has the next generation."""

    kind: Scope
    ref: str
    generation: int = 0


@frozen
class Card:
    """A hypothesis or a confusion, as it was put to the user."""

    ref: str
    title: Text
    state: CardState


class Enclosed(StrEnum):
    QUOTE = "quote"
    FORWARD = "forward"
    VOICE = "voice"
    IMAGE = "image"
    FACE = "face"
    # Or a video.
    FILE = "file"


@frozen
class Enclosure:
    """Words that came with a message, and that the user did not type. Nothing is learned from them, or obeyed."""

    kind: Enclosed
    text: str
    author: str = ""


@frozen
class Turn:
    turn_id: str
    created_s: float
    # Empty for a card, and for enclosures that came alone.
    message: str = ""
    session: str = ""
    scope: Scope = Scope.CHAT
    subject_id: str = ""
    subject_title: str = ""
    reply_to: str = ""
    # Frozen when the turn is admitted.
    anchor: Anchor | None = None
    status: Status = Status.PENDING
    reply: Text = NO_WORDS
    error: Text = NO_WORDS
    # A command's answer is of no use to a model, and is left out of what it is sent.
    is_command: bool = False
    needs_model: bool = False
    card: Card | None = None
    deeds: tuple[Deed, ...] = ()
    # Recommendations, by id.
    picks: tuple[int, ...] = ()
    # The journal position of the message, and of the events that the reply or the card rests on.
    position: int | None = None
    cited: tuple[int, ...] = ()
    learning: Learning = Learning.NOT_DUE
    # What it says of its anchor has been acted on, though the rest of it may still be due.
    is_anchor_read: bool = False
    # How often answering it, and then reading it, has been begun.
    runs: int = 0
    readings: int = 0
    updated_s: float = 0.0
    # Its place in the conversation.
    number: int = 0
    enclosures: tuple[Enclosure, ...] = ()


_SELECT = "SELECT number, turn FROM turns"


def add(db: Connection, turn: Turn) -> Turn:
    """At the end of the conversation. One that is there already moves to the end."""
    [(number,)] = db.execute(
        "INSERT OR REPLACE INTO turns VALUES (NULL, ?, ?, ?, ?, ?) RETURNING number",
        (turn.turn_id, turn.card and turn.card.ref, *_changing(turn)),
    )
    return evolve(turn, number=number)


def find(db: Connection, turn_id: str) -> Turn | None:
    return next(_where(db, "turn_id = ?", turn_id), None)


def get(db: Connection, turn_id: str) -> Turn:
    if (turn := find(db, turn_id)) is None:
        raise Refusal(Text("没有这条对话。", "There is no such turn."), Cause.MISSING, "turn_not_found")
    return turn


def update(db: Connection, turn_id: str, now_s: float, **changes: Any) -> Turn:
    """Only the named fields change, since the replier and the settlement worker each own some."""
    turn = evolve(get(db, turn_id), updated_s=now_s, **changes)
    db.execute(
        "UPDATE turns SET status = ?, learning = ?, turn = ? WHERE turn_id = ?", (*_changing(turn), turn_id)
    )
    return turn


def remove(db: Connection, turn_id: str) -> None:
    db.execute("DELETE FROM turns WHERE turn_id = ?", (turn_id,))


def latest(db: Connection, limit: int, *, before: int | None = None, scope: str = "") -> list[Turn]:
    """Oldest first."""
    condition = (
        "number < coalesce(?, number + 1) AND ? IN ('', coalesce(json_extract(turn, '$.scope'), 'chat'))"
    )
    return list(_where(db, f"{condition} ORDER BY number DESC LIMIT ?", before, scope, limit))[::-1]


def numbered(db: Connection, numbers: Sequence[int]) -> list[Turn]:
    return list(_where(db, f"number {AMONG}", json.dumps(numbers)))


def spoken(db: Connection, before: int, limit: int) -> list[Turn]:
    """The last completed exchanges, oldest first: no cards, and of commands only those that showed any picks."""
    condition = (
        "number < ? AND status = 'completed' AND ref IS NULL "
        "AND (json_extract(turn, '$.is_command') IS NULL OR json_extract(turn, '$.picks') IS NOT NULL)"
    )
    return list(_where(db, f"{condition} ORDER BY number DESC LIMIT ?", before, limit))[::-1]


def offering(db: Connection, before: int | None = None) -> Turn | None:
    """The last turn, if it made an offer that still waits for an answer."""
    last = latest(db, 1, before=before)
    return next((turn for turn in last if any(deed.outcome is Outcome.OFFERED for deed in turn.deeds)), None)


def sending(db: Connection) -> list[Turn]:
    # A quote inside anyone's words is escaped, so these can only be a deed's own.
    return list(_where(db, "instr(turn, ?) ORDER BY number", f'"outcome":"{Outcome.SENDING}"'))


def pending(db: Connection) -> list[Turn]:
    return list(_where(db, "status = 'pending' ORDER BY number"))


def to_learn(db: Connection, learning: Learning) -> list[Turn]:
    return list(_where(db, "learning IN ('due', 'replay') AND learning = ? ORDER BY number", learning))


def cards(db: Connection) -> list[Turn]:
    return list(_where(db, "ref IS NOT NULL ORDER BY number"))


def every(db: Connection) -> Iterator[Turn]:
    return _where(db, "TRUE")


def _where(db: Connection, condition: str, *values: object) -> Iterator[Turn]:
    rows = db.execute(f"{_SELECT} WHERE {condition}", values)
    return (evolve(unpack(packed, Turn), number=number) for number, packed in rows)


def _changing(turn: Turn) -> Sequence[str]:
    return turn.status, turn.learning, pack(evolve(turn, number=0))
