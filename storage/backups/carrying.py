"""What a restore does not turn back: the record of what has left this computer, and what is allowed to."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeAlias

from attrs import frozen
from cattrs import BaseValidationError

from storage import counters, damage, epoch, in_flight, inbox, outbox, writes
from storage.writes import State, Write

_Rows: TypeAlias = list[tuple[Any, ...]]

# The columns, the table and the condition.
_QUERIES = {
    "forgetting": ("salt, epoch", "forgetting", "TRUE"),
    # Ids of writes, turns and pushes are made from these numbers.
    "counters": ("name, seq", "sqlite_sequence", "name IN ('inbox', 'outbox', 'recommendations')"),
    "inbox": ("channel, message_id, at_s", "inbox", "TRUE"),
    "outbox": ("channel, key, at_s", "outbox", "TRUE"),
    "permissions": ("*", "write_permissions", "TRUE"),
    "channels": ("*", "notes", "owner LIKE 'channel:%'"),
    "links": ("*", "notes", "owner LIKE 'link:%'"),
    "shared": ("*", "shared", "TRUE"),
    "usage": ("*", "model_usage", "TRUE"),
}
_NEVER_LEFT = (State.PREPARED, State.NOT_SENT)


@frozen
class Carried:
    # False if permissions and pairings could not be kept.
    has_permissions: bool
    revives_forgotten: bool


def carry(current: Path, db: Connection, *, keeps_logins: bool) -> Carried:
    """From the database that is being replaced, as far as it can be read, to the one that replaces it."""
    found, ledger = _read(current)
    # Without the whole record of what was sent, only a lack of permission keeps it from being sent again.
    is_whole = ledger is not None and found.keys() == _QUERIES.keys()
    in_flight.call_off(db)
    db.execute("DELETE FROM write_permissions")
    db.execute("DELETE FROM notes WHERE owner LIKE 'channel:%'")
    for name, number in found.get("counters", ()):
        counters.advance(db, name, number)
    if is_whole:
        db.executemany("INSERT INTO write_permissions VALUES (?, ?, ?)", found["permissions"])
        db.executemany("INSERT INTO notes VALUES (?, ?)", found["channels"])
    if keeps_logins:
        # Each says whose login is stored, and holds the site's cool-down.
        db.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", found.get("links", ()))
    _merge_ledger(db, ledger or [])
    _use_up_messages(db, found.get("inbox", []), found.get("outbox", []))
    db.executemany("INSERT OR REPLACE INTO shared VALUES (?, ?, ?)", found.get("shared", ()))
    db.executemany(
        "INSERT OR REPLACE INTO model_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?)", found.get("usage", ())
    )
    [(salt,)] = db.execute("SELECT salt FROM forgetting")
    later = [ours == salt and times > epoch.current(db) for ours, times in found.get("forgetting", ())]
    return Carried(is_whole, any(later))


def _read(current: Path) -> tuple[dict[str, _Rows], list[Write] | None]:
    found: dict[str, _Rows] = {}
    try:
        # Opening an empty one would delete its log.
        if current.stat().st_size < damage.SMALLEST_PAGE_BYTES:
            return found, None
        with closing(damage.read_only(current)) as db:
            for name, (columns, table, condition) in _QUERIES.items():
                with suppress(sqlite3.DatabaseError):
                    if _is_sound(db, table):
                        found[name] = db.execute(
                            f"SELECT {columns} FROM {table} WHERE {condition}"
                        ).fetchall()
            # Its ids would clash with new ones unless the counters come too.
            return found, writes.every(db) if "counters" in found and _is_sound(db, "writes") else None
    except (OSError, sqlite3.DatabaseError, ValueError, BaseValidationError):
        return found, None


def _is_sound(db: Connection, table: str) -> bool:
    """A damaged page may be read without an error, and yield too few rows or rows of nulls."""
    return db.execute(f"PRAGMA integrity_check({table})").fetchall() == [("ok",)]


def _merge_ledger(db: Connection, ledger: list[Write]) -> None:
    """Either may be the later, so a write keeps whichever record has come further."""
    for write in ledger:
        known = writes.get(db, write.id)
        if known is None:
            writes.begin(db, write)
        elif write.state not in _NEVER_LEFT and known.state in (State.UNKNOWN, State.NOT_SENT):
            # Its digests stay, which a forgotten one's words could not make again.
            writes.update(db, write)


def _use_up_messages(db: Connection, heard: _Rows, posted: _Rows) -> None:
    """Only ids and keys stay, so that no message is answered, and no push made, a second time."""
    for (channel,) in db.execute("SELECT DISTINCT channel FROM inbox").fetchall():
        inbox.clear(db, channel)
    for channel, message_id, at_s in heard:
        if not inbox.has(db, channel, message_id):
            inbox.add(db, channel, message_id, inbox.Message(at_s, stage=inbox.Stage.ANSWERED))
    # Finished ones too, so that no number is read against a list that is no longer the last.
    blank = "json_remove(json_set(letter, '$.text', ''), '$.shown')"
    db.execute(f"UPDATE outbox SET stage = ?, letter = {blank}", (outbox.Stage.DROPPED,))
    for channel, key, at_s in posted:
        if not outbox.has(db, channel, key):
            spent = outbox.Letter(key, outbox.Purpose.REPLY, "", at_s, stage=outbox.Stage.DROPPED)
            outbox.add(db, channel, [spent])
