"""Keeps one channel connected, and stores what its owner sends. It is also the ledger's outlet for that channel."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

import trio
from attrs import frozen

from actors.channels import admission
from actors.channels.admission import CODE_DIGITS, Standing
from actors.channels.protocol import Arrival, Channel, NeedsUser, Recipient
from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.contracts.writing import Declined, Leaving
from actors.settings.keeper import SettingsKeeper
from storage.outbox import Purpose
from storage.wording import Language, Refusal, Text
from storage.writes import Account, Hindrance, Intent
from supervision.latest import Latest, Tally, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

FIRST_PAUSE_S = 2.0
LONGEST_PAUSE_S = 60.0
# A connection that lasted this long was a good one, so the pauses begin again.
LASTING_S = 30.0
# A code is fresh while it has this long left.
FRESH_FOR_S = 5 * 60.0

_ACTIONS = {
    Purpose.REPLY: Text("回复你的消息", "Answer your messages"),
    Purpose.PICKS: Text("推送每日精选", "Push daily picks"),
    Purpose.DELIGHTS: Text("推送惊喜", "Push delights"),
    Purpose.REPORTS: Text("推送日报和周报", "Push daily and weekly reports"),
}
_NOT_CONNECTED = Text("{app}现在没有连接。", "{app} is not connected just now.")
_CANNOT_LOOK = Text(
    "无法向{app}查询消息是否送达，请看一下聊天记录。",
    "{app} cannot be asked whether a message arrived. Look in the chat.",
)


class State(StrEnum):
    OFF = "off"
    CONNECTING = "connecting"
    CONNECTED = "connected"
    RETRYING = "retrying"
    NEEDS_USER = "needs_user"


@frozen
class Reach:
    state: State = State.OFF
    why: Text | None = None


@frozen
class _Change:
    change: Callable[[Connection], Standing]
    reply: Reply[Standing]


class Line:
    def __init__(self, around: Surroundings, keeper: SettingsKeeper, channel: Channel) -> None:
        self.mailbox = Mailbox[_Change](8)
        self.channel, self.name, self.label = channel, channel.name, channel.label
        self.actions: Mapping[str, Text] = {purpose.value: label for purpose, label in _ACTIONS.items()}
        self.standing = Latest(Standing())
        self.reach = Latest(Reach())
        # Rises whenever the inbox or the outbox may hold something new.
        self.moves = Tally()
        self._around, self._secrets = around, keeper.secrets

    @property
    def account(self) -> Account | None:
        """Permissions are the owner's, and do not pass to the next."""
        return self.standing.value.owner

    @property
    def language(self) -> Language:
        return self._around.settings.value.language_or(self.standing.value.language)

    async def offer_code(self, language: Language, *, keep_fresh: bool) -> None:
        code, now_s = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}", self._around.world.now()

        def offer(db: Connection) -> Standing:
            standing = admission.load(db, self.name)
            if keep_fresh and standing.code_at(now_s + FRESH_FOR_S):
                return standing
            return admission.offer_code(db, self.name, code, language, now_s)

        await self._ask(offer)

    async def unbind(self) -> None:
        await self._ask(partial(admission.unbind, channel=self.name))

    async def file(self, change: Callable[[Connection], T]) -> T:
        """A write to this channel's inbox or outbox, of which its other actors are told."""
        result = await self._around.database.write(change, urgent=True)
        self.moves.advance()
        return result

    async def resume(self, account: str) -> str:
        return (await self._change(lambda db: admission.resume(db, self.name, account))).cursor

    def connected(self) -> None:
        self._report(Reach(State.CONNECTED))

    async def receive(self, arrivals: Sequence[Arrival], cursor: str = "") -> None:
        if arrivals or cursor not in ("", self.standing.value.cursor):
            now_s = self._around.world.now()
            await self._change(lambda db: admission.admit(db, self.name, arrivals, cursor, now_s))

    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        standing = self.standing.value
        if self.reach.value.state is not State.CONNECTED or standing.owner != account:
            raise Declined(_NOT_CONNECTED.fill(app=self.label), Hindrance.LOGIN_REQUIRED)
        recipient = Recipient(account.id, standing.reply_token)
        return await self.channel.send(recipient, intent.text, self._around.world.new_id(), leaving)

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        raise Declined(_CANNOT_LOOK.fill(app=self.label), Hindrance.UNSUPPORTED)

    async def run(self, started: Started) -> None:
        self.standing.publish(await self._around.database.read(partial(admission.load, channel=self.name)))
        started()
        try:
            async with trio.open_nursery() as nursery:
                if self._around.scheduled:
                    nursery.start_soon(self._follow_settings)
                async for message in self.mailbox:
                    await answer(message.reply, self._change(message.change))
        finally:
            self._report(Reach())

    async def _ask(self, change: Callable[[Connection], Standing]) -> None:
        await self.mailbox.ask(partial(_Change, change))

    async def _change(self, change: Callable[[Connection], Standing]) -> Standing:
        before, after = self.standing.value, await self.file(change)
        self.standing.publish_if_changed(after)
        if (before.owner, before.code, before.guesses) != (after.owner, after.code, after.guesses):
            self._around.news.publish(LibraryChanged("channels"))
        return after

    def _report(self, reach: Reach) -> None:
        if reach != self.reach.value:
            self.reach.publish(reach)
            self._around.news.publish(LibraryChanged("channels"))

    async def _follow_settings(self) -> None:
        while True:
            await self._stay_with(self.channel.configuration)

    async def _stay_with(self, wanted: object) -> None:
        self._report(Reach(State.OFF if wanted is None else State.CONNECTING))
        async with trio.open_nursery() as nursery:
            if wanted is not None:
                nursery.start_soon(self._keep_connecting)
            await wait_until(
                lambda: self.channel.configuration != wanted, self._around.settings, self._secrets
            )
            nursery.cancel_scope.cancel()

    async def _keep_connecting(self) -> None:
        pause_s = FIRST_PAUSE_S
        while True:
            began_s = trio.current_time()
            try:
                await self.channel.listen(self)
            except NeedsUser as refusal:
                self._report(Reach(State.NEEDS_USER, refusal.text))
                await trio.sleep(HOUR_S)
            except Refusal as refusal:
                self._report(Reach(State.RETRYING, refusal.text))
                pause_s = FIRST_PAUSE_S if trio.current_time() - began_s >= LASTING_S else pause_s
                await trio.sleep(pause_s)
                pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
