"""What has been sent to an OpenViking server. A row is written before its request, and goes after its deletion."""

from enum import StrEnum
from sqlite3 import Connection

from attrs import frozen

from storage.packing import pack, unpack


class State(StrEnum):
    # It may or may not be there.
    SENDING = "sending"
    SENT = "sent"
    # So soon after it was sent that the server may yet store it. It will be deleted once more.
    DELETED = "deleted"


@frozen
class Copy:
    # A digest of the server's address and of who we are there.
    place: str
    uri: str
    # Of its content.
    digest: str
    sent_s: float
    state: State
    # When deleting it first failed.
    owed_since_s: float | None = None


def load(db: Connection) -> list[Copy]:
    return [unpack(packed, Copy) for (packed,) in db.execute("SELECT copy FROM shared")]


def save(db: Connection, copy: Copy) -> None:
    db.execute("INSERT OR REPLACE INTO shared VALUES (?, ?, ?)", (_key(copy), copy.state, pack(copy)))


def drop(db: Connection, copy: Copy) -> None:
    db.execute("DELETE FROM shared WHERE uri = ?", (_key(copy),))


def _key(copy: Copy) -> str:
    return f"{copy.place} {copy.uri}"
