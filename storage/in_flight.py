"""What was on its way out when a copy of the database was made. It may have left since, so none of it may leave."""

from sqlite3 import Connection

from attrs import evolve

from storage import browser_tasks, notes, syncs, turns, writes
from storage.turns import Deed, Outcome
from storage.wording import Text

_MAY_HAVE_LEFT = Text(
    "它来自备份或导出文件，之后可能已经发出，所以不会再发。",
    "It comes from a backup or an export and may have been sent since, so it is not sent again.",
)


def call_off(db: Connection) -> None:
    for write in writes.unfinished(db):
        writes.update(
            db, write, state=writes.State.UNKNOWN, hindrance=writes.Hindrance.FAILED, why=_MAY_HAVE_LEFT
        )
    for turn in [turn for turn in turns.every(db) if any(map(_could_leave, turn.deeds))]:
        deeds = (
            evolve(deed, outcome=Outcome.UNKNOWN, note=_MAY_HAVE_LEFT) if _could_leave(deed) else deed
            for deed in turn.deeds
        )
        turns.update(db, turn.turn_id, turn.updated_s, deeds=tuple(deeds))
    for platform in syncs.open_platforms(db):
        for sync in syncs.numbered(db, syncs.open_ids(db, platform)):
            # With this code, the ledger has the last word if it knows the write.
            syncs.update(db, evolve(sync, status=syncs.Status.FAILED, error_code=syncs.UNKNOWN))
    # Automatic sync then starts from now.
    notes.drop(db, syncs.NOTE)
    browser_tasks.clear(db)


def _could_leave(deed: Deed) -> bool:
    return bool(deed.write_id) and deed.outcome in (Outcome.OFFERED, Outcome.SENDING)
