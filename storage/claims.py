"""What is believed about the user. A claim cites events, is never changed, and is superseded in a logged change."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from enum import StrEnum
from sqlite3 import Connection
from typing import Any

from attrs import evolve, field, frozen

from storage.bulk import AMONG, insert_rows
from storage.packing import pack, unpack
from storage.wording import Cause, Refusal, Text


class Kind(StrEnum):
    # Preferences: an interest that has recurred, and where a name belongs.
    LASTING = "lasting"
    FILING = "filing"
    NOTE = "note"
    INSIGHT = "insight"
    # One part of the portrait.
    FACET = "facet"
    PROBE = "probe"
    AVOIDANCE = "avoidance"
    EDIT = "edit"
    # Behaviour that does not fit the rest.
    CONFUSION = "confusion"
    # What the user asked to have remembered.
    MEMORY = "memory"


class State(StrEnum):
    ACTIVE = "active"
    # Held back until there is more evidence, or the user confirms it.
    PROPOSED = "proposed"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    DEFERRED = "deferred"
    RETIRED = "retired"


class Author(StrEnum):
    USER = "user"
    RULES = "rules"
    MODEL = "model"


@frozen
class Claim:
    kind: Kind
    # One claim of a kind stands for each subject.
    subject: str
    text: Text
    # Journal positions.
    cited: tuple[int, ...]
    author: Author = Author.RULES
    confidence: float = 1.0
    state: State = State.ACTIVE
    details: Mapping[str, Any] = field(factory=dict)
    id: int = 0
    from_s: float = 0.0
    until_s: float | None = None

    @property
    def slot(self) -> str:
        return f"{self.kind}:{self.subject}"


@frozen
class Revision:
    """A change that is proposed. Each claim that it opens also closes the one that stood for its subject."""

    author: Author
    summary: Text
    why: Text
    opens: tuple[Claim, ...] = ()
    closes: tuple[int, ...] = ()
    # Housekeeping is kept out of the log that the user reads.
    listed: bool = True


@frozen
class Change:
    id: int
    at_s: float
    author: Author
    summary: Text
    why: Text
    cited: tuple[int, ...]
    undone: bool
    seen: bool


_SELECT = "SELECT id, claim, from_s, until_s FROM claims"


def standing(db: Connection, kind: Kind | None = None) -> list[Claim]:
    rows = db.execute(f"{_SELECT} WHERE until_s IS NULL AND kind = coalesce(?, kind) ORDER BY id", (kind,))
    return [_from_row(row) for row in rows]


def every(db: Connection) -> list[Claim]:
    return [_from_row(row) for row in db.execute(_SELECT)]


def after(db: Connection, number: int, limit: int) -> list[Claim]:
    """The next few that were opened, whether or not they stand."""
    return [
        _from_row(row) for row in db.execute(f"{_SELECT} WHERE id > ? ORDER BY id LIMIT ?", (number, limit))
    ]


def opening_summary(db: Connection, number: int) -> Text | None:
    """What the log says of the change that opened a claim."""
    query = "SELECT summary FROM changes JOIN claims ON changes.id = opened_by WHERE claims.id = ?"
    row = db.execute(query, (number,)).fetchone()
    return unpack(row[0], Text) if row else None


def latest(db: Connection, kind: Kind, limit: int) -> list[Claim]:
    """Newest first, with those that no longer stand but were not undone."""
    rows = db.execute(
        f"{_SELECT} WHERE kind = ? AND opened_by NOT IN (SELECT id FROM changes WHERE undone) ORDER BY id DESC LIMIT ?",
        (kind, limit),
    )
    return [_from_row(row) for row in rows]


def get_standing(db: Connection, number: int) -> Claim:
    if (row := db.execute(f"{_SELECT} WHERE id = ? AND until_s IS NULL", (number,)).fetchone()) is None:
        gone = Text(
            "这条判断已经变了或不在了，请刷新。", "That claim has changed or gone. Reload to see what stands."
        )
        raise Refusal(gone, Cause.MISSING)
    return _from_row(row)


def revise(db: Connection, revision: Revision, now_s: float) -> int | None:
    """Returns the change's number. There is none if a claim lacks its evidence, or the user undid this very change."""
    by_slot = {claim.slot: claim for claim in standing(db)}
    by_id = {claim.id: claim for claim in by_slot.values()}
    if not all(number in by_id for number in revision.closes):
        return None
    if not all(_is_supported(db, claim) for claim in revision.opens):
        return None
    closed = [by_id[number] for number in revision.closes]
    signature = _signature(revision.opens, closed)
    vetoed = db.execute("SELECT 1 FROM changes WHERE signature = ? AND undone", (signature,)).fetchone()
    if (vetoed and revision.author is not Author.USER) or not (revision.opens or closed):
        return None
    [(change,)] = db.execute(
        "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, FALSE, ?, ?) RETURNING id",
        (
            now_s,
            revision.author,
            pack(revision.summary),
            pack(revision.why),
            signature,
            revision.author is Author.USER,
            revision.listed,
        ),
    )
    closed += [by_slot[claim.slot] for claim in revision.opens if claim.slot in by_slot]
    db.executemany(
        "UPDATE claims SET until_s = ?, closed_by = ? WHERE id = ?",
        [(now_s, change, claim.id) for claim in closed],
    )
    for claim in {claim.slot: claim for claim in revision.opens}.values():
        _open(db, claim, change, now_s)
    return int(change)


