"""Wires the library's actors together."""

from collections.abc import Mapping

from attrs import frozen

from actors.contracts.holding import Holder
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Writes
from actors.journal.recorder import Journal
from actors.library.api_outlet import ApiOutlet
from actors.library.archive.archivist import Archivist
from actors.library.ledger import Ledger
from actors.library.reports.reporter import Reporter
from actors.library.social.covers import Covers
from actors.library.social.feed import Feed
from actors.library.social.store import Store
from actors.library.sync.syncer import Syncer
from actors.library.videos.viewer import Viewer
from actors.llm.models import Models
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from actors.taste.learner import Learner
from storage.home import Home
from supervision.supervisor import Child

PARKED_S = 60.0


@frozen
class Patrons:
    links: Mapping[str, Link]
    models: Models
    journal: Journal
    learner: Learner
    profiler: Profiler


class Library:
    def __init__(self, around: Surroundings, home: Home, others: Patrons) -> None:
        self.ledger = Ledger(around)
        for link in others.links.values():
            if link.source.offers(Writes):
                self.ledger.add(ApiOutlet(link))
        self.syncer = Syncer(around, self.ledger, others.links)
        self.viewer = Viewer(around, others.links, others.models, others.profiler)
        self.archivist = Archivist(around, home, others.links, others.models, others.journal, others.learner)
        self.reporter = Reporter(around, home, others.journal)
        self.feed, self.covers = Feed(around), Covers(around, Store(around, home.audio))
        self.ledger.add(self.feed)
        self.ledger.add(self.covers)
        self.holders: list[Holder] = [self.ledger, self.archivist, self.reporter, self.covers.store]

    def sending(self) -> list[Child]:
        """A forgetting leaves these running, since stopping a write would make it unknown."""
        return [Child("ledger", self.ledger.run, self.ledger.mailbox, PARKED_S), *self.syncer.children()]

    def deriving(self) -> list[Child]:
        return [*self.archivist.children(), *self.reporter.children()]
