"""What the owner has sent from a chat app. An answered message stays a while, so that a repeat of it is known."""

from collections.abc import Sequence
from enum import StrEnum
from sqlite3 import Connection

from attrs import evolve, frozen

from storage.forgetting.words import Words
from storage.outbox import Shown
from storage.packing import pack, unpack
from storage.turns import Enclosed
from storage.wording import Text

IDS_KEPT = 2000


class Stage(StrEnum):
    # More may yet be merged with it.
    WAITING = "waiting"
    TAKEN = "taken"
    # It has become a turn of the conversation.
    ASKED = "asked"
    ANSWERED = "answered"


@frozen
class Attachment:
    """Anything in a message but the owner's own words."""

    kind: Enclosed
    # The platform's id for what has yet to be fetched. Never an address or a path.
    handle: str = ""
    text: str = ""
    author: str = ""
    # Why it was not understood.
    problem: Text | None = None

    @property
    def is_closed(self) -> bool:
        return bool(self.handle) and not (self.text or self.problem)


@frozen
class Message:
    at_s: float
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    shared_links: tuple[str, ...] = ()
    # What its numbers mean: the lists that the owner had when it came.
    shown: Shown = Shown()
    # By the platform's clock, if it says.
    sent_s: float = 0.0
    id: int = 0
    stage: Stage = Stage.WAITING


def has(db: Connection, channel: str, message_id: str) -> bool:
    return find(db, channel, message_id) is not None


def find(db: Connection, channel: str, message_id: str) -> Message | None:
    return next(iter(_where(db, "channel = ? AND message_id = ?", channel, message_id)), None)


def add(db: Connection, channel: str, message_id: str, message: Message) -> None:
    db.execute(
        "INSERT INTO inbox VALUES (NULL, ?, ?, ?, ?, ?)",
        (channel, message_id, message.stage, message.at_s, _packed(message)),
    )


def unanswered(db: Connection, channel: str) -> list[Message]:
    return _where(db, "stage != 'answered' AND channel = ? ORDER BY id", channel)


def last_answered(db: Connection, channel: str, limit: int) -> list[Message]:
    """Newest first."""
    return _where(db, "stage = 'answered' AND channel = ? ORDER BY id DESC LIMIT ?", channel, limit)


def save(db: Connection, messages: Sequence[Message], stage: Stage) -> list[Message]:
    db.executemany(
        "UPDATE inbox SET stage = ?, message = ? WHERE id = ? AND stage != 'answered'",
        [(stage, _packed(message), message.id) for message in messages],
    )
    return [evolve(message, stage=stage) for message in messages]


def conclude(db: Connection, messages: Sequence[Message]) -> None:
    """What was attached goes. The rest stays, in case it is quoted or undone."""
    save(db, [evolve(message, attachments=(), shared_links=()) for message in messages], Stage.ANSWERED)


def clear(db: Connection, channel: str) -> None:
    _blank(db, _where(db, "channel = ?", channel))


def forget(db: Connection, channel: str, said: Words) -> None:
    """Answered ones are only copies, so all of their words go. Those that wait may be one sentence, so go together."""

    def echoes(message: Message) -> bool:
        attached = (words for one in message.attachments for words in (one.text, one.author))
        probes = (probe.name for probe in message.shown.probes)
        return said.echo_in([message.text, *message.shared_links, *attached, *probes])

    for stage in Stage:
        some = _where(db, "channel = ? AND stage = ?", channel, stage)
        if stage is Stage.ANSWERED or any(map(echoes, some)):
            _blank(db, some)


def prune(db: Connection, before_s: float) -> None:
    """The words go with age. The latest ids stay, since a repeat may come late or the clock may have jumped."""
    old = "at_s < ? AND stage = 'answered'"
    db.execute(
        f"DELETE FROM inbox WHERE {old} AND id <= (SELECT max(id) FROM inbox) - ?", (before_s, IDS_KEPT)
    )
    _blank(db, _where(db, f"{old} AND json_extract(message, '$.text') IS NOT NULL", before_s))


def _blank(db: Connection, messages: Sequence[Message]) -> None:
    db.executemany(
        "UPDATE inbox SET stage = 'answered', message = ? WHERE id = ?",
        [(pack(Message(message.at_s)), message.id) for message in messages],
    )


def _packed(message: Message) -> str:
    return pack(evolve(message, id=0, stage=Stage.WAITING))


def _where(db: Connection, condition: str, *values: object) -> list[Message]:
    rows = db.execute(f"SELECT id, stage, message FROM inbox WHERE {condition}", values)
    return [evolve(unpack(packed, Message), id=number, stage=Stage(stage)) for number, stage, packed in rows]
