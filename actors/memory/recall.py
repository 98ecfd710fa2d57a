"""Searches everything stored, and keeps the index up with the journal while nothing more urgent happens."""

import logging
import math
from contextlib import suppress
from functools import partial

import trio

from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.memory import hits, indexing
from actors.memory.hits import Hit
from actors.memory.terms import terms_of
from actors.taste.embedding.embedder import Embedder
from storage import recall
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.wording import Refusal, Text
from supervision.latest import values_of, wait_for_change, wait_for_lull
from supervision.supervisor import Child, Started

log = logging.getLogger(__name__)

# Indexing begins once events have stopped coming for this long, and stops when they come again.
LULL_S = 3.0
# How long a search indexes first. A single command has no indexer to finish the work.
CATCH_UP_S, CATCH_UP_ALONE_S = 0.5, 10.0
LONG_BACKLOG = 5000

_INDEXING = Text("正在为搜索建立索引，还剩 {count} 条记录…", "Indexing for search, {count} events to go…")


class Recall:
    """The index's whole state is in the database, so searches and the indexer may add batches side by side."""

    def __init__(self, around: Surroundings, journal: Journal, embedder: Embedder) -> None:
        self._around, self._database = around, around.database
        self._watched = (journal.position, journal.revision)

    def children(self) -> list[Child]:
        return [Child("indexer", self.run, park_s=15 * 60.0)]

    async def forget(self, selection: Selection, said: Words) -> None:
        pass

    async def search(self, text: str, limit: int = 10, *, any_word: bool = False) -> list[Hit]:
        """Best first. All the words must match, or with `any_word`, any telling word of a whole message."""
        if not (terms := terms_of(text, any_word=any_word)):
            return []
        # With a full disk, what is indexed can still be searched.
        with suppress(Refusal):
            await self._catch_up(CATCH_UP_S if self._around.scheduled else CATCH_UP_ALONE_S, urgent=True)
        return await self._database.read(partial(hits.find, terms=terms, limit=limit, any_word=any_word))

    async def unindexed(self) -> int:
        """About how many events a search would miss."""
        return await self._database.read(recall.events_waiting)

    async def run(self, started: Started) -> None:
        """A forgetting stops this and starts it again, which is what rebuilds the index."""
        started()
        if not self._around.scheduled:
            await trio.sleep_forever()
        while True:
            await wait_for_lull(*self._watched, lasting_s=LULL_S)
            looked_at = values_of(*self._watched)
            try:
                await self._catch_up(math.inf, urgent=False)
            except Refusal as refusal:
                log.warning("%s", refusal)
            await wait_for_change(*self._watched, since=looked_at)

    async def _catch_up(self, within_s: float, *, urgent: bool) -> None:
        database, looked_at = self._database, values_of(*self._watched)
        lacking, total = await database.read(
            lambda db: (indexing.lacks_claims_or_turns(db), recall.events_waiting(db))
        )
        while lacking:
            lacking = await database.write(indexing.index_claims_and_turns, urgent=urgent)
        waiting, deadline = total, trio.current_time() + within_s
        with self._around.work.track() as report:
            while waiting and trio.current_time() < deadline:
                if not urgent and values_of(*self._watched) != looked_at:
                    return
                if total >= LONG_BACKLOG:
                    report(Progress("indexing", _INDEXING.fill(count=waiting), max(0.0, 1 - waiting / total)))
                waiting = await database.write(indexing.index_events, urgent=urgent)
