"""The ledger of everything sent in the user's name, and of what each account has been allowed to send."""

import hashlib
import json
from collections.abc import Sequence
from enum import StrEnum
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from storage.bulk import AMONG
from storage.forgetting.words import Words, fold
from storage.packing import pack, unpack
from storage.wording import Text


class State(StrEnum):
    # Committed, with nothing sent yet.
    PREPARED = "prepared"
    # It may have left, and the answer is awaited.
    SENDING = "sending"
    SENT = "sent"
    # It certainly never left, so its id may be tried again.
    NOT_SENT = "not_sent"
    # The platform itself said no.
    REFUSED = "refused"
    UNKNOWN = "unknown"
    # It was unknown, and the user has declared that it did not arrive.
    UNDELIVERED = "undelivered"


class Hindrance(StrEnum):
    PERMISSION_REQUIRED = "permission_required"
    LOGIN_REQUIRED = "login_required"
    EXTENSION_REQUIRED = "extension_required"
    RATE_LIMITED = "rate_limited"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"


@frozen
class Account:
    id: str
    name: str


@frozen
class Intent:
    action: str
    # Whatever the outlet needs in order to aim it: an item's id, a comment's or a person's.
    target: str = ""
    text: str = ""
    # What it is about, for the user to read. These three make no difference to what is sent.
    item_key: str = ""
    title: str = ""
    url: str = ""


@frozen
class Write:
    id: str
    outlet: str
    account: Account
    intent: Intent
    made_s: float
    state: State = State.PREPARED
    # Which try under this id. A late answer to an earlier one changes nothing.
    attempt: int = 1
    # The platform's own word that it arrived.
    receipt: str = ""
    hindrance: Hindrance | None = None
    why: Text | None = None
    # When it was last looked for on the platform.
    checked_s: float | None = None

    @property
    def is_blank(self) -> bool:
        """What it said has been forgotten."""
        return not self.intent.target


_OPEN = "state IN ('prepared', 'sending', 'unknown')"


def digest(db: Connection, outlet: str, account: Account, intent: Intent, *, loosely: bool = False) -> bytes:
    """Two writes with one loose digest would look the same to whoever received them."""
    [(salt,)] = db.execute("SELECT salt FROM forgetting")
    parts = [outlet, account.id, intent.action, intent.target, fold(intent.text) if loosely else intent.text]
    return hashlib.blake2b(json.dumps(parts).encode(), key=salt, digest_size=16).digest()


def begin(db: Connection, write: Write) -> None:
    aimed = (write.outlet, write.account, write.intent)
    db.execute(
        "INSERT OR REPLACE INTO writes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (
            write.id,
            write.state,
            digest(db, *aimed),
            digest(db, *aimed, loosely=True),
            write.intent.item_key,
            write.made_s,
            pack(write),
        ),
    )


def update(db: Connection, write: Write, **changes: Any) -> Write:
    changed = evolve(write, **changes)
    assert bool(changed.receipt) == (changed.state is State.SENT), "only a receipt makes a write sent"
    db.execute(
        "UPDATE writes SET state = ?, item_key = ?, write = ? WHERE id = ?",
        (changed.state, changed.intent.item_key, pack(changed), write.id),
    )
    return changed


def get(db: Connection, write_id: str) -> Write | None:
    return next(iter(_where(db, "id = ?", write_id)), None)


def was_for(db: Connection, write: Write, outlet: str, intent: Intent) -> bool:
    """Whether this is what its id was first used for, even if the words have since been forgotten."""
    return bool(_where(db, "id = ? AND digest = ?", write.id, digest(db, outlet, write.account, intent)))


def open_twin(db: Connection, outlet: str, account: Account, intent: Intent) -> Write | None:
    likeness = digest(db, outlet, account, intent, loosely=True)
    return next(iter(_where(db, f"likeness = ? AND {_OPEN}", likeness)), None)


def receipts_of_twins(db: Connection, write: Write) -> set[str]:
    twins = _where(db, "likeness = (SELECT likeness FROM writes WHERE id = ?)", write.id)
    return {twin.receipt for twin in twins}


def every(db: Connection) -> list[Write]:
    return _where(db, "TRUE ORDER BY number")


def unfinished(db: Connection) -> list[Write]:
    return _where(db, "state IN ('prepared', 'sending')")


def page(db: Connection, state: State | None, limit: int, offset: int) -> list[Write]:
    """Newest first."""
    return _where(
        db, "state = coalesce(?, state) ORDER BY number DESC LIMIT ? OFFSET ?", state, limit, offset
    )


def count(db: Connection, state: State | None = None) -> int:
    return int(
        db.execute("SELECT count(*) FROM writes WHERE state = coalesce(?, state)", (state,)).fetchone()[0]
    )


def drop_oldest_settled(db: Connection, before_s: float) -> bool:
    oldest = f"SELECT min(number) FROM writes WHERE made_s < ? AND NOT {_OPEN}"
    return db.execute(f"DELETE FROM writes WHERE number = ({oldest})", (before_s,)).rowcount > 0


def forget_items(db: Connection, item_keys: Sequence[str]) -> None:
    _blank(db, _where(db, f"item_key {AMONG}", json.dumps(item_keys)))


def forget_words(db: Connection, said: Words) -> None:
    def texts(intent: Intent) -> tuple[str, ...]:
        return intent.target, intent.text, intent.title, intent.url

    _blank(db, [write for write in _where(db, "TRUE") if said.echo_in(texts(write.intent))])


def forget_outlet(db: Connection, outlet: str) -> None:
    _blank(
        db,
        _where(
            db, "json_extract(write, '$.outlet') = ? AND json_extract(write, '$.intent.text') != ''", outlet
        ),
    )


def allowed(db: Connection, outlet: str, account: Account) -> set[str]:
    rows = db.execute(
        "SELECT action FROM write_permissions WHERE outlet = ? AND account = ?", (outlet, account.id)
    )
    return {action for (action,) in rows}


def permit(db: Connection, outlet: str, account: Account, action: str, *, is_allowed: bool) -> None:
    granting = "INSERT OR IGNORE INTO write_permissions VALUES (?, ?, ?)"
    revoking = "DELETE FROM write_permissions WHERE (outlet, account, action) = (?, ?, ?)"
    db.execute(granting if is_allowed else revoking, (outlet, account.id, action))


def revoke_for_all(db: Connection, outlet: str, action: str) -> None:
    db.execute("DELETE FROM write_permissions WHERE (outlet, action) = (?, ?)", (outlet, action))


def _blank(db: Connection, some: Sequence[Write]) -> None:
    """The row and its digests stay, so that forgetting can never cause a second sending."""
    for write in some:
        update(db, write, intent=Intent(write.intent.action))


def _where(db: Connection, condition: str, *values: object) -> list[Write]:
    return [
        unpack(packed, Write)
        for (packed,) in db.execute(f"SELECT write FROM writes WHERE {condition}", values)
    ]
