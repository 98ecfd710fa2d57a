"""Everything the user owns, as plain objects, and the way back into a database that holds nothing yet."""

import hashlib
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeAlias

from attrs import frozen

from storage import counters, epoch, in_flight
from storage.database import format_of
from storage.forgetting import jobs
from supervision.right_of_way import giving_way

Record: TypeAlias = dict[str, Any]

FIRST, LAST = "export", "end"
# If this comes back changed, so has every other word that is not ASCII.
PROBE = "你好 é"

# The others are an actor's working state, or belong to this computer's logins and chat apps.
_NOTES = ("pauses", "dialogue:agenda", "dialogue:memories", "dialogue:summary", "probes:asked", "reflector")
# Cards name queries, and the ids of turns and writes are made from the numbers of chat messages.
_COUNTED_TOO = ("queries", "inbox", "outbox")


@frozen
class _Section:
    table: str
    order: str
    # The columns that hold JSON, and those that hold bytes.
    nested: tuple[str, ...] = ()
    binary: tuple[str, ...] = ()
    columns: str = "*"
    condition: str = "TRUE"
    # Whether a home with any such row is in use. If not, an imported row takes the place of its like.
    is_users: bool = True


_SECTIONS = {
    "item": _Section(
        "items",
        "key",
        ("tags", "counters"),
        condition="key IN (SELECT item_key FROM seen UNION SELECT item_key FROM events UNION "
        "SELECT item_key FROM recommendations UNION SELECT item_key FROM syncs)",
        is_users=False,
    ),
    "event": _Section("events", "position", ("details",)),
    "seen": _Section("seen", "item_key"),
    "recommendation": _Section("recommendations", "id", ("evidence", "route", "written")),
    "delivery": _Section(
        "deliveries",
        "id",
        ("written", "recommendations"),
        columns="*, (SELECT json_group_array(recommendation_id) FROM delivered WHERE delivery_id = id) "
        "AS recommendations",
    ),
    "change": _Section("changes", "id", ("summary", "why")),
    "claim": _Section("claims", "id", ("claim",)),
    "citation": _Section("citations", "claim_id, position"),
    "saved": _Section("saved", "position"),
    "sync": _Section("syncs", "id", ("sync",)),
    "sync_task": _Section("sync_tasks", "number", ("syncs",)),
    "archive": _Section("archives", "id", ("task",)),
    "write": _Section("writes", "number", ("write",), ("digest", "likeness")),
    "lesson": _Section("lessons", "id", ("lesson",)),
    "shared": _Section("shared", "uri", ("copy",), is_users=False),
    "turn": _Section("turns", "number", ("turn",)),
    "rule": _Section("rules", "id"),
    "hidden": _Section("hidden", "rowid"),
    # The sample of what sources offer. The profile is drawn against it, and would shift without it.
    "background": _Section("background", "id", ("item",), is_users=False),
    "subscription": _Section("subscriptions", "id", ("state", "problem")),
    "feed_entry": _Section("subscription_items", "rowid", ("item",)),
    "usage": _Section("model_usage", "day, job, instance", is_users=False),
    "note": _Section("notes", "owner", ("note",), condition=f"owner IN {_NOTES}", is_users=False),
    "forgotten_span": _Section("forgotten_spans", "id", ("span",)),
    "tombstone": _Section("tombstones", "digest"),
}
TABLES = tuple(section.table for section in _SECTIONS.values())
TYPES = (FIRST, *_SECTIONS, "counter", LAST)

_packed = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
# Each column is spelled as its owner spells it, since some queries look at the text.
_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "details": json.dumps,
    "counters": json.dumps,
    "state": json.dumps,
    "syncs": json.dumps,
    "tags": partial(json.dumps, ensure_ascii=False),
}


class Seal:
    """A checksum of what the records say, so that another encoding or line ending makes no difference."""

    def __init__(self) -> None:
        self._count, self._hasher = 0, hashlib.sha256()

    def add(self, record: Record) -> None:
        self._count += 1
        self._hasher.update(json.dumps(record, sort_keys=True).encode())

    @property
    def record(self) -> Record:
        return {"type": LAST, "records": self._count, "sha256": self._hasher.hexdigest()}


def sealed(records: Iterable[Record]) -> Iterator[Record]:
    seal = Seal()
    for record in records:
        seal.add(record)
        yield record
    yield seal.record


def records(db: Connection) -> Iterator[Record]:
    """Within one transaction, and in an order that they can be stored in."""
    jobs.refuse_if_unfinished(db)
    [(salt,)] = db.execute("SELECT salt FROM forgetting")
    yield {"type": FIRST, "of": "OpenBiliClaw", "format": format_of(db), "probe": PROBE, "salt": salt.hex()}
    for name in _SECTIONS:
        yield from of_type(db, name)
    for table, number in db.execute("SELECT name, seq FROM sqlite_sequence ORDER BY name").fetchall():
        if number and table in (*TABLES, *_COUNTED_TOO):
            yield {"type": "counter", "table": table, "last": number}


def of_type(db: Connection, name: str) -> Iterator[Record]:
    section = _SECTIONS[name]
    rows = db.execute(
        f"SELECT {section.columns} FROM {section.table} WHERE {section.condition} ORDER BY {section.order}"
    )
    columns = ["type", *(column[0] for column in rows.description)]
    for row in giving_way(rows):
        record = dict(zip(columns, (name, *row), strict=True))
        record |= {column: record[column] and json.loads(record[column]) for column in section.nested}
        record |= {column: record[column].hex() for column in section.binary}
        # JSON has no word for it.
        if name == "tombstone" and record["until_s"] == math.inf:
            record["until_s"] = None
        yield record


def is_unused(db: Connection) -> bool:
    tables = ["forgetting_jobs", *(section.table for section in _SECTIONS.values() if section.is_users)]
    return not any(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)


def load(db: Connection, exported: Iterable[Record]) -> None:
    """Rows keep their numbers, by which they cite each other, so the database must be unused."""
    stored = {
        name: [column[1] for column in db.execute(f"PRAGMA table_info({section.table})")]
        for name, section in _SECTIONS.items()
    }
    for record in exported:
        if (name := record["type"]) == FIRST:
            # Tombstones and the ledger are digests under this salt.
            db.execute("UPDATE forgetting SET salt = ?", (bytes.fromhex(record["salt"]),))
        elif name == "counter":
            counters.advance(db, record["table"], int(record["last"]))
        elif name != LAST:
            _insert(db, name, {column: record[column] for column in stored[name]})
        if name == "delivery":
            cards = [(card, record["id"]) for card in record["recommendations"]]
            db.executemany("INSERT INTO delivered VALUES (?, ?)", cards)
    in_flight.call_off(db)
    # Tombstones count from the first epoch, and whatever was derived from the empty home is dropped.
    epoch.advance(db)


def _insert(db: Connection, name: str, row: Mapping[str, Any]) -> None:
    section, values = _SECTIONS[name], dict(row)
    if name == "note" and row["owner"] not in _NOTES:
        raise ValueError(row["owner"])
    if name == "tombstone" and row["until_s"] is None:
        values["until_s"] = math.inf
    for column in (column for column in section.nested if row.get(column) is not None):
        values[column] = _SPELLINGS.get(column, _packed)(row[column])
    values |= {column: bytes.fromhex(row[column]) for column in section.binary}
    inserting = "INSERT" if section.is_users else "INSERT OR REPLACE"
    holes = ", ".join("?" * len(values))
    db.execute(f"{inserting} INTO {section.table} VALUES ({holes})", list(values.values()))
