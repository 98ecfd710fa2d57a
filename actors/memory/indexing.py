"""One batch of indexing. It reads and writes in one transaction, so it can never add what was just forgotten."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice
from sqlite3 import Connection

from attrs import evolve

from actors.journal.signals import subject_key
from actors.memory.terms import spelled
from storage import claims, events, recall, turns
from storage.claims import Kind, State
from storage.recall import Passage, Pointer
from storage.records import Entry, EventKind
from storage.turns import Turn

EVENTS_PER_BATCH = 200
# Turns are long, and an item brings several events.
OTHERS_PER_BATCH = 20
EVENTS_PER_ITEM = 10

_HOUSEKEEPING = (Kind.LASTING, Kind.FILING)


def lacks_claims_or_turns(db: Connection) -> bool:
    at = recall.cursor(db)
    return bool(claims.after(db, at.claim, 1) or recall.unindexed_turns(db, at.turn, 1))


def index_claims_and_turns(db: Connection) -> bool:
    """Returns whether more wait."""
    at = recall.cursor(db)
    # Those that no longer stand are indexed too, since an undo can bring them back.
    opened = claims.after(db, at.claim, EVENTS_PER_BATCH)
    numbers = recall.unindexed_turns(db, at.turn, OTHERS_PER_BATCH)
    passages = [
        _passage(f"claim {claim.id}", {claim.text.zh: None, claim.text.en: None}, Pointer(claim_id=claim.id))
        for claim in opened
        if claim.kind not in _HOUSEKEEPING and claim.state is not State.RETIRED
    ]
    passages += [
        _passage(f"turn {turn.number}", _said_in(turn), Pointer(turn_number=turn.number))
        for turn in turns.numbered(db, numbers)
    ]
    recall.add(db, passages)
    last_turn = min([max(numbers, default=at.turn), *(turn.number - 1 for turn in turns.pending(db))])
    recall.move(db, evolve(at, claim=opened[-1].id if opened else at.claim, turn=last_turn))
    return lacks_claims_or_turns(db)


def index_events(db: Connection) -> int:
    """The newest that wait. Returns how many still do."""
    at, last = recall.cursor(db), events.last_position(db)
    gaps = [*at.gaps, *([(at.event, last)] if last > at.event else [])]
    entries = [
        entry
        for key in recall.take_redescribed(db, OTHERS_PER_BATCH)
        for entry in events.about(db, key, EVENTS_PER_ITEM)
    ]
    if gaps:
        start, end = gaps.pop()
        newest = list(
            islice(events.where(db, "position > ? AND position <= ?", [start, end]), EVENTS_PER_BATCH)
        )
        if len(newest) == EVENTS_PER_BATCH and newest[-1].position - 1 > start:
            gaps.append((start, newest[-1].position - 1))
        entries += newest
    recall.add(db, list(_of_events(entries)))
    recall.move(db, evolve(at, event=last, gaps=tuple(gaps)))
    return recall.events_waiting(db)


def _of_events(entries: Iterable[Entry]) -> Iterator[Passage]:
    for entry in entries:
        event, item = entry.event, entry.event.item
        # These are found as the claim that the edit made, and as the turn.
        if event.kind is EventKind.EDIT or (event.kind, event.origin) == (EventKind.DIALOGUE, "chat"):
            continue
        fields = [event.text, *((item.title, item.author, *item.tags) if item else ())]
        if any(fields):
            yield _passage(subject_key(event) or event.kind, fields, Pointer(entry.position))


def _said_in(turn: Turn) -> Iterable[str]:
    return () if turn.is_command or turn.card else dict.fromkeys([turn.message, turn.reply.zh, turn.reply.en])


def _passage(subject: str, fields: Iterable[str], pointer: Pointer) -> Passage:
    words = spelled(fields)
    digest = hashlib.blake2b(f"{subject}\0{words}".encode(), digest_size=8).digest()
    return Passage(int.from_bytes(digest, signed=True), words, pointer)
