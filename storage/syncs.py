"""Each try at saving an entry in the user's account, and the tasks, which are lists of those tries."""

import json
from collections.abc import Collection, Sequence
from enum import StrEnum
from sqlite3 import Connection

from attrs import evolve, frozen

from storage.bulk import AMONG
from storage.packing import pack, unpack
from storage.wording import Text

TASKS_KEPT = 100
NOTE = "syncer"
# The error code of a sync whose outcome only the ledger can tell.
UNKNOWN = "outcome_unknown"


class Status(StrEnum):
    PENDING = "pending"
    SYNCING = "syncing"
    SYNCED = "synced"
    ALREADY_SYNCED = "already_synced"
    LOGIN_REQUIRED = "login_required"
    UNSUPPORTED = "unsupported"
    RATE_LIMITED = "rate_limited"
    EXTENSION_REQUIRED = "extension_required"
    FAILED = "failed"


@frozen
class Sync:
    task_id: str
    item_key: str
    platform: str
    # What it comes to on the platform, which may have no list like ours.
    action: str = ""
    place: Text = Text("", "")
    status: Status = Status.PENDING
    error_code: str = ""
    why: Text = Text("", "")
    tried_s: float | None = None
    synced_s: float | None = None
    id: int = 0
    # Its entry's. None once that has been removed, or has a later sync.
    position: int | None = None

    @property
    def write_id(self) -> str:
        return f"sync:{self.task_id}:{self.id}"

    @property
    def is_open(self) -> bool:
        return self.status in (Status.PENDING, Status.SYNCING)


_OPEN = "(status = 'syncing' OR status = 'pending' AND position IS NOT NULL)"


def add(db: Connection, sync: Sync) -> Sync:
    db.execute("UPDATE syncs SET position = NULL WHERE position = ?", (sync.position,))
    [(number,)] = db.execute(
        "INSERT INTO syncs VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
        (sync.position, sync.item_key, sync.platform, sync.task_id, sync.status, pack(sync)),
    )
    return evolve(sync, id=number)


def update(db: Connection, sync: Sync) -> Sync:
    db.execute("UPDATE syncs SET status = ?, sync = ? WHERE id = ?", (sync.status, pack(sync), sync.id))
    return sync


def numbered(db: Connection, ids: Sequence[int]) -> list[Sync]:
    """In the same order, less those whose item has been forgotten."""
    found = {sync.id: sync for sync in _where(db, f"id {AMONG}", json.dumps(ids))}
    return [found[one] for one in ids if one in found]


def of_entries(db: Connection, positions: Sequence[int]) -> list[Sync]:
    return _where(db, f"position {AMONG}", json.dumps(positions))


def open_ids(db: Connection, platform: str) -> list[int]:
    """In their turn."""
    query = f"SELECT id FROM syncs WHERE platform = ? AND {_OPEN} ORDER BY status = 'pending', id"
    return [number for (number,) in db.execute(query, (platform,))]


def open_platforms(db: Connection) -> set[str]:
    return {name for (name,) in db.execute(f"SELECT DISTINCT platform FROM syncs WHERE {_OPEN}")}


def add_task(db: Connection, task_id: str, ids: Collection[int]) -> None:
    """An old task goes once its own syncs have ended. An entry's latest sync stays as long as the entry."""
    [(number,)] = db.execute(
        "INSERT INTO sync_tasks VALUES (NULL, ?, ?) RETURNING number", (task_id, json.dumps(list(ids)))
    )
    if db.execute(
        f"DELETE FROM sync_tasks WHERE number <= ? AND id NOT IN (SELECT task_id FROM syncs WHERE {_OPEN})",
        (number - TASKS_KEPT,),
    ).rowcount:
        db.execute(
            "DELETE FROM syncs WHERE position IS NULL "
            "AND id NOT IN (SELECT value FROM sync_tasks, json_each(sync_tasks.syncs))"
        )


def task(db: Connection, task_id: str) -> list[Sync] | None:
    row = db.execute("SELECT syncs FROM sync_tasks WHERE id = ?", (task_id,)).fetchone()
    return numbered(db, json.loads(row[0])) if row else None


def _where(db: Connection, condition: str, *values: object) -> list[Sync]:
    rows = db.execute(f"SELECT id, position, sync FROM syncs WHERE {condition}", values)
    return [evolve(unpack(packed, Sync), id=number, position=position) for number, position, packed in rows]
