"""What a sync's status is, given what the ledger knows of its write."""

from collections.abc import Sequence
from sqlite3 import Connection

from attrs import evolve

from storage import syncs, writes
from storage.saved import SavedList
from storage.syncs import UNKNOWN, Status, Sync
from storage.wording import Text
from storage.writes import Hindrance, State, Write

REMOVED = "removed"

_STATUSES = {
    Hindrance.LOGIN_REQUIRED: Status.LOGIN_REQUIRED,
    Hindrance.EXTENSION_REQUIRED: Status.EXTENSION_REQUIRED,
    Hindrance.RATE_LIMITED: Status.RATE_LIMITED,
    Hindrance.UNSUPPORTED: Status.UNSUPPORTED,
}
_SENTENCES = {
    Status.PENDING: Text("等待存入{place}。", "Waiting to be saved to {place}."),
    Status.SYNCING: Text("正在存入{place}…", "Being saved to {place}…"),
    Status.SYNCED: Text("已存入{place}。", "Saved to {place}."),
    Status.ALREADY_SYNCED: Text("{place}里已经有了。", "It was in {place} already."),
}
_NO_WATCH_LATER = Text("{told}（这个平台没有稍后再看）", "{told} That site has no watch-later list.")
_UNKNOWN = Text(
    "不知道有没有存上，不会自动重试。请到“资料库 → 代发记录”里核对。{why}",
    "It may or may not have been saved, and is not tried again. Check it under Library, Receipts. {why}",
)
_UNDELIVERED = Text(
    "你已确认它没有存上，可以再次同步。", "You declared that it was not saved. It can be synced again."
)
_NO_RECORD = Text(
    "这次同步的记录已经过期，可以再次同步。", "Its receipt is no longer kept. It can be synced again."
)
_REMOVED = Text("同步开始之前，它已被移除。", "It was removed before its sync began.")


def current(db: Connection, some: Sequence[Sync]) -> list[Sync]:
    """Worked out at each reading, so that a removal, a check or a declaration shows at once."""
    return [_current(db, sync) for sync in some]


def of_entries(db: Connection, positions: Sequence[int]) -> dict[int | None, Sync]:
    return {sync.position: sync for sync in current(db, syncs.of_entries(db, positions))}


def sentence(sync: Sync, wanted: SavedList) -> Text:
    if sync.status not in _SENTENCES:
        return sync.why
    told = _SENTENCES[sync.status].fill(place=sync.place)
    return told if sync.action == wanted else _NO_WATCH_LATER.fill(told=told)


def is_settled(sync: Sync) -> bool:
    """It is on the platform, or may be, so it is not sent again."""
    return sync.status in (Status.SYNCED, Status.ALREADY_SYNCED) or sync.error_code == UNKNOWN


def stopped(sync: Sync, code: str, why: Text) -> Sync:
    status = next((status for hindrance, status in _STATUSES.items() if hindrance == code), Status.FAILED)
    return evolve(sync, status=status, error_code=str(code), why=why)


def removed(sync: Sync) -> Sync:
    return stopped(sync, REMOVED, _REMOVED)


def after(sync: Sync, write: Write, now_s: float) -> Sync:
    why = write.why or Text("", "")
    match write.state:
        case State.PREPARED | State.SENDING:
            return sync
        case State.SENT:
            status = Status.ALREADY_SYNCED if write.receipt.startswith("already") else Status.SYNCED
            return evolve(sync, status=status, error_code="", why=Text("", ""), synced_s=now_s)
        case State.UNKNOWN:
            return stopped(sync, UNKNOWN, _UNKNOWN.fill(why=why))
        case State.UNDELIVERED:
            return stopped(sync, write.state, _UNDELIVERED)
        case State.NOT_SENT | State.REFUSED:
            return stopped(sync, write.hindrance or Hindrance.FAILED, why)


def _current(db: Connection, sync: Sync) -> Sync:
    if sync.status is Status.PENDING and sync.position is None:
        return removed(sync)
    if sync.error_code != UNKNOWN:
        return sync
    # The ledger drops only writes that have been settled.
    write = writes.get(db, sync.write_id)
    if write is None:
        return stopped(sync, Hindrance.FAILED, _NO_RECORD)
    return after(sync, write, write.checked_s or write.made_s)
