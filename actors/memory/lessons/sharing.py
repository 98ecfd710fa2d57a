"""Trades lessons and skills with OpenViking, if that is set up. Nothing else ever depends on its answering."""

import logging
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from sqlite3 import Connection
from typing import TypeVar

import trio
from attrs import field, frozen

from actors.contracts.news import LibraryChanged
from actors.contracts.surroundings import Surroundings
from actors.llm.scrub import scrub
from actors.memory.lessons import documents
from actors.memory.lessons.choosing import Hit
from actors.memory.lessons.courier import Backlog, Courier
from actors.memory.lessons.openviking import Address, OpenViking
from actors.memory.lessons.outages import Outages
from actors.memory.lessons.places import Places
from actors.settings.keeper import SettingsKeeper
from storage import lessons, notes, shared
from storage.records import clean_text
from storage.shared import Copy, State
from storage.wording import Refusal, Text
from supervision.latest import Tally, values_of, wait_for_change
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Started

log = logging.getLogger(__name__)

T = TypeVar("T")

# The most that a run waits for one look-up, and that a command or a check waits in all.
LOOK_UP_S = 2.0
PATIENCE_S = 5.0
# After a fault of the disk or of another actor.
RETRY_S = 300.0
ASKED_FOR = 12
LONGEST_QUERY = 400
MOST_SKILLS = 50
LONGEST_SKILL = 20_000
SHORTEST_SECRET = 8

_SKILLS = "sharing:skills"
_TOO_SLOW = Text("OpenViking 没有及时回答。", "OpenViking did not answer in time.")


@frozen
class _Skills:
    documents: Mapping[str, str] = field(factory=dict)


@frozen
class Standing:
    is_on: bool
    problems: list[Text]
    sent: int
    to_send: int
    to_delete: int


class Sharing:
    def __init__(self, around: Surroundings, settings: SettingsKeeper) -> None:
        self.mailbox = Mailbox[Reply[None]](4)
        self._around, self._settings = around, settings
        self._outages = Outages(self._announce)
        self._courier = Courier(around, Places(settings), self._outages)
        self._changes = Tally()

    async def find(self, words: str, environment: Mapping[str, str]) -> list[Hit]:
        """What others left. It is empty while the server is failing."""
        settings, address = self._around.settings.value.openviking, self._address
        if not (address and words.strip()) or self._outages.is_resting(address, "read"):
            return []
        query = clean_text(self._scrubbed(words), LONGEST_QUERY)
        server = OpenViking(self._around.world, address)
        found = await self._read(
            address, server.find(query, documents.folders(settings), ASKED_FOR), LOOK_UP_S
        )
        # Our own are known here, unless they have been forgotten and still wait to be deleted.
        ours = {documents.name_of(copy.uri) for copy in await self._around.database.read(shared.load)}
        return [
            Hit(lesson, one.score)
            for one in found or ()
            if one.score >= settings.min_score
            and documents.name_of(one.uri) not in ours
            and (lesson := documents.read(one, environment))
        ]

    async def standing(self) -> Standing:
        """Asks the server now, since the user may just have mended it."""
        if address := self._address:
            await self._read(address, OpenViking(self._around.world, address).who(), PATIENCE_S)
        if not (address and self._outages.is_resting(address, "read")):
            self._outages.try_again()
            await self.follow()
        backlog = await self._backlog()
        owed = [copy for copy in backlog.to_delete if copy.state is not State.DELETED]
        sent = sum(copy.state is State.SENT for copy in set(backlog.copies) - set(owed))
        return Standing(bool(address), self._outages.problems, sent, len(backlog.to_send), len(owed))

    async def set_skill(self, name: str, document: str | None) -> None:
        def changed(db: Connection) -> _Skills | None:
            before = notes.load(db, _SKILLS, _Skills).documents
            after = {other: kept for other, kept in before.items() if other != name}
            if document and len(document) <= LONGEST_SKILL and len(after) < MOST_SKILLS:
                after[name] = document
            return None if after == before else _Skills(after)

        def save(db: Connection) -> None:
            if skills := changed(db):
                notes.save(db, _SKILLS, skills)

        if await self._around.database.read(changed):
            await self._around.database.write(save)
            await self.follow()

    def nudge(self) -> None:
        self._changes.advance()

    async def follow(self) -> None:
        """What should be there has changed. With no daemon to see to it later, this waits a little."""
        self.nudge()
        if not self._around.scheduled:
            with suppress(ActorGone, trio.TooSlowError):
                await self.mailbox.ask(lambda reply: reply, PATIENCE_S)

    async def follow_forgetting(self) -> None:
        """The actor is stopped meanwhile, and a command would end before it had started again."""
        if not (self._around.scheduled or self._settings.is_degraded):
            with trio.move_on_after(PATIENCE_S):
                await self._courier.delete(await self._backlog())

    async def run(self, started: Started) -> None:
        started()
        if not self._around.scheduled:
            async for reply in self.mailbox:
                await self._settle()
                reply(None)
        watched = (self._changes, self._around.settings)
        while True:
            looked_at = values_of(*watched)
            # Never no time at all, in case the wall clock lags behind trio's.
            with trio.move_on_at(max(await self._settle(), trio.current_time() + 1)):
                await wait_for_change(*watched, since=looked_at)

    @property
    def _address(self) -> Address | None:
        settings = self._around.settings.value.openviking
        return Address(settings.base_url, settings.api_key) if settings.base_url else None

    async def _read(self, address: Address, asking: Awaitable[T], patience_s: float) -> T | None:
        problem = _TOO_SLOW
        try:
            with trio.move_on_after(patience_s):
                answer = await asking
                self._outages.succeeded(address, "read")
                return answer
        except Refusal as refusal:
            problem = refusal.text
        self._outages.failed(address, "read", problem)
        return None

    async def _settle(self) -> float:
        """One pass. Returns when the next is due."""
        try:
            before = backlog = await self._backlog()
            if backlog.to_delete or backlog.to_send:
                if backlog.address:
                    await self._courier.introduce(backlog.address)
                await self._courier.delete(await self._backlog())
                await self._courier.send(await self._backlog())
                backlog = await self._backlog()
            if len(backlog.to_send) != len(before.to_send) or _states(backlog) != _states(before):
                self._announce()
            return await self._courier.tidy(backlog)
        except (Refusal, ActorGone, trio.TooSlowError) as error:
            log.warning("Sharing will be tried again: %s", error)
            return trio.current_time() + RETRY_S

    async def _backlog(self) -> Backlog:
        settings, address = self._around.settings.value.openviking, self._address

        def look(db: Connection) -> tuple[dict[str, documents.Document], list[Copy]]:
            if address is None:
                return {}, shared.load(db)
            held, skills = lessons.load(db).values(), notes.load(db, _SKILLS, _Skills).documents
            wanted = {d.uri: d for d in documents.wanted(settings, held, skills, self._scrubbed)}
            return wanted, shared.load(db)

        return self._courier.backlog(address, *await self._around.database.read(look))

    def _scrubbed(self, text: str) -> str:
        """Our own keys and logins go too, whatever they look like."""
        secrets = [secret.value for secret in self._settings.secrets.value.values()]
        for secret in (*secrets, self._around.settings.value.openviking.api_key):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return scrub(text)

    def _announce(self) -> None:
        self._around.news.publish(LibraryChanged("lessons"))


def _states(backlog: Backlog) -> list[State]:
    return [copy.state for copy in backlog.copies]
