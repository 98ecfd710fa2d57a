"""The full-text index. It holds words and pointers only, so what a search shows is read from the rows that stand."""

import json
from collections.abc import Iterator, Sequence
from sqlite3 import Connection

from attrs import frozen

from storage import events, notes
from storage.bulk import insert_rows

_NOTE = "recall"


@frozen
class Cursor:
    """The last event, claim and turn that the index has come to."""

    event: int = 0
    claim: int = 0
    turn: int = 0
    # The newest events go first. These stretches of the journal, each (after, up to), still wait.
    gaps: tuple[tuple[int, int], ...] = ()


@frozen
class Pointer:
    """Exactly one is set."""

    position: int | None = None
    claim_id: int | None = None
    turn_number: int | None = None


@frozen
class Passage:
    # Passages with one digest are indexed once, and point to the last of their events.
    digest: int
    words: str
    pointer: Pointer


def cursor(db: Connection) -> Cursor:
    return notes.load(db, _NOTE, Cursor)


def move(db: Connection, to: Cursor) -> None:
    notes.save(db, _NOTE, to)


def add(db: Connection, passages: Sequence[Passage]) -> None:
    [(last,)] = db.execute("SELECT coalesce(max(id), 0) FROM recall_entries")
    insert_rows(
        db,
        "INSERT INTO recall_entries (id, digest, position, claim_id, turn_number)",
        [(None, p.digest, p.pointer.position, p.pointer.claim_id, p.pointer.turn_number) for p in passages],
        "ON CONFLICT (digest) DO UPDATE SET position = max(position, excluded.position)",
    )
    words = {passage.digest: passage.words for passage in passages}
    added = db.execute("SELECT id, digest FROM recall_entries WHERE id > ? ORDER BY id", (last,)).fetchall()
    insert_rows(db, "INSERT INTO recall_words (rowid, words)", [(n, words[digest]) for n, digest in added])


def take_redescribed(db: Connection, limit: int) -> list[str]:
    """The keys of items in the history whose title, author or tags have changed. A trigger notes them."""
    rows = db.execute(
        "DELETE FROM redescribed WHERE item_key IN (SELECT item_key FROM redescribed LIMIT ?) RETURNING item_key",
        (limit,),
    )
    return [key for (key,) in rows]


def events_waiting(db: Connection) -> int:
    """At most this many, since forgetting leaves holes in the journal."""
    at = cursor(db)
    [(redescribed,)] = db.execute("SELECT count(*) FROM redescribed")
    return events.last_position(db) - at.event + sum(end - start for start, end in at.gaps) + int(redescribed)


def unindexed_turns(db: Connection, after: int, limit: int) -> list[int]:
    """Completed ones. A turn that is pending holds the cursor back, and later ones do not wait for it."""
    rows = db.execute(
        "SELECT number FROM turns WHERE number > ? AND status = 'completed' "
        "AND NOT EXISTS (SELECT 1 FROM recall_entries WHERE turn_number = number) ORDER BY number LIMIT ?",
        (after, limit),
    )
    return [number for (number,) in rows]


def matches(db: Connection, query: str, favoured: dict[str, float], limit: int) -> Iterator[Pointer]:
    """By BM25 times the weight of a claim's kind, less claims that do not stand. The query is in FTS5's syntax."""
    rows = db.execute(
        "SELECT position, claim_id, turn_number FROM recall_words "
        "CROSS JOIN recall_entries ON recall_entries.id = recall_words.rowid "
        "LEFT JOIN claims ON claims.id = claim_id "
        "WHERE recall_words MATCH ? AND (claim_id IS NULL OR (kind IS NOT NULL AND until_s IS NULL)) "
        "ORDER BY bm25(recall_words) * iif(kind IS NULL, 1, coalesce(json_extract(?, '$.' || kind), 1)), "
        "position IS NOT NULL, coalesce(position, claim_id, turn_number) DESC LIMIT ?",
        (query, json.dumps(favoured), limit),
    )
    return (Pointer(*row) for row in rows)


def clear(db: Connection) -> None:
    """FTS5 keeps the words of a deleted row, so a forgetting empties the whole index, to be built again."""
    db.execute("INSERT INTO recall_words (recall_words) VALUES ('delete-all')")
    db.execute("DELETE FROM recall_entries")
    db.execute("DELETE FROM redescribed")
    move(db, Cursor())
