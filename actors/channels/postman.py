"""Takes a channel's letters out through the ledger, one at a time. None is ever sent twice."""

import math
from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve

from actors.channels.admission import Standing
from actors.channels.line import Line
from actors.channels.line import State as Reached
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined
from actors.library.admission import UNKNOWN_TWIN
from actors.library.ledger import Ledger
from actors.pool.delivery.timing import is_quiet
from storage import outbox
from storage.outbox import Letter, Purpose, Stage
from storage.wording import Refusal, Text
from storage.writes import Hindrance, Intent, State, Write
from supervision.latest import values_of, wait_for_change
from supervision.mailbox import ActorGone
from supervision.supervisor import Started

# WeChat is reported to block an account that sends three messages in a second.
SPACING_S = 1.0
RETRY_S = 30.0
LOOK_EVERY_S = 300.0
MOST_REFUSALS = 3
# Someone who wrote this lately is awake, whatever the hour.
AWAKE_FOR_S = 600.0


class Postman:
    def __init__(self, around: Surroundings, line: Line, ledger: Ledger) -> None:
        # Why the last letter could not be sent, until one is.
        self.problem: Text | None = None
        self._around, self._line, self._ledger = around, line, ledger

    async def run(self, started: Started) -> None:
        started()
        line = self._line
        watched = (line.moves, line.standing, line.reach, self._around.settings)
        while True:
            seen, wait_s = values_of(*watched), math.inf
            try:
                if line.reach.value.state is Reached.CONNECTED:
                    wait_s = await self._send_next()
            except Refusal as refusal:
                self.problem, wait_s = refusal.text, RETRY_S
            except ActorGone:
                wait_s = RETRY_S
            with trio.move_on_after(wait_s):
                await wait_for_change(*watched, since=seen)

    async def _send_next(self) -> float:
        """Returns how long nothing more will be due, unless something changes."""
        database, channel, standing = self._around.database, self._line.name, self._line.standing.value
        waiting = await database.read(partial(outbox.undelivered, channel=channel))
        posted = (one for one in waiting if one.stage is Stage.POSTED)
        due = (one for one in waiting if self._is_due(one, standing))
        if (letter := next(posted, None) or next(due, None)) is None:
            return LOOK_EVERY_S if any(one.waits_past < standing.heard for one in waiting) else math.inf
        if not await database.write(
            partial(outbox.save, letter=evolve(letter, stage=Stage.POSTED)), urgent=True
        ):
            return 0.0
        parts = [one for one in waiting if one.key == letter.key]
        # Asking again under this id tells what became of it. Only a refusal earns a new one.
        write_id = f"{channel}:{letter.id}:{letter.refusals}"
        try:
            write = await self._ledger.send(
                write_id, channel, Intent(letter.purpose, str(letter.id), letter.text)
            )
        except Refusal as refusal:
            if not (isinstance(refusal, Declined) or refusal.code in ("id_reused", UNKNOWN_TWIN)):
                raise
            # It is no longer allowed, or may have gone already. Waiting would only hold up those behind it.
            await database.write(partial(outbox.drop, letters=parts), urgent=True)
            return 0.0
        await database.write(partial(_conclude, write, letter, parts, standing), urgent=True)
        self.problem = None if write.state is State.SENT else write.why
        await trio.sleep(SPACING_S)
        return RETRY_S if write.state is State.NOT_SENT else 0.0

    def _is_due(self, letter: Letter, standing: Standing) -> bool:
        now_s = self._around.world.now()
        was_held_for_them = letter.waits_past >= 0 and abs(now_s - standing.heard_s) < AWAKE_FOR_S
        may_disturb = letter.purpose is Purpose.REPLY or was_held_for_them
        return standing.heard > letter.waits_past and (
            may_disturb or not is_quiet(self._around.settings.value.delivery, now_s)
        )


def _conclude(
    write: Write, letter: Letter, parts: Sequence[Letter], before: Standing, db: Connection
) -> None:
    is_given_up = write.state is State.REFUSED and letter.refusals + 1 >= MOST_REFUSALS
    if is_given_up or (write.state is State.NOT_SENT and write.hindrance is Hindrance.PERMISSION_REQUIRED):
        outbox.drop(db, parts)
    elif write.state is State.NOT_SENT:
        outbox.save(db, evolve(letter, stage=Stage.WAITING))
    elif write.state is State.REFUSED:
        for part in parts:
            refusals = part.refusals + (part.id == letter.id)
            outbox.save(db, evolve(part, stage=Stage.WAITING, refusals=refusals, waits_past=before.heard))
    else:
        outbox.save(db, evolve(letter, stage=Stage.GONE, receipt=write.receipt))
