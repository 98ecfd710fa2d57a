"""Wires the core actors together, and hands each its collaborators."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path

import trio
from attrs import frozen

from actors.access.doorkeeper import Doorkeeper
from actors.channels.wiring import Channels
from actors.contracts.news import DialogueMoved, News, SavedChanged, WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.source import HasAccount, Source, Subscribes
from actors.contracts.strategy import Strategy
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import World
from actors.dialogue.skill_tools import added_kits
from actors.dialogue.wiring import Aftermath, Dialogue, Neighbours
from actors.discovery.evaluator import Evaluator
from actors.discovery.planner import Planner
from actors.discovery.producer import Producer
from actors.discovery.rounds import Collaborators
from actors.discovery.strategies import built_in_strategies
from actors.forgetting.forgetter import Forgetter
from actors.journal.recorder import Journal
from actors.library.moving.arriving import Arrival, Arrived
from actors.library.wiring import Library, Patrons
from actors.llm.models import Models
from actors.llm.scrub import scrub
from actors.memory.lessons.keeper import Lessons
from actors.memory.recall import Recall
from actors.pool.delivery.courier import Courier
from actors.pool.expression import Writer
from actors.pool.keeper import PoolKeeper
from actors.pool.maintainer import Maintainer
from actors.pool.rulebook import Rulebook
from actors.set_up import SetUp, Troubles
from actors.settings.hold import Hold
from actors.settings.keeper import SettingsKeeper
from actors.skills.manager import Affected, Skills
from actors.skills.roster import Sockets
from actors.soul.profiler import Profiler
from actors.soul.reflector import Reflector
from actors.soul.tender import Tender
from actors.sources.account_sync import AccountSync
from actors.sources.browser_queue import BrowserQueue
from actors.sources.choosing import choose
from actors.sources.health import BROKEN, Circumstances, Health, health_of
from actors.sources.importers.importer import Importer
from actors.sources.link import Link
from actors.sources.platforms import built_in_sources
from actors.taste.appraiser import Appraiser
from actors.taste.embedding.embedder import Embedder
from actors.taste.learner import Learner
from storage import events, retention
from storage.backups import swap
from storage.database import Database
from storage.home import Home
from storage.records import Subscription
from storage.secrets import load_secrets
from storage.settings import Settings
from storage.settings_file import load_settings
from storage.wording import Refusal, Text
from supervision.broadcast import Broadcast
from supervision.latest import Latest
from supervision.supervisor import Child, GaveUp, Ration, State, Supervisor
from supervision.supervisor import Strategy as Restarting

# A source's crash can take a whole round to recur, so its ration is counted over longer.
SOURCE_RATION = Ration(restarts=4, within_s=600.0, first_delay_s=1.0, longest_delay_s=30.0)
PARKED_S = 15 * 60.0


@frozen
class Supply:
    """The actors of one source."""

    around: Surroundings
    link: Link
    account: AccountSync | None
    producer: Producer
    supervisor: Supervisor

    @property
    def broken(self) -> Text:
        return BROKEN.fill(source=self.link.source.label)

    def health(self, subscriptions: Sequence[Subscription]) -> Health:
        link, synced = self.link, self.account.last if self.account else None
        circumstances = Circumstances(
            now_s=self.around.world.now(),
            is_on=link.source.name in self.around.shares,
            has_crashed=any(actor.state is State.STOPPED for actor in self.supervisor.statistics()),
            has_browser=link.has_browser,
            has_extension=self.around.presence.extensions.value > 0,
            subscriptions=subscriptions,
            sync_failure=synced.problem if synced and synced.has_failed else None,
        )
        return health_of(link.source, link.standing.value, circumstances)

    @property
    def problem(self) -> Text | None:
        """What is worth a line above the feed. The rounds know when every subscription is failing."""
        health = self.health(subscriptions=())
        return health.sentence if health.is_urgent else self.producer.rounds.problem


class Tree:
    def __init__(self, home: Home, around: Surroundings, extra_strategies: Iterable[Strategy] = ()) -> None:
        self.home, self.around = home, around
        # Starting is the user's doing too.
        around.presence.note_activity(around.world.now())
        # The daemon ends when this is set, as it does at a signal.
        self.asked_to_stop = trio.Event()
        self.settings = SettingsKeeper(around, home)
        self.access = Doorkeeper(around, home)
        self.hold = Hold(self.settings)
        self.journal = Journal(around)
        self.learner = Learner(around, self.journal)
        self.profiler = Profiler(around, home, self.journal, self.learner)
        self.embedder = Embedder(
            around, lambda text: scrub(text) if around.settings.value.llm.scrub else text
        )
        self.appraiser = Appraiser(around, self.embedder)
        self.rulebook = Rulebook(around, self.profiler.profile)
        self.keeper = PoolKeeper(around, self.journal, self.learner.taste, self.appraiser, self.rulebook)
        self.maintainer = Maintainer(around, self.keeper)
        self.recall = Recall(around, self.journal, self.embedder)
        self.lessons = Lessons(around, self.journal, self.settings)
        self.forgetter = Forgetter(around, home, self.profiler, self.keeper)
        deriving, embedding = self.forgetter.deriving.over, self.forgetter.embedding.over
        self.models = Models(around, self.settings.secrets, self.keeper.is_empty)
        self.evaluator = Evaluator(around, self.models, self.profiler, self.keeper)
        self.writer = Writer(around, self.models, self.keeper)
        self.courier = Courier(around, self.models, self.profiler.profile, self.keeper, self.writer)
        self.tender = Tender(around, self.profiler)
        self.reflector = Reflector(around, self.models, self.profiler)
        owners = (self.journal, self.profiler, self.reflector, self.keeper)
        self.set_up = SetUp(
            around, owners, lambda: any(s.name in around.shares for s in followers), self._troubles
        )
        self._own_strategies = [*built_in_strategies(), *extra_strategies]
        self.planner = Planner(around, self.models, self.profiler, self.keeper, self.lessons)
        self.browser = BrowserQueue(around)
        # That of a disabled skill's source stays, closed, for work that was under way.
        links = self.links = self.planner.links
        self.supplies = {s.name: self._supply(s) for s in around.platforms.sources.values() if s.client}
        followers = [supply.link.source for supply in self.subscribers(files=False)]
        self.importer = Importer(
            around, self.journal, next(s.name for s in followers if s.subscribe_order == 0)
        )
        self.library = Library(
            around, home, Patrons(links, self.models, self.journal, self.learner, self.profiler)
        )
        self.forgetter.holders += [*self.library.holders, self.recall, self.lessons]
        neighbours = Neighbours(
            self.settings,
            self.models,
            self.profiler,
            self.keeper,
            self.recall,
            self.lessons,
            self.library,
            links,
        )
        self.dialogue = Dialogue(around, home, neighbours, Aftermath(self.follow_edit, self.forgetter.prompt))
        self.skills = Skills(
            around,
            home,
            Sockets(self._add_source, self._remove_source, deriving, lambda: self._actor_names),
            Affected(self.settings, self.keeper, self.maintainer, self.lessons),
        )
        self.forgetter.holders.append(self.skills)
        self.dialogue.more_kits = partial(added_kits, self.skills.roster)
        self.channels = Channels(around, self.settings, self.models, self.library.ledger, deriving)
        self.forgetter.holders.append(self.channels)
        sources = [supply.supervisor.as_child(PARKED_S) for supply in self.supplies.values()]
        self._sources = Supervisor("sources", sources, ration=Ration(restarts=0))
        self.supervisor = Supervisor(
            "core",
            [
                Child("settings", self.settings.run, self.settings.mailbox),
                Child("doorkeeper", self.access.run, self.access.mailbox),
                *self.models.children(),
                *self.hold.children(),
                Child("journal", self.journal.run, self.journal.mailbox),
                Child("learner", self.learner.run, self.learner.mailbox),
                Child("profiler", self.profiler.run, self.profiler.mailbox),
                embedding(Child("embedder", self.embedder.run, self.embedder.mailbox, PARKED_S)),
                Child("rulebook", self.rulebook.run, self.rulebook.mailbox),
                # Before the pool is kept, which would drop the finds of a source that it did not know.
                *self.skills.roster.children(),
                Child("keeper", self.keeper.run, self.keeper.mailbox),
                Child("forgetter", self.forgetter.run, self.forgetter.mailbox, park_s=60.0),
                deriving(Child("maintainer", self.maintainer.run, self.maintainer.mailbox, PARKED_S)),
                deriving(Child("evaluator", self.evaluator.run, self.evaluator.mailbox, PARKED_S)),
                deriving(Child("writer", self.writer.run, self.writer.mailbox, PARKED_S)),
                deriving(Child("courier", self.courier.run, self.courier.mailbox, PARKED_S)),
                deriving(Child("tender", self.tender.run, self.tender.mailbox, PARKED_S)),
                deriving(Child("reflector", self.reflector.run, self.reflector.mailbox, PARKED_S)),
                *map(deriving, (*self.recall.children(), *self.lessons.children())),
                deriving(Child("planner", self.planner.run, self.planner.mailbox, PARKED_S)),
                Child("set-up", self.set_up.run, self.set_up.mailbox, park_s=PARKED_S),
                Child("importer", self.importer.run, self.importer.mailbox, park_s=60.0),
                Child("browser", self.browser.run, self.browser.mailbox, PARKED_S),
                self._sources.as_child(),
                *self.library.sending(),
                *map(deriving, (*self.library.deriving(), *self.dialogue.children())),
                self.channels.supervisor.as_child(),
            ],
        )

    @property
    def is_set_up(self) -> bool:
        return self.set_up.has_begun

    @property
    def strategies(self) -> list[Strategy]:
        return [*self._own_strategies, *self.around.skills.value.strategies]

    @property
    def _actor_names(self) -> list[str]:
        return [actor.name for actor in self.supervisor.statistics()]

    def _add_source(self, source: Source) -> None:
        supply = self._supply(source)
        self.supplies = {**self.supplies, source.name: supply}
        self.around.platforms.register([*self.around.platforms.sources.values(), source])
        self._sources.add(supply.supervisor.as_child(PARKED_S))

    async def _remove_source(self, name: str) -> None:
        self.around.platforms.register([s for s in self.around.platforms.sources.values() if s.name != name])
        self.supplies = {other: supply for other, supply in self.supplies.items() if other != name}
        await self._sources.remove(name)

    async def follow_edit(self) -> None:
        """Serving already leaves out a new dislike. This refits the ranker, and clears the pool."""
        await self.profiler.current()
        await self.keeper.restock()
        await self.maintainer.sweep()
        for supply in self.supplies.values():
            supply.producer.prompt()

    async def import_export(self, path: Path, name: str) -> Arrived:
        """It fills the tables of many owners at once, so each is then told to read them again."""
        arrived = await Arrival(self.around, self.home, path, name).run(self.forgetter.deriving.held)
        self.journal.advance(await self.around.database.read(events.last_position))
        self.journal.note_details()
        await self.rulebook.reread()
        await self.profiler.current()
        await self.keeper.restock()
        for news in (SavedChanged(), DialogueMoved()):
            self.around.news.publish(news)
        return arrived

    def _troubles(self) -> Troubles:
        on = [self.supplies[name] for name in self.around.shares]
        accounts = (supply.account.problem for supply in on if supply.account)
        return Troubles(
            [*filter(None, accounts)], self.model_problems, [*filter(None, (s.problem for s in on))]
        )

    @property
    def model_faults(self) -> list[Text]:
        resting = (
            worker.shift.problem for worker in (self.evaluator, self.writer, self.reflector, self.planner)
        )
        return list(dict.fromkeys(filter(None, (*self.models.standing.value.faults, *resting))))

    @property
    def model_problems(self) -> list[Text]:
        """Every reason why a model is not at work, the user's own limits included."""
        return [*self.model_faults, *self.models.standing.value.limits]

    def subscribers(self, *, files: bool) -> list[Supply]:
        """The sources that take local files, or those that take web addresses, in the order to try them."""
        taking = (
            supply
            for supply in self.supplies.values()
            if supply.link.source.offers(Subscribes) and supply.link.source.subscribes_to_files == files
        )
        return sorted(taking, key=lambda supply: supply.link.source.subscribe_order)

    def _supply(self, source: Source) -> Supply:
        link = Link(self.around, source, self.settings, self.browser, partial(choose, self.models))
        others = Collaborators(
            self.journal,
            self.learner,
            self.appraiser,
            self.profiler,
            self.keeper,
            self.planner,
            self._own_strategies,
        )
        self.links[source.name] = link
        producer = Producer(self.around, link, others)
        account = AccountSync(self.around, link, self.journal) if source.offers(HasAccount) else None
        children = [
            Child(f"{source.name}.link", link.run, link.mailbox),
            *([Child(f"{source.name}.account", account.run, account.mailbox)] if account else []),
            self.forgetter.deriving.over(Child(f"{source.name}.producer", producer.run, producer.mailbox)),
        ]
        supervisor = Supervisor(source.name, children, Restarting.REST_FOR_ONE, SOURCE_RATION)
        return Supply(self.around, link, account, producer, supervisor)


