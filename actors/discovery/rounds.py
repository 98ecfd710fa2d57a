"""One round of discovery: plan, fetch, sift and admit."""

from collections.abc import Callable, Mapping, Sequence
from typing import assert_never

from attrs import evolve, field, frozen

from actors.contracts.news import PoolRestocked, Progress, RoundFailed, RoundStarted
from actors.contracts.source import Browsed, Describes, Ranks, Relates, Searches, Subscribes
from actors.contracts.surroundings import Surroundings
from actors.discovery import planner
from actors.discovery.planner import Query, Ranking, Related, Run, Search
from actors.discovery.sifter import Sifter
from actors.journal.recorder import Journal
from actors.pool.keeper import PoolKeeper
from actors.soul.interests import Interest
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from actors.taste.appraiser import Appraiser
from actors.taste.learner import Learner
from storage import items, notes, subscriptions
from storage.records import Candidate, Identity, Item, Subscription
from storage.wording import Refusal, Text


@frozen
class Harvest:
    found: int = 0
    admitted: int = 0
    problem: Text | None = None
    # Whether another round straight away could bring something else.
    more: bool = False


@frozen
class _Note:
    runs: Mapping[str, Run] = field(factory=dict)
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


class Rounds:
    def __init__(self, around: Surroundings, link: Link, others: Collaborators) -> None:
        self._around, self._link, self._others = around, link, others
        self._source, self._keeper = link.source, others.keeper
        self._note_name = f"producer:{link.source.name}"
        self._note = _Note()
        self._sifter = Sifter(around, others.learner, others.appraiser, others.keeper)
        # Set when every subscription is failing. A few that fail show only in the list of sources.
        self.problem: Text | None = None

    async def load(self) -> None:
        self._note = await self._around.database.read(lambda db: notes.load(db, self._note_name, _Note))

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

    @property
    def untried_interest(self) -> bool:
        typed = (i for i in self._others.profiler.profile.value.interests if i.typed)
        return any(Search(i.name, 1, i.evidence).key not in self._note.runs for i in typed)

    async def run(self, wanted: int, fresh_since_s: float, report: Callable[[Progress], None]) -> Harvest:
        around, name = self._around, self._source.name
        around.news.publish(RoundStarted(name))
        offered: list[Candidate] = []
        browsed = Browsed(())
        self._sifter.unfinished_at = None
        newest_subscription = await self._newest_subscription()
        runs = planner.recent(self._note.runs, around.world.now())
        adventure = around.settings.value.pool.adventure
        position, problem, more = self._note.position, None, False
        try:
            report(self._progress(Text("正在查看{source}…", "Looking through {source}…")))
            await self._describe_history()
            profile = await self._others.profiler.current()
            if self._source.offers(Subscribes):
                browsed = await self._link.use(Subscribes, lambda client: client.browse(fresh_since_s))
                offered, more = [*browsed.candidates], browsed.more
            allowed = evolve(
                profile, interests=self._allowed(profile.interests), creators=self._allowed(profile.creators)
            )
            for query in planner.plan(
                self._source, allowed, runs, want_rankings=self._sifter.unexplained_room > 0
            ):
                if isinstance(query, Search):
                    searching = Text("正在{source}搜索“{text}”…", "Searching {source} for “{text}”…")
                    report(self._progress(searching, text=query.text))
                found = await self._fetch(query)
                offered += (Candidate(item, name, query.lead, route=query.route) for item in found)
                runs, more = planner.ran(runs, query, around.world.now(), exhausted=not found), True
            position = profile.position
        except Refusal as refusal:
            # What was fetched before the failure is still worth keeping.
            problem = refusal.text
            around.news.publish(RoundFailed(name, problem))
        offer = evolve(browsed, candidates=offered)
        count, admitted = await self._sifter.admit(offer, wanted) if offered or offer.later_parts else (0, 0)
        await self._check_subscriptions()
        finished_s, undescribable = around.world.now(), self._note.undescribable
        self._note = _Note(runs, position, adventure, newest_subscription, finished_s, undescribable)
        await around.database.write(lambda db: notes.save(db, self._note_name, self._note))
        around.news.publish(PoolRestocked(count, admitted))
        return Harvest(count, admitted, problem, more)

    def _allowed(self, interests: Sequence[Interest]) -> tuple[Interest, ...]:
        """A search for what a rule hides would only spend requests."""
        nowhere, name = Identity(self._source.name, "", ""), self._source.name
        as_items = (Item(nowhere, one.name, tags=(one.name,), author=one.name) for one in interests)
        return tuple(
            one
            for one, item in zip(interests, as_items, strict=True)
            if not self._keeper.rulebook.hides(item, name)
        )

    def _progress(self, message: Text, text: str = "") -> Progress:
        return Progress("discovery", message.fill(source=self._source.label, text=text))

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

    async def _fetch(self, query: Query) -> Sequence[Item]:
        match query:
            case Search(text, page):
                return await self._link.use(Searches, lambda client: client.search(text, page))
            case Related(seed):
                return await self._link.use(Relates, lambda client: client.related(seed))
            case Ranking(section):
                return await self._link.use(Ranks, lambda client: client.ranking(section))
            case _:
                assert_never(query)
