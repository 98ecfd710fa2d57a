"""The one way to change anything outside this computer. A write is committed first, and sent once at most."""

import math
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined, Needs, Outlet
from actors.library import admission
from storage import writes
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.wording import Cause, Refusal, Text
from storage.writes import Hindrance, Intent, State, Write
from supervision.lane import Lane
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

MOST_WAITING = 32
STORE_AGAIN_S = 30.0
RECOVER_AGAIN_S = 5.0
# The platform's clock and ours may disagree by this much.
CLOCK_SLACK_S = 600.0

_BUSY = Text("排队等待发送的太多了，请稍后再试。", "Too many writes are waiting. Try again in a moment.")
_NO_OUTLET = Text("不能通过“{name}”发送任何内容。", "Nothing can be sent through “{name}”.")
_NO_WRITE = Text("没有这条代发记录。", "There is no such write.")
_SETTLED = Text("这条记录的结果已经确定了。", "That write's outcome is known already.")
_BLANK = Text(
    "这条记录的内容已被忘掉，无法再到平台上核对。",
    "What that write said has been forgotten, so it cannot be looked for.",
)
_OTHER_ACCOUNT = Text(
    "请先登录发送它的账号（{name}）。", "Log in to the account that sent it ({name}) first."
)
_FIRST_FAILED = Text("{needs}{why}", "{needs} {why}")


@frozen
class _Errand:
    outlet: str
    work: Callable[[], Awaitable[Write]]
    reply: Reply[Write]


