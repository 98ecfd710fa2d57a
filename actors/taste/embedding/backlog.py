"""The texts that still need a vector, and which of them come first."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from actors.contracts.world import DAY_S
from actors.taste.embedding.model import BATCH
from supervision.mailbox import Reply

LONGEST = 10_000


class WorkingSet:
    """The texts asked for in the last day or two, up to the number that the cache can hold.

    No others are embedded. They would push these out, to be asked for and embedded again without end.
    """

    def __init__(self, capacity: int, now_s: float) -> None:
        self._capacity = capacity
        self._day_began_s = now_s
        self._today: set[int] = set()
        self._yesterday: set[int] = set()

    def __contains__(self, text: str) -> bool:
        return hash(text) in self._today or hash(text) in self._yesterday

    def admit(self, texts: Iterable[str], now_s: float) -> list[str]:
        if now_s - self._day_began_s >= DAY_S:
            self._day_began_s, self._today, self._yesterday = now_s, set(), self._today
        admitted = []
        for text in texts:
            key = hash(text)
            self._yesterday.discard(key)
            if key in self._today or len(self._today) + len(self._yesterday) < self._capacity:
                self._today.add(key)
                admitted.append(text)
        return admitted


class Backlog:
    """Texts that somebody is waiting for go first, for as long as they wait. The rest go in order."""

    def __init__(self) -> None:
        self._queued: dict[str, None] = {}
        self._awaited: dict[Reply[None], dict[str, None]] = {}

    @property
    def length(self) -> int:
        return len(self._queued)

    def queue(self, texts: Iterable[str], still_wanted: WorkingSet) -> None:
        kept = (text for text in self._queued if text in still_wanted)
        self._queued = dict.fromkeys(islice(dict.fromkeys(chain(kept, texts)), LONGEST))

    def hurry(self, texts: Iterable[str], done: Reply[None]) -> None:
        self._awaited[done] = dict.fromkeys(islice(texts, LONGEST))

    def next_batch(self) -> list[str]:
        self._awaited = {done: texts for done, texts in self._awaited.items() if done.awaited}
        return list(islice(next(iter(self._awaited.values()), self._queued), BATCH))

    def finish(self, texts: Sequence[str]) -> None:
        for pending in (self._queued, *self._awaited.values()):
            for text in texts:
                pending.pop(text, None)
        for done, pending in self._awaited.items():
            if not pending:
                done(None)

    def release_waiters(self) -> None:
        for done in self._awaited:
            done(None)
