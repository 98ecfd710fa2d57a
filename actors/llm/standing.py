"""Whether background work can use a model now, and what the user should know if it cannot."""

import math
from collections.abc import Mapping
from typing import Any

import trio
from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.llm.budget import Budget
from actors.llm.calls import Job
from actors.llm.instances import Instance, Instances
from storage.secrets import Secret
from storage.usage import next_midnight_s
from storage.wording import Text
from supervision.latest import Latest, values_of, wait_for_change

_PAUSED = {
    "always": Text(
        '后台的模型调用已暂停，现在以本地模式继续。可以在“模型”页恢复，或把 llm.pause 改为 "never"。',
        "Background model calls are paused, so OpenBiliClaw is in local mode. "
        'Resume them on the Model page, or set llm.pause to "never".',
    ),
    "away": Text(
        "没有打开的页面，后台的模型调用已暂停。打开页面即可恢复。",
        "Background model calls are paused while no page is open. Open one to resume.",
    ),
}


@frozen
class Standing:
    configured: bool = False
    usable_jobs: frozenset[Job] = frozenset()
    faults: tuple[Text, ...] = ()
    # A pause or a spent budget: the user's own choices at work.
    limits: tuple[Text, ...] = ()

    def usable(self, job: Job) -> bool:
        return job in self.usable_jobs


def why_paused(around: Surroundings) -> Text | None:
    pause = around.settings.value.llm.pause
    # Whoever runs a single command is there.
    is_attended = around.presence.clients.value > 0 or not around.scheduled
    return None if pause == "away" and is_attended else _PAUSED.get(pause)


class Lookout:
    """Publishes the standing. It sleeps until something changes, or until a rest or a spent day ends."""

    def __init__(
        self,
        around: Surroundings,
        secrets: Latest[Mapping[str, Secret]],
        instances: Instances,
        budget: Budget,
    ) -> None:
        self.standing = Latest(Standing())
        self._around = around
        self._secrets = secrets
        self._instances = instances
        self._budget = budget
        self._next_change_s = Latest(math.inf)
        self.look()

    def look(self) -> None:
        chains = {job: chain for job in Job if (chain := self._instances.chain(job))}
        instances: list[Instance] = list(dict.fromkeys(one for chain in chains.values() for one in chain))
        paused = why_paused(self._around) if chains else None
        capped = {job for job in chains if not self._budget.has_room(job)}
        ready = {job for job, chain in chains.items() if any(instance.is_ready for instance in chain)}
        standing = Standing(
            configured=bool(chains),
            usable_jobs=frozenset(() if paused else ready - capped),
            faults=tuple(filter(None, (one.problem for one in instances))),
            limits=tuple(filter(None, (self._budget.spent_out if capped else None, paused))),
        )
        self.standing.publish_if_changed(standing)
        midnight_s = next_midnight_s(self._around.world.now()) if capped else math.inf
        next_change_s = min([midnight_s, *(one.rests_until_s for one in instances if not one.is_ready)])
        self._next_change_s.publish_if_changed(next_change_s)

    async def watch(self) -> None:
        around = self._around
        while True:
            self.look()
            watched: list[Latest[Any]] = [around.settings]
            if self.standing.value.configured:
                watched += [self._secrets, around.presence.clients, self._budget.day, self._next_change_s]
            wait_s = self._next_change_s.value - around.world.now()
            # Never no time at all, in case the wall clock lags behind trio's.
            with trio.move_on_after(max(wait_s, 0.001)):
                await wait_for_change(*watched, since=values_of(*watched))
