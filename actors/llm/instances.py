"""The configured instances, and how each has been doing. A restart gives them all a fresh chance."""

import logging
import math
from collections.abc import Mapping
from functools import cached_property

from attrs import evolve, field, frozen

from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S, World
from actors.llm.calls import Fault, Job, ModelFailure, Provider
from actors.llm.providers import provider_for
from actors.settings.keys import instance_key
from storage.secrets import Secret
from storage.settings import InstanceSettings, NetworkSettings
from storage.wording import Text
from supervision.latest import Latest

log = logging.getLogger(__name__)

# A top-up changes no setting, so only asking again finds it.
BALANCE_PROBE_S = 6 * HOUR_S

_NAMED = Text("模型“{name}”：{problem}", 'Model "{name}": {problem}')


@frozen
class CoolDown:
    # Failures in a row that are let pass.
    grace: int
    first_s: float
    longest_s: float

    def after_s(self, strikes: int) -> float:
        beyond = strikes - self.grace
        return min(self.longest_s, self.first_s * 4.0 ** min(beyond - 1, 20)) if beyond > 0 else 0.0


OUTAGE = CoolDown(0, 2.0, HOUR_S / 4)
# These may have been paid for. One says little about the instance; a run of them would drain the budget.
SPOILED = CoolDown(3, 300.0, 6 * HOUR_S)
_COOL_DOWNS = {
    Fault.BUSY: OUTAGE,
    Fault.UNREACHABLE: OUTAGE,
    Fault.CONTENT: evolve(SPOILED, grace=8),
    Fault.TOO_LONG: evolve(SPOILED, grace=8),
}


def _without_key(settings: InstanceSettings) -> InstanceSettings:
    return evolve(settings, api_key="")


@frozen
class Address:
    """Everything that a user might change to mend an instance."""

    settings: InstanceSettings = field(converter=_without_key)
    key: str = field(repr=False)
    network: NetworkSettings


class Instance:
    def __init__(self, name: str | None, address: Address, world: World) -> None:
        # None for a draft, about which nothing is written.
        self.name = name
        self.address = address
        self.settings = address.settings
        # Why it rests, until it next succeeds.
        self.failure: ModelFailure | None = None
        self.rests_until_s = -math.inf
        self._strikes: dict[CoolDown, int] = {}
        self._world = world

    @cached_property
    def provider(self) -> Provider:
        return provider_for(self.settings, self.address.key, self._world)

    @property
    def is_ready(self) -> bool:
        return self._world.now() >= self.rests_until_s

    @property
    def is_worth_a_try(self) -> bool:
        """For a person who is waiting: it is only our own guess that it is still down."""
        failure = self.failure
        return failure is None or not (failure.fault.needs_user or failure.retry_after_s)

    @property
    def problem(self) -> Text | None:
        """A first short outage is not worth the user's attention."""
        if self.failure is None or (self._strikes == {OUTAGE: 1} and self.is_worth_a_try):
            return None
        return _NAMED.fill(name=self.name, problem=self.failure.text)

    def succeeded(self) -> None:
        if self.failure and self.name:
            log.info("The model %s is working again", self.name)
        self.failure, self.rests_until_s, self._strikes = None, -math.inf, {}

    def failed(self, failure: ModelFailure) -> None:
        rest_s = self._rest_s(failure)
        until_s = self._world.now() + rest_s
        if rest_s and until_s >= self.rests_until_s:
            if self.failure is None and self.name:
                log.warning("The model %s is resting: %s", self.name, failure)
            self.failure, self.rests_until_s = failure, until_s

    def _rest_s(self, failure: ModelFailure) -> float:
        if failure.fault.needs_user:
            return BALANCE_PROBE_S if failure.fault is Fault.BALANCE else math.inf
        cool_down = _COOL_DOWNS.get(failure.fault, SPOILED)
        # Calls that were in flight together and fail together are one strike.
        strikes = self._strikes[cool_down] = self._strikes.get(cool_down, 0) + self.is_ready
        return max(cool_down.after_s(strikes), failure.retry_after_s or 0.0)


class Instances:
    def __init__(self, around: Surroundings, secrets: Latest[Mapping[str, Secret]]) -> None:
        self._around = around
        self._secrets = secrets
        self._known: dict[str, Instance] = {}

    def chain(self, job: Job) -> list[Instance]:
        current = self._current()
        return [current[name] for name in dict.fromkeys(self._around.settings.value.llm.chain_for(job))]

    def saved_or_draft(self, settings: InstanceSettings, key: str) -> Instance:
        address = Address(settings, key or settings.api_key, self._around.settings.value.network)
        saved = (instance for instance in self._current().values() if instance.address == address)
        return next(saved, None) or Instance(None, address, self._around.world)

    def key_for(self, name: str) -> str:
        return instance_key(self._around.settings.value, self._secrets.value, name)

    def _current(self) -> dict[str, Instance]:
        """An instance that has been changed starts afresh. Calls in flight finish with the old one."""
        settings, known, current = self._around.settings.value, self._known, {}
        for name, chosen in settings.llm.instances.items():
            address = Address(chosen, self.key_for(name), settings.network)
            unchanged = name in known and known[name].address == address
            current[name] = known[name] if unchanged else Instance(name, address, self._around.world)
        self._known = current
        return current
