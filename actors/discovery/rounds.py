"""One round of discovery: fetch, sift, admit, and note what each query was worth."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection

from attrs import evolve, frozen

from actors.contracts.news import PoolRestocked, Progress, RoundFailed, RoundStarted
from actors.contracts.source import Browsed, Describes, Searches, Subscribes
from actors.contracts.strategy import Strategy
from actors.contracts.surroundings import Surroundings
from actors.discovery.foray import Foray
from actors.discovery.outlook import look_out
from actors.discovery.planner import Planner
from actors.discovery.sifter import Sifter
from actors.journal.recorder import Journal
from actors.pool.keeper import PoolKeeper
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from actors.taste.appraiser import Appraiser
from actors.taste.learner import Learner
from storage import items, notes, queries, subscriptions
from storage.records import Subscription
from storage.wording import Refusal, Text

_LOOKING = Text("正在查看{source}…", "Looking through {source}…")


@frozen
class Harvest:
    found: int = 0
    admitted: int = 0
    problem: Text | None = None
    # Whether another round straight away could bring something else.
    more: bool = False


@frozen
class _Note:
    # The journal position of the taste that the last round served.
    position: int = 0
    adventure: int | None = None
    newest_subscription: int = 0
    finished_s: float | None = None
    # Items that were asked about. Those still without details, such as deleted videos, are not asked again.
    undescribable: tuple[str, ...] = ()


@frozen
class Collaborators:
    journal: Journal
    learner: Learner
    appraiser: Appraiser
    profiler: Profiler
    keeper: PoolKeeper
    planner: Planner
    strategies: Sequence[Strategy]


class Rounds:
    def __init__(self, around: Surroundings, link: Link, others: Collaborators) -> None:
        self._around, self._link, self._others = around, link, others
        self._source, self._keeper = link.source, others.keeper
        self._note_name = f"producer:{link.source.name}"
        self._note = _Note()
        # When each strategy last failed in a way of its own.
        self._benched: dict[str, float] = {}
        self.has_more_due = False
        self._sifter = Sifter(around, others.learner, others.appraiser, others.keeper)
        # Set when every subscription is failing. A few that fail show only in the list of sources.
        self.problem: Text | None = None

    async def load(self) -> None:
        self._note = await self._around.database.read(lambda db: notes.load(db, self._note_name, _Note))
        name, now_s = self._source.name, self._around.world.now()
        # A round that was cut short would be shown as under way until the next, which may never come.
        if await self._around.database.read(partial(queries.any_running, source=name)):
            with suppress(Refusal):
                await self._around.database.write(partial(queries.tidy, source=name, now_s=now_s))

    @property
    def _strategies(self) -> list[Strategy]:
        every = (*self._others.strategies, *self._around.skills.value.strategies)
        return [one for one in every if all(map(self._source.offers, one.needs))]

    @property
    def last_finished_s(self) -> float | None:
        return self._note.finished_s

    @property
    def taste_moved(self) -> bool:
        before = self._note.adventure
        bolder = before is not None and self._around.settings.value.pool.adventure > before
        return bolder or self._others.profiler.profile.value.change_since(self._note.position) >= 1

    @property
    def meanings_arrived(self) -> bool:
        """Whether the last offer could be sifted better now. Only subscriptions offer the same again for free."""
        later = self._sifter.unfinished_at not in (None, self._others.appraiser.revision.value)
        return later and self._source.offers(Subscribes)

    async def has_new_subscription(self) -> bool:
        return await self._newest_subscription() > self._note.newest_subscription

    async def _newest_subscription(self) -> int:
        return max((subscription.id for subscription in await self._subscriptions()), default=0)

    async def _subscriptions(self) -> list[Subscription]:
        return await self._around.database.read(lambda db: subscriptions.load(db, self._source.name))

    async def _check_subscriptions(self) -> None:
        problems = [subscription.problem for subscription in await self._subscriptions()]
        self.problem = problems[0] if problems and all(problems) else None

    async def run(
        self, wanted: int, fresh_since_s: float, report: Callable[[Progress], None], *, only_due: bool = False
    ) -> Harvest:
        around, name = self._around, self._source.name
        around.news.publish(RoundStarted(name))
        browsed, foray, began_s = Browsed(()), None, around.world.now()
        self._sifter.unfinished_at = None
        note = evolve(self._note, adventure=around.settings.value.pool.adventure)
        note, problem = evolve(note, newest_subscription=await self._newest_subscription()), None
        try:
            report(Progress("discovery", _LOOKING.fill(source=self._source.label)))
            await self._describe_history()
            profile = await self._others.profiler.current()
            if self._source.offers(Subscribes) and not only_due:
                browsed = await self._link.use(Subscribes, lambda client: client.browse(fresh_since_s))
            if self._strategies:
                await around.database.write(lambda db: queries.tidy(db, name, began_s))
                outlook, ledger = await look_out(around, self._link, profile, self._keeper)
                foray = Foray(around, self._link, self._keeper.rulebook, outlook, report)
                await foray.run(self._strategies, ledger, self._benched, only_due=only_due)
            note = evolve(note, position=profile.position)
        except Refusal as refusal:
            # What was fetched before the failure is still worth keeping.
            problem = refusal.text
            around.news.publish(RoundFailed(name, problem))
        offer = evolve(browsed, candidates=[*browsed.candidates, *(foray.offered if foray else ())])
        count, admitted = (
            await self._sifter.admit(offer, wanted) if offer.candidates or offer.later_parts else (0, 0)
        )
        await self._check_subscriptions()
        if not only_due:
            self._note = evolve(note, finished_s=around.world.now(), undescribable=self._note.undescribable)
        await around.database.write(partial(self._close, foray.finders if foray else [], began_s))
        self.has_more_due = bool(foray and foray.has_more_due)
        if self._source.offers(Searches) and not only_due:
            self._others.planner.want()
        around.news.publish(PoolRestocked(count, admitted))
        return Harvest(count, admitted, problem, browsed.more or bool(foray and foray.sent))

    async def has_due_queries(self) -> bool:
        """Whether anything should be asked though the pool wants nothing, such as a tracked creator's uploads."""
        if not self._strategies or self._link.problem:
            return False
        outlook, _ = await look_out(
            self._around, self._link, self._others.profiler.profile.value, self._keeper
        )
        foray = Foray(self._around, self._link, self._keeper.rulebook, outlook, lambda _: None)
        able = (one for one in self._strategies if outlook.able.issuperset(one.needs) and not one.scouts)
        proposed = [query for one in able for query in await one.propose(outlook, foray)]
        return any(query.is_due for query in proposed)

    def _close(self, finders: Sequence[int], began_s: float, db: Connection) -> None:
        queries.credit(db, finders, queries.admitted_by(db, finders, began_s))
        queries.tidy(db, self._source.name, self._around.world.now())
        notes.save(db, self._note_name, self._note)

    async def _describe_history(self) -> None:
        """A bookmark has only a title. Its creator and topic, once known, make it far better evidence."""
        if not self._source.offers(Describes):
            return
        signals = (await self._others.profiler.current()).signals
        known = {signal.item.key: signal.item.identity for signal in signals if signal.item}
        bare = await self._around.database.read(lambda db: items.undescribed(db, known))
        identities = [identity for key, identity in known.items() if key in bare]
        if limit := self._source.describes_per_round:
            asked = [key for key in self._note.undescribable if key in bare]
            own = (one for one in reversed(identities) if one.platform == self._source.name)
            identities = [identity for identity in own if identity.key not in asked][:limit]
        if identities and (described := await self._link.use(Describes, lambda c: c.describe(identities))):
            await self._others.journal.enrich(described)
        if limit:
            self._note = evolve(
                self._note, undescribable=(*asked, *(identity.key for identity in identities))
            )
