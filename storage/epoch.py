"""How many times something has been forgotten. Work that was derived before the last time may not be kept."""

from sqlite3 import Connection

from storage.wording import Cause, Refusal, Text


class Outdated(Refusal):
    def __init__(self) -> None:
        super().__init__(
            Text("刚刚删除了一些记录，请再试一次。", "Something has just been forgotten. Try again."),
            Cause.CONFLICT,
        )


def current(db: Connection) -> int:
    return int(db.execute("SELECT epoch FROM forgetting").fetchone()[0])


def check(db: Connection, epoch: int) -> None:
    """Called in the transaction that would keep the work, with the epoch that its inputs were read in."""
    if current(db) != epoch:
        raise Outdated


def advance(db: Connection) -> int:
    return int(db.execute("UPDATE forgetting SET epoch = epoch + 1 RETURNING epoch").fetchall()[0][0])
