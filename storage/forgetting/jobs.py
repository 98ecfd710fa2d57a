"""Forgettings that have begun and not ended, so that one survives a crash."""

from sqlite3 import Connection

from attrs import evolve, frozen

from storage import epoch, events
from storage.forgetting.selection import Selection
from storage.forgetting.tombstones import Tombstones
from storage.packing import pack, unpack
from storage.wording import Cause, Refusal, Text

_UNDER_WAY = Text(
    "正在删除一些记录，请等它结束后再试。", "Something is being forgotten. Try again when that has finished."
)


@frozen
class Job:
    # None once the rows have gone, and only the database's free space remains to be wiped.
    selection: Selection | None = None
    # What the user does after these is a new act, and stays.
    position: int = 0
    asked_s: float = 0.0
    # The openings of the titles that go. Once their rows have gone, this is the only record of them.
    quotes: tuple[str, ...] = ()
    id: int = 0


def draft(db: Connection, selection: Selection, now_s: float) -> Job:
    return Job(selection, events.last_position(db), now_s)


def begin(db: Connection, selection: Selection, now_s: float) -> Job:
    """From this commit on, the journal turns away whatever the selection covers."""
    epoch.advance(db)
    Tombstones(db).add_span(selection, now_s)
    job = draft(db, selection, now_s)
    [(number,)] = db.execute("INSERT INTO forgetting_jobs VALUES (NULL, ?) RETURNING id", (pack(job),))
    return evolve(job, id=number)


def save(db: Connection, job: Job) -> None:
    db.execute("UPDATE forgetting_jobs SET job = ? WHERE id = ?", (pack(job), job.id))


def end(db: Connection, job: Job) -> None:
    db.execute("DELETE FROM forgetting_jobs WHERE id = ?", (job.id,))


def refuse_if_unfinished(db: Connection) -> None:
    """A copy that was made now would keep what is to be forgotten."""
    if unfinished(db):
        raise Refusal(_UNDER_WAY, Cause.CONFLICT)


def unfinished(db: Connection) -> list[Job]:
    rows = db.execute("SELECT id, job FROM forgetting_jobs ORDER BY id")
    return [evolve(unpack(job, Job), id=number) for number, job in rows]