@asynccontextmanager
async def open_tree(
    home: Home,
    world: World,
    *,
    scheduled: bool,
    extra_sources: Iterable[Source] = (),
    extra_strategies: Iterable[Strategy] = (),
) -> AsyncIterator[Tree]:
    """The tree of a home that this process owns, ready to be supervised."""
    swap.finish(home)
    news = Broadcast[News]()
    if not scheduled:
        # A command fails on unreadable files, while the daemon starts degraded.
        load_settings(home)
        load_secrets(home)
    # The settings keeper fills this in, as the tree is built.
    settings = Latest(Settings())
    platforms = Platforms([*built_in_sources(), *extra_sources])
    chinese = (host for s in platforms.sources.values() if s.in_china for host in (*s.hosts, *s.cover_hosts))
    world.routes.follow(lambda: settings.value.network, chinese)
    with closing(Database(home.database, world.blocking)) as database:
        retention.apply(home, world.now())
        try:
            async with world.transport:
                yield Tree(
                    home,
                    Surroundings(world, database, platforms, settings, news, WorkBoard(news), scheduled),
                    extra_strategies,
                )
        except (GaveUp, Refusal):
            # Whatever failed, this is the cause to tell.
            database.refuse_if_damaged()
            raise
        database.refuse_if_damaged()
