"""The Strategy protocol: a way of finding things. It proposes queries, and is given more turns as they do well."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol, TypeVar

from attrs import frozen

from actors.contracts.source import Identifier, Source
from storage.queries import Origin, Record, Run
from storage.records import Evidence, How, Identity, Item
from storage.wording import Text

C = TypeVar("C")
T = TypeVar("T")


@frozen
class Query:
    """One request to a source."""

    how: How
    # The words to search for, a ranking's section, or a creator's id.
    text: str = ""
    page: int = 1
    # The item to relate to, or to look up.
    seed: Identity | None = None
    # The event that it rests on. With none, what it finds must earn its place by itself, or counts as exploring.
    lead: Evidence | None = None
    # What a card names: the seed's title, or the creator. The text, if this is empty.
    subject: str = ""
    interest: str = ""
    origin: Origin = Origin.RULE
    # How many links of a related chain lie behind it.
    depth: int = 0
    # It runs whatever its strategy's record, as a new interest's first search must.
    is_due: bool = False

    @property
    def key(self) -> str:
        return f"{self.how} {self.seed.key if self.seed else self.text.casefold()}"


@frozen
class Liking:
    name: str
    field: str
    # From 0 to 1.
    weight: float
    evidence: Evidence
    # Its share of the pool, and how the user took what was found for it.
    coverage: float = 0.0
    record: Record = Record()


@frozen
class Creator:
    name: str
    # Empty if it is not known on this source.
    author_id: str
    weight: float
    evidence: Evidence
    is_tracked: bool
    record: Record = Record()


@frozen
class Seed:
    """A known good item."""

    item: Item
    evidence: Evidence
    depth: int = 0


@frozen
class Outlook:
    """What is known, for one source at one moment. Lists are strongest first, less whatever a rule hides."""

    source: Source
    now_s: float
    platforms: Identifier
    # The operations that it can carry out now.
    able: frozenset[type]
    interests: Sequence[Liking]
    creators: Sequence[Creator]
    seeds: Sequence[Seed]
    # Subjects that the user has never tried, while the pool has room to explore.
    unexplored: Sequence[Text]
    has_room_for_the_unexplained: bool
    # What a model has planned, by strategy.
    planned: Mapping[str, Sequence[Query]]
    # By a query's key.
    runs: Mapping[str, Run]

    def age_s(self, key: str) -> float:
        """Since it last ran. After the clock was set back, it counts as never."""
        since_s = self.now_s - self.runs[key].last_s if key in self.runs else -1
        return since_s if since_s >= 0 else float("inf")


class Scout(Protocol):
    """For a strategy that has to read something before it knows what to ask for."""

    async def look(
        self, query: Query, operations: type[C], work: Callable[[C], Awaitable[Sequence[T]]]
    ) -> Sequence[T]:
        """A request that is recorded under this query, and counted against the strategy."""

    async def choose(self, question: str, rows: Sequence[str]) -> set[int] | None:
        """The indexes of the rows for which a model answers yes. None if there is no model to ask now."""


@frozen
class Strategy:
    # It is stored with every query, so it never changes.
    name: str
    label: Text
    # The operations that it cannot do without.
    needs: tuple[type, ...]
    # Best first. It must work with no model.
    propose: Callable[[Outlook, Scout], Awaitable[Sequence[Query]]]
    # Set if proposing makes requests. It is then asked only when its turn has come, so none of its queries can be due.
    scouts: bool = False
    # How many finds a request is expected to add to the pool, until it has a record.
    promise: float = 3.0
