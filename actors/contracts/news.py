"""What actors tell whoever is watching, and the board of long work in progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from attrs import frozen

from storage.claims import Claim, Kind
from storage.deliveries import Delivery
from storage.records import Identity
from storage.wording import Text
from supervision.broadcast import Broadcast
from supervision.latest import Latest


@frozen
class RoundStarted:
    source: str


@frozen
class StrategyBegan:
    source: str
    strategy: str


@frozen
class RoundFailed:
    source: str
    problem: Text


@frozen
class PoolRestocked:
    found: int
    admitted: int


@frozen
class EventsAdded:
    count: int


@frozen
class ProfileUpdated:
    pass


@frozen
class WorkChanged:
    pass


@frozen
class BrowserTaskWaiting:
    source: str


@frozen
class NewUploads:
    creator: str
    count: int


@frozen
class ProbeRaised:
    probe: Claim


@frozen
class ProbeAnswered:
    kind: Kind
    action: str
    name: str


@frozen
class AccessChanged:
    pass


@frozen
class Forgot:
    pass


@frozen
class FindsSeen:
    pass


@frozen
class SetUpMoved:
    pass


@frozen
class SavedChanged:
    pass


@frozen
class FeedChanged:
    """Cards were served, answered or restored, or a rule may hide some."""

    by_rule: bool = False


@frozen
class DelightFound:
    delight: Delivery


@frozen
class DelightAnswered:
    identity: Identity
    # liked, disliked or chat.
    action: str


@frozen
class DelightsChanged:
    added: int
    pending: int


@frozen
class PicksReady:
    day: str
    count: int


@frozen
class CollectionsChanged:
    pass


@frozen
class DialogueMoved:
    pass


@frozen
class ReportReady:
    """A scheduled report was written. After a catching up, only the newest day and week are told of."""

    # As the REPORT operation takes it: 2026-12-25 or 2026-W52.
    period: str


@frozen
class LibraryChanged:
    # writes, archive, reports, memory, lessons, skills or channels.
    part: str


News: TypeAlias = (
    RoundStarted
    | StrategyBegan
    | RoundFailed
    | PoolRestocked
    | EventsAdded
    | ProfileUpdated
    | WorkChanged
    | BrowserTaskWaiting
    | NewUploads
    | ProbeRaised
    | ProbeAnswered
    | AccessChanged
    | Forgot
    | FindsSeen
    | SetUpMoved
    | DialogueMoved
    | SavedChanged
    | FeedChanged
    | DelightFound
    | DelightAnswered
    | DelightsChanged
    | PicksReady
    | CollectionsChanged
    | ReportReady
    | LibraryChanged
)


@frozen
class Progress:
    kind: str
    message: Text
    # From 0 to 1, if the end is known.
    fraction: float | None = None


class WorkBoard:
    def __init__(self, news: Broadcast[News]) -> None:
        self._news = news
        self._work: dict[object, Progress] = {}
        # How many there are.
        self.lines = Latest(0)

    @property
    def current(self) -> list[Progress]:
        return list(self._work.values())

    @contextmanager
    def track(self) -> Iterator[Callable[[Progress], None]]:
        """Give one piece of work a line on the board, for as long as this block runs."""
        line = object()

        def report(progress: Progress) -> None:
            self._work[line] = progress
            self._announce()

        try:
            yield report
        finally:
            if self._work.pop(line, None):
                self._announce()

    def _announce(self) -> None:
        self.lines.publish(len(self._work))
        self._news.publish(WorkChanged())
