"""Backs off from a server that fails, and logs each outage once as it starts and once as it ends."""

import logging
import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import trio
from attrs import evolve, frozen

from actors.contracts.world import HOUR_S
from actors.llm.instances import CoolDown
from actors.memory.lessons.openviking import Address
from storage.wording import Text

log = logging.getLogger(__name__)

# Each backs off apart, so that a write which keeps failing never holds up a deletion.
Work: TypeAlias = Literal["read", "write", "delete"]

BACK_OFF = CoolDown(0, 30.0, HOUR_S)


@frozen
class _Outage:
    problem: Text
    strikes: int
    until_s: float


class Outages:
    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._outages: dict[tuple[Address, Work], _Outage] = {}

    @property
    def problems(self) -> list[Text]:
        return list(dict.fromkeys(outage.problem for outage in self._outages.values()))

    def rests_until_s(self, address: Address, work: Work) -> float:
        outage = self._outages.get((address, work))
        return outage.until_s if outage else -math.inf

    def is_resting(self, address: Address, work: Work) -> bool:
        return trio.current_time() < self.rests_until_s(address, work)

    def failed(self, address: Address, work: Work, problem: Text) -> None:
        if not self._outages:
            log.warning("OpenViking is failing, and everything carries on without it: %s", problem.en)
        before = self._outages.get((address, work))
        strikes = before.strikes + 1 if before else 1
        self._outages[address, work] = _Outage(
            problem, strikes, trio.current_time() + BACK_OFF.after_s(strikes)
        )
        if before is None:
            self._changed()

    def succeeded(self, address: Address, work: Work) -> None:
        if self._outages.pop((address, work), None):
            self._changed()
            if not self._outages:
                log.info("OpenViking is working again.")

    def try_again(self) -> None:
        self._outages = {key: evolve(outage, until_s=-math.inf) for key, outage in self._outages.items()}

    def keep_only(self, matters: Callable[[Address, Work], bool]) -> None:
        self._outages = {key: outage for key, outage in self._outages.items() if matters(*key)}
