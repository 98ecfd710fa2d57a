"""Brings up something to talk about, unasked: seldom, while the user is there, and never in mid-conversation."""

from contextlib import suppress
from functools import partial

import trio

from actors.contracts.surroundings import Surroundings
from actors.dialogue import topics
from actors.dialogue.settlement import Settler
from actors.soul.profile import Profile
from storage import turns
from storage.wording import Refusal
from supervision.latest import Latest, values_of, wait_for_change
from supervision.mailbox import ActorGone
from supervision.supervisor import Started

LULL_S = 15 * 60.0
LOOK_EVERY_S = 60.0


class Host:
    def __init__(self, around: Surroundings, profile: Latest[Profile], settler: Settler) -> None:
        self._around, self._profile, self._settler = around, profile, settler

    async def run(self, started: Started) -> None:
        started()
        watched = (self._profile, self._around.presence.active_s)
        while True:
            await trio.sleep(LOOK_EVERY_S)
            looked_at = values_of(*watched)
            if self._around.scheduled and self._around.presence.stays_for_s(self._around.world.now()):
                with suppress(Refusal, ActorGone):
                    await self._raise_one()
            await wait_for_change(*watched, since=looked_at)

    async def _raise_one(self) -> None:
        read, now_s = self._around.database.read, self._around.world.now()
        agenda, last = await read(topics.load_agenda), await read(partial(turns.latest, limit=1))
        if agenda.anchor_at(now_s) or any(abs(now_s - turn.updated_s) < LULL_S for turn in last):
            return
        waiting = topics.pending(self._profile.value.claims, agenda, now_s)
        if topic := next((one for one in waiting if agenda.may_raise(topics.ref_of(one), now_s)), None):
            await self._settler.open(topic, unasked=True)
