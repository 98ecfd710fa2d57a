"""The actor of one enabled skill. It starts the skill's process when that is needed, and parks a skill that fails."""

import logging
import math
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar, assert_never

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged
from actors.contracts.source import Trouble
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.skills.process import Declined, Misbehaved, Place, Process, Relay
from storage import notes
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Started

log = logging.getLogger(__name__)

T = TypeVar("T")

PREFIX = "skill:"
# Each failure in a row doubles it.
FIRST_PARK_S = 60.0
LONGEST_PARK_S = HOUR_S
IDLE_S = 5 * 60.0
# For a call and those queued before it. It is less than a link waits for a job.
LONGEST_WAIT_S = 270.0

# Without the reason: a source stores and logs its troubles, and the skill's words may quote the user's.
_PARKED = Text(
    "技能 {name} 出了问题，暂停中。原因见设置的“技能”页，或运行 openbiliclaw skills list。",
    "The skill {name} failed, and is paused. Skills in the settings, or `openbiliclaw skills list`, says why.",
)
_BUSY = Text("技能 {name} 正忙或正在重启。", "The skill {name} is busy or restarting.")


@frozen
class Call:
    hook: str
    given: object
    patience_s: float
    relay: Relay | None = None
    # Whether the caller has someone to tell of a `Problem`. If not, that parks the skill, which shows it.
    tells_problems: bool = False


@frozen
class Parking:
    """Its last failure, until a call of the same kind has worked."""

    why: Text | None = None
    details: str = ""
    hook: str = ""
    at_s: float = 0.0
    length_s: float = 0.0

    def left_s(self, now_s: float) -> float:
        """Nothing, after the clock was set back."""
        return max(self.at_s + self.length_s - now_s, 0) if now_s >= self.at_s else 0


@frozen
class _Ask:
    call: Call
    shape: type
    reply: Reply[Any]


class Runner:
    def __init__(self, around: Surroundings, name: str, place: Place) -> None:
        self.mailbox = Mailbox[_Ask](32)
        self.name = name
        self.parking = Parking()
        self._around, self._process = around, Process(around, place)

    async def load(self) -> None:
        self.parking = await self._around.database.read(
            lambda db: notes.load(db, PREFIX + self.name, Parking)
        )

    @property
    def parked_for_s(self) -> float:
        return self.parking.left_s(self._around.world.now())

    async def ask(self, call: Call, shape: type[T]) -> T:
        """Raises only refusals."""
        try:
            result: T = await self.mailbox.ask(partial(_Ask, call, shape), LONGEST_WAIT_S)
        except (ActorGone, trio.TooSlowError) as error:
            raise Trouble(_BUSY.fill(name=self.name)) from error
        return result

    async def revive(self) -> None:
        await self._note(Parking())

    async def run(self, started: Started) -> None:
        await self.load()
        started()
        try:
            while True:
                message = None
                with trio.move_on_after(IDLE_S if self._process.is_running else math.inf):
                    message = await anext(self.mailbox)
                match message:
                    case _Ask(call, shape, reply):
                        await answer(reply, self._perform(call, shape))
                    case None:
                        await self._process.close()
                    case _:
                        assert_never(message)
        finally:
            await self._process.close()

    async def _perform(self, call: Call, shape: type[T]) -> T:
        if self.parked_for_s:
            raise self._why_parked
        try:
            if not self._process.is_running:
                await self._process.start()
            result = await self._process.call(call.hook, call.given, shape, call.patience_s, call.relay)
        except Misbehaved as failure:
            if isinstance(failure, Declined) and call.tells_problems:
                if call.relay:
                    # A source works unattended, so its problem is kept to be shown, though nothing is parked.
                    await self._note(Parking(failure.why, hook=call.hook, length_s=self.parking.length_s))
                raise Refusal(failure.why, Cause.UPSTREAM) from failure
            await self._park(call.hook, failure)
            raise self._why_parked from failure
        if self.parking.why and call.hook == self.parking.hook:
            await self._note(Parking())
        return result

    @property
    def _why_parked(self) -> Trouble:
        return Trouble(_PARKED.fill(name=self.name))

    async def _park(self, hook: str, failure: Misbehaved) -> None:
        await self._process.close()
        length_s = min(max(2 * self.parking.length_s, FIRST_PARK_S), LONGEST_PARK_S)
        # Not why: that may quote the user's words or the skill's own key.
        log.warning("the skill %s failed in its %s, and rests for %d s", self.name, hook, length_s)
        await self._note(Parking(failure.why, failure.details, hook, self._around.world.now(), length_s))

    async def _note(self, parking: Parking) -> None:
        self.parking = parking
        self._around.news.publish(LibraryChanged("skills"))
        await self._around.database.write(lambda db: notes.save(db, PREFIX + self.name, parking))


def forget_why(db: Connection, name: str) -> None:
    """What a skill said as it failed may quote whatever it was given."""
    parking = notes.load(db, PREFIX + name, Parking)
    if parking.why:
        notes.save(db, PREFIX + name, evolve(parking, why=Text("它出错了。", "It failed."), details=""))
