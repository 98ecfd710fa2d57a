"""One batch of indexing. It reads and writes in one transaction, so it can never add what was just forgotten."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from sqlite3 import Connection

from attrs import evolve

from actors.journal.signals import subject_key
from actors.memory.pieces import MOST_OF_A_PAGE, Pieces, pieces_of
from actors.memory.terms import spelled
from storage import archives, claims, events, recall, turns
from storage.archives import Archive
from storage.claims import Claim, Kind, State
from storage.recall import Passage, Pointer
from storage.records import Entry, Event, EventKind
from storage.turns import Turn
from supervision.right_of_way import giving_way

EVENTS_PER_BATCH = 200
# Turns are long, and an item brings several events.
OTHERS_PER_BATCH = 20
EVENTS_PER_ITEM = 10
# Of the event behind a memory that another agent left.
AGENT = "agent"

_HOUSEKEEPING = (Kind.LASTING, Kind.FILING)
_NO_PIECES = Pieces((), is_cut=False)


def lacks_claims_or_turns(db: Connection) -> bool:
    at = recall.cursor(db)
    return bool(claims.after(db, at.claim, 1) or recall.unindexed_turns(db, at.turn, 1))


def waiting(db: Connection) -> int:
    """About how many events and archives the index has yet to reach."""
    return recall.events_waiting(db) + len(recall.unindexed_archives(db))


def index_claims_and_turns(db: Connection) -> bool:
    """Returns whether more wait."""
    at = recall.cursor(db)
    opened = claims.after(db, at.claim, EVENTS_PER_BATCH)
    numbers = recall.unindexed_turns(db, at.turn, OTHERS_PER_BATCH)
    recall.add(db, [*map(_of_claim, filter(is_told, opened)), *map(_of_turn, turns.numbered(db, numbers))])
    last_turn = min([max(numbers, default=at.turn), *(turn.number - 1 for turn in turns.pending(db))])
    recall.move(db, evolve(at, claim=opened[-1].id if opened else at.claim, turn=last_turn))
    return lacks_claims_or_turns(db)


def index_more(db: Connection) -> int:
    """One archive, and the newest events that wait. Returns how many of both still do."""
    for number in recall.unindexed_archives(db)[:1]:
        recall.add(db, list(_of_archive(db, number)))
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
    return waiting(db)


def standing_pieces(db: Connection) -> set[int]:
    """The digest of every piece that a complete index would hold."""
    pages = (archives.get(db, number) for (number,) in db.execute("SELECT id FROM archives").fetchall())
    every = chain(
        (_event_pieces(title, text) for title, text in recall.event_wordings(db)),
        (pieces_of(words_of(claim)) for claim in claims.every(db)),
        (pieces_of(_said_in(turn)) for turn in turns.every(db)),
        (_page_pieces(page, archives.body(db, page.id)) for page in pages if page),
    )
    return {recall.digest_of(piece) for pieces in giving_way(every) for piece in pieces.texts}


def is_told(claim: Claim) -> bool:
    return claim.kind not in _HOUSEKEEPING and claim.state is not State.RETIRED


def is_told_elsewhere(event: Event) -> bool:
    """Such an event is found as the claim that it made, or as its turn."""
    is_ours = event.kind is EventKind.DIALOGUE and event.origin in (turns.ORIGIN, "typed", AGENT)
    return is_ours or event.kind is EventKind.EDIT


def kind_of(claim: Claim) -> recall.Kind:
    return "memory" if claim.kind is Kind.MEMORY else "note" if claim.kind is Kind.NOTE else "claim"


def words_of(claim: Claim) -> list[str]:
    """A memory that an agent left says so in its text. What it is about is in its details."""
    return (
        [claim.details["words"]]
        if "agent" in claim.details
        else [*dict.fromkeys([claim.text.zh, claim.text.en])]
    )


def _of_claim(claim: Claim) -> Passage:
    words, pointer = words_of(claim), Pointer(claim_id=claim.id)
    return _passage(f"claim {claim.id}", words, pieces_of(words), pointer, kind_of(claim), claim.from_s)


def _of_turn(turn: Turn) -> Passage:
    said, pointer = _said_in(turn), Pointer(turn_number=turn.number)
    return _passage(f"turn {turn.number}", said, pieces_of(said), pointer, "chat", turn.created_s)


def _of_events(entries: Iterable[Entry]) -> Iterator[Passage]:
    for entry in entries:
        event, item = entry.event, entry.event.item
        fields = [event.text, *((item.title, item.author, *item.tags) if item else ())]
        if any(fields) and not is_told_elsewhere(event):
            subject = subject_key(event) or event.kind
            pieces = _event_pieces(item.title if item else "", event.text)
            yield _passage(subject, fields, pieces, Pointer(entry.position), "event", entry.effective_s)


def _of_archive(db: Connection, number: int) -> Iterator[Passage]:
    """Its heading is indexed apart too, since BM25 would count it for little in a long page."""
    page, body, pointer = archives.get(db, number), archives.body(db, number), Pointer(archive_id=number)
    assert page
    heading, from_s = [page.title, page.topic, page.summary], page.added_s
    yield _passage(f"heading {number}", heading, _NO_PIECES, pointer, "archive", from_s)
    yield _passage(
        f"archive {number}", [*heading, body], _page_pieces(page, body), pointer, "archive", from_s
    )


def _event_pieces(title: str, text: str) -> Pieces:
    return pieces_of([title, text])


def _page_pieces(page: Archive, body: str) -> Pieces:
    return pieces_of([page.title, page.summary, body], MOST_OF_A_PAGE)


def _said_in(turn: Turn) -> list[str]:
    """With no model, the reply is a stock sentence."""
    if turn.is_command or turn.card:
        return []
    return [*dict.fromkeys([turn.message, *(() if turn.needs_model else (turn.reply.zh, turn.reply.en))])]


def _passage(
    subject: str, fields: Iterable[str], pieces: Pieces, pointer: Pointer, kind: recall.Kind, from_s: float
) -> Passage:
    words = spelled(fields)
    digest = recall.digest_of(f"{subject}\0{words}")
    return Passage(digest, words, pointer, kind, from_s, pieces.texts, pieces.is_cut)