class Ledger:
    """Each outlet's writes take turns. One that has begun is seen through, even if its asker has gone."""

    def __init__(self, around: Surroundings) -> None:
        self.mailbox = Mailbox[_Errand](MOST_WAITING)
        self.outlets: dict[str, Outlet] = {}
        self._around, self._database = around, around.database

    def add(self, outlet: Outlet) -> None:
        self.outlets[outlet.name] = outlet

    async def send(self, write_id: str, outlet: str, intent: Intent) -> Write:
        """The write as it ended, or as it ended before under this id. A `Refusal` means that it never began.

        After `ActorGone`, asking again with the same id is safe, and tells what became of it.
        """
        return await self._ask(outlet, lambda: self._send(write_id, self.outlet(outlet), intent))

    async def check(self, write_id: str) -> Write:
        """Looks for an unknown write on the platform. Not finding it proves nothing, so it then stays unknown."""
        write = await self._database.read(partial(_unknown, write_id=write_id))
        return await self._ask(write.outlet, partial(self._check, write_id))

    async def declare_undelivered(self, write_id: str) -> Write:
        """The same thing may then be sent again, under a new id."""
        return await self._change(
            lambda db: writes.update(db, _unknown(db, write_id), state=State.UNDELIVERED)
        )

    async def permit(self, outlet: str, *actions: str, is_allowed: bool) -> None:
        """For the account that is connected now, and no other. If one action is refused, none changes."""
        named = self.outlet(outlet)
        await self._change(lambda db: admission.permit(db, named, actions, is_allowed=is_allowed))

    async def allowed(self, outlet: str) -> set[str]:
        account = self.outlet(outlet).account
        return await self._database.read(lambda db: writes.allowed(db, outlet, account)) if account else set()

    def outlet(self, name: str) -> Outlet:
        if name not in self.outlets:
            raise Declined(_NO_OUTLET.fill(name=name), Hindrance.UNSUPPORTED)
        return self.outlets[name]

    async def forget(self, _: Selection, said: Words) -> None:
        await self._change(partial(writes.forget_words, said=said))

    async def run(self, started: Started) -> None:
        while refusal := await self._recover():
            # Nothing may leave before that is stored, but a full disk must not keep the other actors from starting.
            started()
            for errand in self.mailbox.take_queued(MOST_WAITING):
                errand.reply.fail(refusal)
            await trio.sleep(RECOVER_AGAIN_S)
        lanes = defaultdict[str, Lane](Lane)
        started()
        async with trio.open_nursery() as nursery:
            async for errand in self.mailbox:
                if len(nursery.child_tasks) < MOST_WAITING:
                    nursery.start_soon(self._in_turn, lanes[errand.outlet], errand)
                else:
                    errand.reply.fail(Refusal(_BUSY, Cause.UNAVAILABLE))

    async def _recover(self) -> Refusal | None:
        """Settles the writes that the last run left in the air, or says why it cannot."""
        try:
            if await self._database.read(writes.unfinished):
                await self._change(admission.recover)
        except Refusal as refusal:
            return refusal
        return None

    async def _ask(self, outlet: str, work: Callable[[], Awaitable[Write]]) -> Write:
        # Every outlet bounds its own time.
        return await self.mailbox.ask(partial(_Errand, self.outlet(outlet).name, work), math.inf)

    async def _in_turn(self, lane: Lane, errand: _Errand) -> None:
        async with lane.turn(urgent=False):
            if not errand.reply.awaited:
                return
            try:
                await answer(errand.reply, errand.work())
            except _Unstored as unstored:
                errand.reply(admission.as_unknown(unstored.write, unstored.why))
                await self._keep_trying(unstored.store)

    async def _send(self, write_id: str, outlet: Outlet, intent: Intent) -> Write:
        now_s = self._around.world.now()
        write = await self._change(lambda db: admission.admit(db, write_id, outlet, intent, now_s))
        if write.state is not State.PREPARED:
            return write
        outcome = await self._attempt(write, outlet)
        if isinstance(outcome, Needs):
            outcome = await self._supply(write, outlet, outcome) or await self._attempt(write, outlet)
        store = partial(admission.conclude, write=write, outcome=outcome)
        try:
            return await self._change(store)
        except Refusal as refusal:
            raise _Unstored(write, refusal.text, store) from refusal

    async def _attempt(self, write: Write, outlet: Outlet) -> str | Refusal:
        leaving = partial(self._change, lambda db: admission.let_leave(db, write, outlet))
        try:
            return await outlet.send(write.account, write.intent, leaving)
        except Refusal as refusal:
            return refusal
        except (ActorGone, trio.TooSlowError):
            return admission.interrupted()

    async def _supply(self, write: Write, outlet: Outlet, needs: Needs) -> Declined | None:
        """None once what had to come first has been sent."""
        try:
            first = await self._send(f"{write.id}/first/{write.attempt}", outlet, needs.first)
        except Refusal as refusal:
            return Declined(_FIRST_FAILED.fill(needs=needs.text, why=refusal.text))
        except _Unstored as unstored:
            first = await self._keep_trying(unstored.store)
        if first.state is State.SENT:
            return None
        why = _FIRST_FAILED.fill(needs=needs.text, why=first.why or "")
        return Declined(why, first.hindrance or Hindrance.FAILED)

    async def _check(self, write_id: str) -> Write:
        write = await self._database.read(partial(_unknown, write_id=write_id))
        outlet, now_s = self.outlet(write.outlet), self._around.world.now()
        if write.is_blank:
            raise Refusal(_BLANK, Cause.CONFLICT)
        if admission.connected(outlet, write.intent.action).id != write.account.id:
            raise Declined(_OTHER_ACCOUNT.fill(name=write.account.name), Hindrance.LOGIN_REQUIRED)
        try:
            found = await outlet.look_for(write.account, write.intent, write.made_s - CLOCK_SLACK_S)
        except (ActorGone, trio.TooSlowError):
            raise admission.interrupted() from None

        def note(db: Connection) -> Write:
            # The same words may have been sent before, and have a receipt of their own.
            taken = writes.receipts_of_twins(db, write) if write.intent.text else set()
            checked = writes.update(db, _unknown(db, write_id), checked_s=now_s)
            if receipt := next((one for one in found if one not in taken), ""):
                return writes.update(db, checked, state=State.SENT, receipt=receipt, hindrance=None, why=None)
            return checked

        return await self._change(note)

    async def _keep_trying(self, store: Callable[[Connection], Write]) -> Write:
        """The outlet's lane stays held, so nothing else leaves while an outcome is unrecorded."""
        while True:
            await trio.sleep(STORE_AGAIN_S)
            with suppress(Refusal):
                return await self._change(store)

    async def _change(self, change: Callable[[Connection], T]) -> T:
        result = await self._database.write(change, urgent=True)
        self._around.news.publish(LibraryChanged("writes"))
        return result


class _Unstored(Exception):
    """The disk refused a write's outcome."""

    def __init__(self, write: Write, why: Text, store: Callable[[Connection], Write]) -> None:
        self.write, self.why, self.store = write, why, store


def _unknown(db: Connection, write_id: str) -> Write:
    if (write := writes.get(db, write_id)) is None:
        raise Refusal(_NO_WRITE, Cause.MISSING)
    if write.state is not State.UNKNOWN:
        raise Refusal(_SETTLED, Cause.CONFLICT)
    return write
