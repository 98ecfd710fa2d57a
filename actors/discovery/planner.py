"""Has a model plan searches, for all the sources that are due at once. Rounds never wait for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve, field, frozen

from actors.contracts.answering import answer
from actors.contracts.news import Progress
from actors.contracts.source import Searches
from actors.contracts.strategy import Outlook, Query
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.discovery.foray import Foray
from actors.discovery.grounding import Grounding
from actors.discovery.inspiration import draft_inspired
from actors.discovery.outlook import look_out
from actors.discovery.plan_lessons import lessons_of, offer_for
from actors.discovery.planning import Draft, Plan, draft_plainly, queries_for
from actors.discovery.strategies import explore, search
from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.models import Models
from actors.llm.shift import Shift
from actors.memory.lessons.keeper import Lessons
from actors.pool.keeper import PoolKeeper
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from storage import epoch, notes, plans, queries
from storage.plans import PlanRun
from storage.queries import Row, State
from storage.records import How
from storage.wording import Refusal, Text
from supervision.latest import Latest, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

# Sources that run low at about the same time share a call.
MERGE_S = 20.0
AT_MOST_EVERY_S = 6 * HOUR_S
# A source is due when it has fewer planned queries left than this.
RUNNING_LOW = 2

_NOTE = "planner"
_PLANNING = Text("模型正在想该搜些什么…", "Your model is planning what to search for…")
_USELESS = Text("模型没有写出可用的搜索词。", "The model wrote no search that could be used.")


@frozen
class _Note:
    # By source: when it was last planned for, and the journal position of the taste then.
    planned: Mapping[str, tuple[float, int]] = field(factory=dict)


@frozen
class _Plan:
    reply: Reply[None]


class Planner:
    def __init__(
        self, around: Surroundings, models: Models, profiler: Profiler, keeper: PoolKeeper, lessons: Lessons
    ) -> None:
        self.mailbox = Mailbox[_Plan](4)
        self.shift = Shift(around, models, Job.DISCOVERY)
        self._around, self._models, self._profiler, self._keeper = around, models, profiler, keeper
        self._lessons = lessons
        self.links: dict[str, Link] = {}
        # Why any of the last plan's searches for evidence failed.
        self.search_problems: list[Text] = []
        self._wanted = Latest(False)

    @property
    def is_inspired(self) -> bool:
        return self._around.settings.value.discovery.inspiration

    def want(self) -> None:
        """A round has searched, so its source may be due."""
        self._wanted.publish_if_changed(True)

    async def catch_up(self) -> None:
        await self.mailbox.ask(_Plan, math.inf)

    async def outlooks(self, is_wanted: Callable[[str], bool] = lambda _: True) -> list[Outlook]:
        """Of the sources that are on, and can be searched now."""
        profile = self._profiler.profile.value
        searchable = [link for link in self._searchable() if is_wanted(link.source.name)]
        outlooks = [(await look_out(self._around, link, profile, self._keeper))[0] for link in searchable]
        return [outlook for outlook in outlooks if outlook.interests]

    async def draft(self, due: Sequence[Outlook], priority: Priority, *, inspired: bool = False) -> Plan:
        """Stores no plan. `inspired` overrides a setting that is off. Raises `ModelFailure`."""
        return await self._draft(due, priority, (await offer_for(self._lessons, due)).text, inspired=inspired)

    async def _draft(
        self, due: Sequence[Outlook], priority: Priority, lessons: str, *, inspired: bool = False
    ) -> Plan:
        with self._around.work.track() as report:
            report(Progress("planning", _PLANNING))
            if not (inspired or self.is_inspired):
                return await draft_plainly(self._models, priority, due, lessons)
            grounding = Grounding(
                self._around, self._searchable(), self._profiler.profile.value.epoch, report
            )
            plan = await draft_inspired(self._models, priority, due, grounding, lessons)
        self.search_problems = [look.problem for probe in plan.probes for look in probe.looks if look.problem]
        return plan

    async def draft_by_rule(self, due: Sequence[Outlook]) -> Plan:
        """What the searching strategies would ask first, had no model planned anything."""
        drafts: list[Draft] = []
        for outlook in (evolve(one, planned={}) for one in due):
            name = outlook.source.name
            scout = Foray(self._around, self.links[name], self._keeper.rulebook, outlook, lambda _: None)
            searches = (await search.propose(outlook, scout))[: queries_for(outlook)]
            proposed = (*searches, *await explore.propose(outlook, scout))
            drafts += (Draft(name, query.text, query.interest, query.origin) for query in proposed)
        return Plan(drafts)

    async def run(self, started: Started) -> None:
        self.shift.look()
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.shift.watch)
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await answer(message.reply, self._plan())

    def _searchable(self) -> list[Link]:
        if not self._around.skills.value.allows(Searches):
            return []
        links = (self.links[name] for name in self._around.shares)
        return [link for link in links if link.can(Searches) and not link.problem]

    async def _schedule(self) -> None:
        while True:
            await wait_until(lambda: self._wanted.value and self.shift.on.value, self._wanted, self.shift.on)
            await trio.sleep(MERGE_S)
            self._wanted.publish(False)
            with suppress(Refusal):
                await self.catch_up()

    async def _plan(self) -> None:
        if not self.shift.on.value:
            return
        profile, now_s = self._profiler.profile.value, self._around.world.now()
        note = await self._around.database.read(lambda db: notes.load(db, _NOTE, _Note))

        def has_rested(source: str) -> bool:
            at_s, position = note.planned.get(source, (-math.inf, 0))
            return abs(now_s - at_s) >= (HOUR_S if profile.change_since(position) >= 1 else AT_MOST_EVERY_S)

        # Every round of every source ends in this look, and an outlook is slow to gather.
        rested = await self.outlooks(has_rested)
        if not (due := [one for one in rested if len(one.planned.get("search", ())) < RUNNING_LOW]):
            return
        offer = await offer_for(self._lessons, due)
        try:
            plan = await self._draft(due, Priority.SUPPLY, offer.text)
            await self._around.database.write(
                partial(plans.add, run=PlanRun(now_s, len(offer.hits), len(offer.text)))
            )
            await self._lessons.learn(list(lessons_of(plan.drafts, due, self._lessons.environment, now_s)))
            if not (drafts := [draft for draft in plan.drafts if not draft.flaw]):
                raise ModelFailure(Fault.UNUSABLE_REPLY, _USELESS)
        except ModelFailure as failure:
            self.shift.failed(failure)
            return
        planned = {**note.planned, **{outlook.source.name: (now_s, profile.position) for outlook in due}}
        await self._around.database.write(partial(_keep, drafts, _Note(planned), profile.epoch, now_s))
        self.shift.succeeded()


def _keep(drafts: Sequence[Draft], note: _Note, drawn_in: int, now_s: float, db: Connection) -> None:
    epoch.check(db, drawn_in)
    for one in drafts:
        key = Query(How.SEARCHED, one.text).key
        queries.add(
            db, Row(one.source, one.strategy, key, one.text, one.origin, one.interest, State.PLANNED, now_s)
        )
    notes.save(db, _NOTE, note)
