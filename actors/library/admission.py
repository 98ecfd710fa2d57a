"""Whether a write may begin, leave and end. Each function is one transaction's work."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from attrs import evolve

from actors.contracts.world import DAY_S
from actors.contracts.writing import Declined, NeedsSetUp, Outlet
from storage import writes
from storage.wording import Cause, Refusal, Text
from storage.writes import Account, Hindrance, Intent, State, Write

CAPACITY = 20_000
# An id is remembered at least this long, so that a late repeat of it sends nothing.
KEPT_FOR_S = 30 * DAY_S
UNKNOWN_TWIN = "unknown_twin"

_OTHER_CONTENT = Text("这个 request_id 已用于别的内容。", "This request_id was used for other content.")
_NO_SUCH_ACTION = Text(
    "{outlet}不支持这个操作。它支持：{known}。", "{outlet} cannot do that. It can do: {known}."
)
_NO_ACCOUNT = Text("还没有连接{outlet}账号，请先登录。", "No {outlet} account is connected. Log in first.")
_NOT_ALLOWED = Text(
    "你还没有允许在{outlet}（{account}）上“{action}”。请到“资料库 → 代发记录”里打开。",
    "“{action}” is not allowed on {outlet} ({account}). Allow it under Library, Receipts.",
)
_TWIN = Text(
    "同样的内容之前发过一次，还不知道有没有送达。请先到“资料库 → 代发记录”里核对，或确认它没有送达。",
    "The same thing was tried before, and may have arrived. Check it or declare it undelivered first, "
    "under Library, Receipts.",
)
_FULL = Text(
    f"代发记录已满（{CAPACITY} 条），这次没有发送。请先处理结果未知的记录。",
    f"The ledger is full ({CAPACITY} writes), so nothing was sent. Settle the unknown ones first.",
)
_GIVEN_UP = Text("这次发送已经放弃。", "This write has been given up.")
_INTERRUPTED = Text("发送被中断了。", "It was interrupted.")


def _check_offered(outlet: Outlet, action: str) -> None:
    if action not in outlet.actions:
        raise Declined(
            _NO_SUCH_ACTION.fill(outlet=outlet.label, known=", ".join(outlet.actions)), Hindrance.UNSUPPORTED
        )


def connected(outlet: Outlet, action: str) -> Account:
    _check_offered(outlet, action)
    if isinstance(outlet, NeedsSetUp) and (lack := outlet.lacks()):
        raise Declined(lack, Hindrance.UNSUPPORTED)
    if outlet.account is None:
        raise Declined(_NO_ACCOUNT.fill(outlet=outlet.label), Hindrance.LOGIN_REQUIRED)
    return outlet.account


def permit(db: Connection, outlet: Outlet, actions: Sequence[str], *, is_allowed: bool) -> None:
    """Taking one back needs no login: with nobody connected, it is taken from whoever had it."""
    for action in actions:
        if is_allowed or outlet.account:
            writes.permit(db, outlet.name, connected(outlet, action), action, is_allowed=is_allowed)
        else:
            _check_offered(outlet, action)
            writes.revoke_for_all(db, outlet.name, action)


def admit(db: Connection, write_id: str, outlet: Outlet, intent: Intent, now_s: float) -> Write:
    """A prepared write, or else the one that this id has already led to."""
    earlier = writes.get(db, write_id)
    if earlier and not writes.was_for(db, earlier, outlet.name, intent):
        raise Refusal(_OTHER_CONTENT, Cause.CONFLICT, "id_reused")
    if earlier and earlier.state is not State.NOT_SENT:
        return earlier
    account = connected(outlet, intent.action)
    if earlier and earlier.account.id != account.id:
        raise Refusal(_OTHER_CONTENT, Cause.CONFLICT, "id_reused")
    _check_permission(db, outlet, account, intent.action)
    if writes.open_twin(db, outlet.name, account, intent):
        raise Refusal(_TWIN, Cause.CONFLICT, UNKNOWN_TWIN)
    if (
        not earlier
        and writes.count(db) >= CAPACITY
        and not writes.drop_oldest_settled(db, now_s - KEPT_FOR_S)
    ):
        raise Refusal(_FULL, Cause.CONFLICT, "ledger_full")
    write = Write(
        write_id, outlet.name, account, intent, now_s, attempt=earlier.attempt + 1 if earlier else 1
    )
    writes.begin(db, write)
    return write


def let_leave(db: Connection, write: Write, outlet: Outlet) -> None:
    """Permission may have been taken back while it waited for its turn."""
    stored = writes.get(db, write.id)
    if not stored or (stored.attempt, stored.state) != (write.attempt, State.PREPARED):
        raise Refusal(_GIVEN_UP, Cause.CONFLICT)
    _check_permission(db, outlet, write.account, write.intent.action)
    writes.update(db, stored, state=State.SENDING)


def conclude(db: Connection, write: Write, outcome: str | Refusal) -> Write:
    """What a receipt or a failure means depends on whether the write had left."""
    stored = writes.get(db, write.id) or write
    has_left = stored.state is State.SENDING
    changes: dict[str, Any]
    if isinstance(outcome, str):
        changes = {"state": State.SENT, "receipt": outcome}
    elif isinstance(outcome, Declined):
        state = State.REFUSED if has_left else State.NOT_SENT
        changes = {"state": state, "hindrance": outcome.hindrance, "why": outcome.text}
    else:
        state = State.UNKNOWN if has_left else State.NOT_SENT
        changes = {"state": state, "hindrance": Hindrance.FAILED, "why": outcome.text}
    return writes.update(db, stored, **changes)


def recover(db: Connection) -> None:
    for write in writes.unfinished(db):
        conclude(db, write, interrupted())


def interrupted() -> Refusal:
    return Refusal(_INTERRUPTED, Cause.UNAVAILABLE)


def as_unknown(write: Write, why: Text) -> Write:
    """For the asker, while the true outcome cannot be stored."""
    return evolve(write, state=State.UNKNOWN, hindrance=Hindrance.FAILED, why=why)


def _check_permission(db: Connection, outlet: Outlet, account: Account, action: str) -> None:
    if action not in writes.allowed(db, outlet.name, account):
        text = _NOT_ALLOWED.fill(outlet=outlet.label, account=account.name, action=outlet.actions[action])
        raise Declined(text, Hindrance.PERMISSION_REQUIRED)
