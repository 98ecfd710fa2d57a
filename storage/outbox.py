"""What waits to go to the owner's chat app. A finished letter stays a while, so that its key is not used twice."""

from collections.abc import Sequence
from enum import StrEnum
from sqlite3 import Connection

from attrs import evolve, frozen

from storage import turns
from storage.forgetting.conversation import CLEARED
from storage.forgetting.words import Words
from storage.packing import pack, unpack


class Purpose(StrEnum):
    """Each is a permission in the ledger."""

    REPLY = "reply"
    PICKS = "picks"
    DELIGHTS = "delights"
    REPORTS = "reports"


class Stage(StrEnum):
    WAITING = "waiting"
    # The ledger has been asked, and knows the rest.
    POSTED = "posted"
    # It arrived, or may have.
    GONE = "gone"
    DROPPED = "dropped"


@frozen
class ShownProbe:
    name: str
    is_avoidance: bool = False


@frozen
class Shown:
    """Numbered lists, in order."""

    # Recommendations, by id.
    cards: tuple[int, ...] = ()
    probes: tuple[ShownProbe, ...] = ()


@frozen
class Letter:
    """One message. The parts of a long text are letters with one key."""

    key: str
    purpose: Purpose
    text: str
    at_s: float
    shown: Shown = Shown()
    # A later push of the same series takes its place, if it has not gone by then.
    series: str = ""
    # Of the turn that it is the reply of, if any.
    turn_id: str = ""
    refusals: int = 0
    # It waits until the owner has sent more messages than this in all.
    waits_past: int = -1
    receipt: str = ""
    id: int = 0
    stage: Stage = Stage.WAITING


_OPEN = "stage IN ('waiting', 'posted')"


def has(db: Connection, channel: str, key: str) -> bool:
    return bool(_where(db, "channel = ? AND key = ?", channel, key))


def add(db: Connection, channel: str, parts: Sequence[Letter]) -> None:
    db.executemany(
        "INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, 0, ?)",
        [(channel, part.key, part.stage, part.at_s, _packed(part)) for part in parts],
    )


def undelivered(db: Connection, channel: str) -> list[Letter]:
    return _where(db, f"{_OPEN} AND channel = ? ORDER BY id", channel)


def with_receipt(db: Connection, channel: str, receipt: str) -> Letter | None:
    condition = "channel = ? AND json_extract(letter, '$.receipt') = ? ORDER BY id DESC"
    return next(iter(_where(db, condition, channel, receipt)), None) if receipt else None


def beginning_with(db: Connection, channel: str, words: str) -> Letter | None:
    """Only if there is one alone."""
    found = _where(db, "channel = ? AND instr(json_extract(letter, '$.text'), ?) = 1", channel, words)
    return found[0] if words and len(found) == 1 else None


def save(db: Connection, letter: Letter) -> bool:
    """False if it has been dropped meanwhile, which it stays."""
    turn = "(SELECT max(turn) + 1 FROM outbox)" if letter.stage is Stage.POSTED else "turn"
    saving = f"UPDATE outbox SET stage = ?, letter = ?, turn = {turn} WHERE id = ? AND {_OPEN}"
    return db.execute(saving, (letter.stage, _packed(letter), letter.id)).rowcount > 0


def drop(db: Connection, letters: Sequence[Letter]) -> None:
    for letter in letters:
        save(db, evolve(letter, stage=Stage.DROPPED, text="", shown=Shown()))


def shown(db: Connection, channel: str) -> Shown:
    """The last cards that may have reached the owner, and the last guesses if those came later."""

    def last(having: str) -> Shown:
        condition = "channel = ? AND stage IN ('posted', 'gone') AND json_extract(letter, ?) IS NOT NULL"
        found = _where(db, f"{condition} ORDER BY turn DESC LIMIT 1", channel, having)
        return found[0].shown if found else Shown()

    return Shown(last("$.shown.cards").cards, last("$.shown").probes)


def clear(db: Connection, channel: str) -> None:
    db.execute("DELETE FROM outbox WHERE channel = ?", (channel,))


def forget(db: Connection, said: Words) -> None:
    """Finished ones are only copies, so all of their words go. Card numbers hold no words, and stay."""
    waiting: dict[str, list[Letter]] = {}
    for letter in _where(db, "TRUE"):
        if letter.stage in (Stage.WAITING, Stage.POSTED):
            waiting.setdefault(letter.key, []).append(letter)
        else:
            blank = evolve(letter, text="", shown=Shown(letter.shown.cards))
            db.execute("UPDATE outbox SET letter = ? WHERE id = ?", (_packed(blank), letter.id))
    for parts in waiting.values():
        # A push is made of the history, and may rest on anything that went.
        is_push = parts[0].purpose is not Purpose.REPLY
        if is_push or _has_lost_its_turn(db, parts[0]) or said.echo_in(part.text for part in parts):
            drop(db, parts)


def prune(db: Connection, before_s: float) -> None:
    db.execute(f"DELETE FROM outbox WHERE at_s < ? AND NOT {_OPEN}", (before_s,))


def _has_lost_its_turn(db: Connection, letter: Letter) -> bool:
    turn = turns.find(db, letter.turn_id)
    return bool(letter.turn_id) and (turn is None or turn.reply == CLEARED)


def _packed(letter: Letter) -> str:
    return pack(evolve(letter, id=0, stage=Stage.WAITING))


def _where(db: Connection, condition: str, *values: object) -> list[Letter]:
    rows = db.execute(f"SELECT id, stage, letter FROM outbox WHERE {condition}", values)
    return [evolve(unpack(packed, Letter), id=number, stage=Stage(stage)) for number, stage, packed in rows]
