"""Hands what the user has accepted to the ledger. It runs beside the settlement worker, which so never waits for it."""

import math
from collections.abc import Awaitable, Callable
from functools import partial

import trio

from actors.contracts.surroundings import Surroundings
from actors.dialogue import outgoing
from actors.library.ledger import Ledger
from actors.soul.edits import Pen
from storage import turns
from storage.turns import NO_WORDS, Deed, Outcome
from storage.wording import Refusal
from supervision.latest import Tally, wait_for_change
from supervision.mailbox import ActorGone

# After a longer interruption, the user is asked again.
ACCEPTANCE_LASTS_S = 600.0
RETRY_S = 5.0


class Dispatch:
    def __init__(
        self, around: Surroundings, ledger: Ledger, write: Callable[[Callable[[Pen], None]], Awaitable[None]]
    ) -> None:
        self._around, self._ledger, self._write = around, ledger, write
        self._accepted = Tally()
        # A command sends only what was accepted while it ran.
        self._since_s = -math.inf if around.scheduled else around.world.now()

    def look_again(self) -> None:
        self._accepted.advance()

    async def run(self) -> None:
        """From the table, so that no acceptance depends on a message that a crash could lose."""
        while True:
            looked_at, wait_s = self._accepted.value, math.inf
            try:
                for turn in await self._around.database.read(turns.sending):
                    for deed in (one for one in turn.deeds if one.outcome is Outcome.SENDING):
                        await self._see_through(turn.turn_id, deed)
            except (Refusal, ActorGone, trio.TooSlowError):
                wait_s = RETRY_S
            with trio.move_on_after(wait_s):
                await wait_for_change(self._accepted, since=(looked_at,))

    async def _see_through(self, turn_id: str, deed: Deed) -> None:
        assert deed.wish.intent
        why = outgoing.INTERRUPTED
        if deed.at_s >= max(self._since_s, self._around.world.now() - ACCEPTANCE_LASTS_S):
            try:
                await self._ledger.send(deed.write_id, deed.wish.outlet, deed.wish.intent)
                why = NO_WORDS
            except Refusal as refusal:
                why = refusal.text
        await self._write(partial(outgoing.conclude, turn_id=turn_id, write_id=deed.write_id, why=why))
