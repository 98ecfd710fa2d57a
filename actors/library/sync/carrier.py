"""Takes one platform's syncs through the ledger, one at a time."""

from collections.abc import Callable
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

import trio
from attrs import evolve

from actors.contracts.news import Progress, SavedChanged
from actors.contracts.source import NoBrowser
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined
from actors.library.ledger import Ledger
from actors.library.sync import standing
from actors.sources.link import Link
from actors.sources.native_save import saves_in_browser
from storage import items, syncs, writes
from storage.syncs import Status, Sync
from storage.wording import Cause, Refusal, Text
from storage.writes import Hindrance, Intent, State
from supervision.latest import Tally, wait_for_change
from supervision.mailbox import ActorGone

T = TypeVar("T")

TRY_AGAIN_S = 10.0
# After a restart, the extension needs a moment to find us again.
RECONNECTS_WITHIN_S = 90

_STOPS_THE_PLATFORM = (Hindrance.LOGIN_REQUIRED, Hindrance.EXTENSION_REQUIRED, Hindrance.RATE_LIMITED)
_SYNCING = Text("正在同步到{site}（还剩 {count} 条）…", "Syncing to {site} ({count} to go)…")
_NOT_CONNECTED = Text(
    "请先在浏览器里登录{site}，再到“设置 → 兴趣与来源”里连接这个账号。",
    "Log in to {site} in your browser, then connect that account under Settings, Interests and sources.",
)


class Carrier:
    def __init__(self, around: Surroundings, ledger: Ledger, link: Link) -> None:
        self._around, self._ledger, self._link = around, ledger, link
        self._name, self._is_in_browser = link.source.name, saves_in_browser(link.source)
        self._prompts = Tally()
        # With no daemon, only these are carried: the command would not wait for any other.
        self.asked_for: set[int] = set()

    def prompt(self) -> None:
        self._prompts.advance()

    async def run(self, *, is_resuming: bool) -> None:
        seen = self._prompts.value
        if is_resuming and self._is_in_browser:
            for _ in range(RECONNECTS_WITHIN_S):
                await trio.sleep(0 if self._link.has_browser else 1)
        while True:
            try:
                await self._carry_all()
            except (Refusal, ActorGone):
                await trio.sleep(TRY_AGAIN_S)
            else:
                await wait_for_change(self._prompts, since=(seen,))
                seen = self._prompts.value

    async def _carry_all(self) -> None:
        done = 0
        with self._around.work.track() as report:
            while waiting := await self._around.database.read(self._waiting):
                message = _SYNCING.fill(site=self._link.source.label, count=len(waiting))
                report(Progress("sync", message, done / (done + len(waiting))))
                await self._carry(waiting[0])
                done += 1

    def _waiting(self, db: Connection) -> list[int]:
        waiting = syncs.open_ids(db, self._name)
        return [number for number in waiting if self._around.scheduled or number in self.asked_for]

    async def _carry(self, number: int) -> None:
        if (taken := await self._change(partial(self._take, number))) is None:
            return
        sync, intent = taken
        refusal = None
        if intent:
            try:
                await self._ledger.send(sync.write_id, self._name, intent)
            except Refusal as refused:
                if refused.cause is Cause.UNAVAILABLE:
                    raise
                refusal = self._plainer(refused)
        if not await self._change(partial(self._end, sync, refusal)):
            await trio.sleep(TRY_AGAIN_S)

    def _take(self, number: int, db: Connection) -> tuple[Sync, Intent | None] | None:
        """With no intent, its entry was removed after an earlier start, and nothing more may be sent."""
        for sync in standing.current(db, syncs.numbered(db, [number])):
            if sync.is_open and (item := items.get(db, sync.item_key)):
                taken = evolve(sync, status=Status.SYNCING, tried_s=self._around.world.now())
                content_id, url = item.identity.content_id, item.identity.url
                intent = Intent(sync.action, content_id, item_key=item.key, title=item.title, url=url)
                return syncs.update(db, taken), None if sync.position is None else intent
        return None

    def _end(self, sync: Sync, refusal: Refusal | None, db: Connection) -> bool:
        """Only the ledger's own record says that a write is over. False while it is not."""
        if not syncs.numbered(db, [sync.id]):
            # It was forgotten meanwhile, perhaps just before the ledger was told its title.
            writes.forget_items(db, [sync.item_key])
            return True
        write = writes.get(db, sync.write_id)
        if write and not (refusal and write.state is State.NOT_SENT):
            ended = standing.after(sync, write, self._around.world.now())
        elif refusal:
            ended = standing.stopped(sync, refusal.code or Hindrance.FAILED, refusal.text)
        else:
            ended = standing.removed(sync)
        self._end_the_like(db, syncs.update(db, ended))
        return not ended.is_open

    def _end_the_like(self, db: Connection, ended: Sync) -> None:
        """Those that are waiting would only meet the same, at the cost of a request or a tab each."""
        lacks_folder = self._is_in_browser and ended.status is Status.UNSUPPORTED
        stops_all = ended.error_code in _STOPS_THE_PLATFORM
        if stops_all or lacks_folder or ended.error_code == Hindrance.PERMISSION_REQUIRED:
            for other in syncs.numbered(db, self._waiting(db)):
                if other.status is Status.PENDING and (stops_all or other.action == ended.action):
                    syncs.update(db, standing.stopped(other, ended.error_code, ended.why))

    def _plainer(self, refusal: Refusal) -> Refusal:
        """Being told to log in would puzzle someone whose browser is logged in."""
        if not (self._is_in_browser and refusal.code == Hindrance.LOGIN_REQUIRED):
            return refusal
        if not self._link.has_browser:
            return Declined(NoBrowser().text, Hindrance.EXTENSION_REQUIRED)
        return Declined(_NOT_CONNECTED.fill(site=self._link.source.label), Hindrance.LOGIN_REQUIRED)

    async def _change(self, change: Callable[[Connection], T]) -> T:
        result = await self._around.database.write(change, urgent=True)
        self._around.news.publish(SavedChanged())
        return result
