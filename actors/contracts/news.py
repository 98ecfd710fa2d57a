"""What actors tell whoever is watching, and the board of long work in progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from attrs import frozen

from storage.claims import Claim, Kind
from storage.wording import Text
from supervision.broadcast import Broadcast


@frozen
class RoundStarted:
    source: str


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
class ProbeRaised:
    probe: Claim


@frozen
class ProbeAnswered:
    kind: Kind
    action: str
    name: str


@frozen
class SetUpMoved:
    pass


News: TypeAlias = (
    RoundStarted
    | RoundFailed
    | PoolRestocked
    | EventsAdded
    | ProfileUpdated
    | WorkChanged
    | ProbeRaised
    | ProbeAnswered
    | SetUpMoved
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

    @property
    def current(self) -> list[Progress]:
        return list(self._work.values())

    @contextmanager
    def track(self) -> Iterator[Callable[[Progress], None]]:
        """Give one piece of work a line on the board, for as long as this block runs."""
        line = object()

        def report(progress: Progress) -> None:
            self._work[line] = progress
            self._news.publish(WorkChanged())

        try:
            yield report
        finally:
            if self._work.pop(line, None):
                self._news.publish(WorkChanged())
