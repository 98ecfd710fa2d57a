"""When a background job may spend tokens: while its model is usable, someone is there, and it is doing good."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Job, ModelFailure
from actors.llm.models import Models
from storage.wording import Text
from supervision.latest import Latest, values_of, wait_for_change

FIRST_REST_S = 60.0
REST_GROWTH = 5
LONGEST_REST_S = 6 * 3_600.0
# A slow model would never finish a whole batch in a call's time, so batches shrink and grow with its speed.
SLOW_S = 120.0
QUICK_S = 30.0
SMALLEST_SHARE = 1 / 8

_LOCAL_MEANWHILE = Text("{why}暂时以本地模式继续。", "{why} Local mode carries on meanwhile.")


class Shift:
    def __init__(self, around: Surroundings, models: Models, job: Job) -> None:
        self.on = Latest(False)
        # Why it is resting, until it next does any good.
        self.problem: Text | None = None
        self._around, self._standing, self._job = around, models.standing, job
        self._settings = around.settings.value.llm
        self._rests_until_s = Latest(-math.inf)
        self._next_rest_s = FIRST_REST_S
        self._share = 1.0

    def batch_size(self, whole: int) -> int:
        return math.ceil(self._share * whole)

    @contextmanager
    def timing_a_batch(self) -> Iterator[None]:
        share, began_s = self._share, trio.current_time()
        try:
            yield
        finally:
            if (took_s := trio.current_time() - began_s) > SLOW_S:
                self._share = max(share / 2, SMALLEST_SHARE)
            elif took_s < QUICK_S and self._standing.value.usable(self._job):
                self._share = min(share * 2, 1.0)

    def succeeded(self) -> None:
        self.problem, self._next_rest_s = None, FIRST_REST_S

    def failed(self, failure: ModelFailure) -> None:
        """A failure that leaves the model usable would otherwise be paid for again at once."""
        self.look()
        if self.on.value:
            self.rest(failure.text)

    def rest(self, why: Text) -> None:
        self.problem = _LOCAL_MEANWHILE.fill(why=why)
        self._rests_until_s.publish(self._around.world.now() + self._next_rest_s)
        self._next_rest_s = min(self._next_rest_s * REST_GROWTH, LONGEST_REST_S)
        self.look()

    def look(self) -> float:
        """Brings `on` up to date, and returns how long it will hold if nothing else happens."""
        around, now_s = self._around, self._around.world.now()
        if self._settings != around.settings.value.llm:
            self._settings = around.settings.value.llm
            self._rests_until_s.publish(-math.inf)
            self.succeeded()
        # Whoever runs a single command is there.
        attended_s = around.presence.stays_for_s(now_s) if around.scheduled else math.inf
        resting_s = self._rests_until_s.value - now_s
        on = self._standing.value.usable(self._job) and attended_s > 0 and resting_s <= 0
        self.on.publish_if_changed(on)
        return attended_s if on else resting_s if resting_s > 0 else math.inf

    async def watch(self) -> None:
        around, presence = self._around, self._around.presence
        watched = (self._standing, around.settings, presence.active_s, self._rests_until_s)
        while True:
            # Never no time at all, in case the wall clock lags behind trio's.
            with trio.move_on_after(max(self.look(), 0.001)):
                await wait_for_change(*watched, since=values_of(*watched))
