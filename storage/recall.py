"""The search index. An entry points to a row, so what a search shows is read from the rows that stand."""

import hashlib
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import frozen

from storage import archives, events, notes
from storage.bulk import insert_rows

_NOTE = "recall"

Kind: TypeAlias = Literal["event", "note", "claim", "chat", "archive", "memory"]
Time: TypeAlias = Literal["all", "current", "past", "as_of"]

# One sentence that the user asked to have kept must not drown among a thousand titles.
MEMORY_WEIGHT = 2.0

POINTER = "entry.position, claim_id, turn_number, archive_id"
# An archive and the events about its page are one thing.
ITEM_KEY = (
    "(SELECT item_key FROM events WHERE events.position = "
    "coalesce(entry.position, (SELECT position FROM archives WHERE id = archive_id)))"
)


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
    """Exactly one of the first four is set."""

    position: int | None = None
    claim_id: int | None = None
    turn_number: int | None = None
    archive_id: int | None = None
    item_key: str | None = None

    @property
    def subject(self) -> "str | Pointer":
        """The same for all that is about one item."""
        return self.item_key or self


@frozen
class Passage:
    # Passages with one digest are indexed once. They point to the last of their events, and date from the first.
    digest: int
    words: str
    pointer: Pointer
    kind: Kind
    from_s: float
    # What is given to an embedder, and whether some of the text is in none of them.
    pieces: Sequence[str] = ()
    is_cut: bool = False


@frozen
class Scope:
    """Only a claim has a recorded end. Everything else holds from when it happened."""

    time: Time = "current"
    as_of_s: float = 0.0
    # Empty for all.
    kinds: tuple[Kind, ...] = ()

    @property
    def is_narrow(self) -> bool:
        return bool(self.kinds) or self.time in ("past", "as_of")

    def admits(self, kind: Kind, from_s: float, until_s: float | None) -> bool:
        if self.kinds and kind not in self.kinds:
            return False
        if self.time == "as_of":
            return from_s <= self.as_of_s and (until_s is None or self.as_of_s < until_s)
        return self.time == "all" or (until_s is None) == (self.time == "current")

    def condition(self) -> tuple[str, list[object]]:
        """The same, as SQL over `recall_entries AS entry`."""
        claim = "EXISTS (SELECT 1 FROM claims WHERE id = claim_id AND ({}))".format
        values: list[object] = [self.as_of_s] * 2 if self.time == "as_of" else []
        sql = {
            "all": f"(claim_id IS NULL OR {claim('TRUE')})",
            "current": f"(claim_id IS NULL OR {claim('until_s IS NULL')})",
            "past": f"claim_id IS NOT NULL AND {claim('until_s IS NOT NULL')}",
            "as_of": f"entry.from_s <= ? AND (claim_id IS NULL OR {claim('until_s IS NULL OR ? < until_s')})",
        }[self.time]
        if self.kinds:
            sql += f" AND entry.kind IN ({', '.join('?' * len(self.kinds))})"
        return sql, [*values, *self.kinds]


def digest_of(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def cursor(db: Connection) -> Cursor:
    return notes.load(db, _NOTE, Cursor)


def move(db: Connection, to: Cursor) -> None:
    notes.save(db, _NOTE, to)


def add(db: Connection, passages: Sequence[Passage]) -> None:
    [(last,)] = db.execute("SELECT coalesce(max(id), 0) FROM recall_entries")
    insert_rows(
        db,
        "INSERT INTO recall_entries",
        [_to_row(passage) for passage in passages],
        "ON CONFLICT (digest) DO UPDATE SET position = max(position, excluded.position), "
        "from_s = min(from_s, excluded.from_s)",
    )
    by_digest = {passage.digest: passage for passage in passages}
    rows = db.execute("SELECT id, digest FROM recall_entries WHERE id > ? ORDER BY id", (last,))
    added = [(number, by_digest[digest]) for number, digest in rows]
    # Only an event's number is positive here, so a search ranks those, which are most, without reading their entries.
    words = sorted((n if passage.kind == "event" else -n, passage.words) for n, passage in added)
    insert_rows(db, "INSERT INTO recall_words (rowid, words)", words)
    pieces = [(None, n, digest_of(piece), piece) for n, passage in added for piece in passage.pieces]
    insert_rows(db, "INSERT INTO recall_pieces", pieces)


def _to_row(passage: Passage) -> tuple[object, ...]:
    to = passage.pointer
    pointing = (to.position, to.claim_id, to.turn_number, to.archive_id)
    return (None, passage.digest, *pointing, passage.kind, passage.from_s, passage.is_cut)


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


def unindexed_archives(db: Connection) -> list[int]:
    """Newest first. A trigger removes the entries of one whose text has changed."""
    rows = db.execute(
        "SELECT id FROM archives WHERE status = ? "
        "AND NOT EXISTS (SELECT 1 FROM recall_entries WHERE archive_id = archives.id) ORDER BY archived_s DESC",
        (archives.Status.ARCHIVED,),
    )
    return [number for (number,) in rows]


def event_wordings(db: Connection) -> Iterable[tuple[str, str]]:
    """Each different pair of an event's title and its own text."""
    return db.execute(
        "SELECT DISTINCT coalesce(title, ''), events.text FROM events LEFT JOIN items ON key = item_key"
    )


def matches(db: Connection, query: str, scope: Scope, limit: int) -> list[Pointer]:
    """By BM25, and then the latest first. The query is in FTS5's syntax."""
    condition, values = scope.condition()
    own = "FROM recall_entries AS entry WHERE entry.id = abs(recall_words.rowid)"
    weight = f"iif(rowid > 0, 1, (SELECT iif(kind = 'memory', {MEMORY_WEIGHT}, 1) {own}))"
    best = (
        f"SELECT abs(rowid) AS id, bm25(recall_words) * {weight} AS score FROM recall_words "
        f"WHERE recall_words MATCH ? AND iif(? AND rowid > 0, TRUE, EXISTS (SELECT 1 {own} AND {condition})) "
        "ORDER BY score LIMIT ?"
    )
    rows = db.execute(
        f"SELECT {POINTER}, {ITEM_KEY} FROM ({best}) CROSS JOIN recall_entries AS entry USING (id) "
        "ORDER BY score, entry.position IS NOT NULL, coalesce(entry.position, claim_id, turn_number, archive_id) DESC",
        (query, not scope.is_narrow, *values, limit),
    )
    return [Pointer(*row) for row in rows]


def counts(db: Connection) -> dict[Kind, int]:
    """How many different texts of each kind are indexed. An archive counts once, and a command not at all."""
    rows = db.execute(
        "SELECT kind, count(DISTINCT coalesce(-archive_id, id)) FROM recall_entries "
        "WHERE id IN (SELECT entry_id FROM recall_pieces) GROUP BY kind"
    )
    return dict(rows.fetchall())


def clear(db: Connection) -> None:
    """FTS5 keeps the words of a deleted row, so a forgetting empties the whole index, to be built again."""
    db.execute("INSERT INTO recall_words (recall_words) VALUES ('delete-all')")
    db.execute("DELETE FROM recall_pieces")
    db.execute("DELETE FROM recall_entries")
    db.execute("DELETE FROM redescribed")
    move(db, Cursor())