def undo(db: Connection, change: int, now_s: float) -> None:
    """Ends what the change opened and restores what it closed, unless a later change has built on it."""
    if not stands(db, change):
        raise Refusal(
            Text("没有这条改动，或者已经撤销了。", "There is no such change, or it is undone already."),
            Cause.MISSING,
        )
    made = db.execute(f"{_SELECT} WHERE opened_by = ?", (change,)).fetchall()
    opened = [heir for row in made if (heir := _heir(db, _from_row(row)))]
    closed = [_from_row(row) for row in db.execute(f"{_SELECT} WHERE closed_by = ?", (change,))]
    taken = {claim.slot for claim in standing(db)} - {claim.slot for claim in opened}
    if any(claim.until_s is not None for claim in opened) or any(claim.slot in taken for claim in closed):
        later = Text(
            "这之后又有新的改动，请先撤销较新的那条。",
            "A later change has replaced this one. Undo that first.",
        )
        raise Refusal(later, Cause.CONFLICT)
    db.executemany("UPDATE claims SET until_s = ? WHERE id = ?", [(now_s, claim.id) for claim in opened])
    db.execute("UPDATE claims SET until_s = NULL, closed_by = NULL WHERE closed_by = ?", (change,))
    db.execute("UPDATE changes SET undone = TRUE, seen = TRUE WHERE id = ?", (change,))


def stands(db: Connection, change: int) -> bool:
    return db.execute("SELECT 1 FROM changes WHERE id = ? AND NOT undone", (change,)).fetchone() is not None


def changes(db: Connection, before: int, limit: int, *, unseen_only: bool = False) -> list[Change]:
    """Newest first."""
    rows = db.execute(
        "SELECT id, at_s, author, summary, why, undone, seen, (SELECT json_group_array(DISTINCT position) FROM claims "
        "JOIN citations ON claim_id = claims.id WHERE opened_by = changes.id OR closed_by = changes.id) "
        "FROM changes WHERE id < ? AND listed AND NOT (seen AND ?) ORDER BY id DESC LIMIT ?",
        (before, unseen_only, limit),
    )
    return [
        Change(
            n,
            at_s,
            Author(by),
            unpack(what, Text),
            unpack(why, Text),
            tuple(json.loads(cited)),
            bool(undone),
            bool(seen),
        )
        for n, at_s, by, what, why, undone, seen, cited in rows
    ]


def mark_seen(db: Connection, change: int) -> bool:
    return bool(db.execute("UPDATE changes SET seen = TRUE WHERE id = ?", (change,)).rowcount)


def _heir(db: Connection, claim: Claim) -> Claim | None:
    """What housekeeping has made of it. The user cannot see those changes, so they do not stand in an undo's way."""
    quiet = "SELECT changes.id FROM claims JOIN changes ON changes.id = closed_by WHERE claims.id = ? AND NOT listed"
    while closing := db.execute(quiet, (claim.id,)).fetchone():
        query = f"{_SELECT} WHERE opened_by = ? AND kind = ? AND subject = ?"
        if (row := db.execute(query, (*closing, claim.kind, claim.subject)).fetchone()) is None:
            return None
        claim = _from_row(row)
    return claim


def _is_supported(db: Connection, claim: Claim) -> bool:
    query = f"SELECT count(*) FROM events WHERE position {AMONG}"
    return 0 < len(set(claim.cited)) == db.execute(query, (json.dumps(claim.cited),)).fetchone()[0]


def _signature(opened: Sequence[Claim], closed: Sequence[Claim]) -> str:
    """The same for two changes that open and close the same subjects in the same words."""
    parts = [sorted((c.slot, c.state, c.text.en) for c in opened), sorted(claim.slot for claim in closed)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def _open(db: Connection, claim: Claim, change: int, now_s: float) -> None:
    packed = pack(evolve(claim, id=0, from_s=0.0, until_s=None))
    [(number,)] = db.execute(
        "INSERT INTO claims VALUES (NULL, ?, ?, ?, ?, NULL, ?, NULL) RETURNING id",
        (claim.kind, claim.subject, packed, now_s, change),
    )
    insert_rows(db, "INSERT INTO citations", [(number, position) for position in set(claim.cited)])


def _from_row(row: Sequence[Any]) -> Claim:
    number, packed, from_s, until_s = row
    return evolve(unpack(packed, Claim), id=number, from_s=from_s, until_s=until_s)
