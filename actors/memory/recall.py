"""Searches everything stored, and keeps the index up with it while nothing more urgent happens."""

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import Literal, TypeAlias

import trio
from attrs import frozen

from actors.contracts.news import DialogueMoved, LibraryChanged, ProfileUpdated, Progress
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.memory import finding, indexing
from actors.memory.finding import Query
from actors.memory.hits import Hit
from actors.memory.logbook import Asker, Line, Logbook
from actors.memory.nearest import Index
from actors.memory.vectors import Footing, Vectors
from actors.taste.embedding.embedder import Embedder
from actors.taste.embedding.errands import Made
from storage import recall
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.records import clean_text
from storage.wording import Refusal, Text
from supervision.latest import Latest, Tally, values_of, wait_for_change, wait_for_lull, wait_until
from supervision.supervisor import Child, Started

log = logging.getLogger(__name__)

# Indexing begins once events have stopped coming for this long, and stops when they come again.
LULL_S = 3.0
# How long a search indexes first. A single command has no indexer to finish the work.
CATCH_UP_S, CATCH_UP_ALONE_S = 0.5, 10.0
LONG_BACKLOG = 5000
# How long a search waits for the model, which may have to be loaded.
PATIENCE_S = {"auto": 8.0, "hybrid": 25.0}
# A search has up to this many new pieces embedded first. More than that are the background's work.
FEW_PIECES = 64
LONGEST_MEANT = 500
INDEX_KEPT_S = 5 * 60.0
PARKED_S = 15 * 60.0

Reason: TypeAlias = Literal["off", "not_started", "no_vectors", "unavailable", "slow", "unreadable"]

_INDEXING = Text("正在为搜索建立索引，还剩 {count} 条记录…", "Indexing for search, {count} events to go…")
_WHY: dict[Reason, Text] = {
    "off": Text("语义匹配已关闭。", "Matching by meaning is off."),
    "not_started": Text(
        "你还没有同意把记忆发送给向量服务。",
        "You have not agreed to send your memory to the embedding server.",
    ),
    "no_vectors": Text("还没有可以按含义搜索的内容。", "Nothing is ready to be searched by meaning yet."),
    "slow": Text(
        "语义模型没有及时回答，可以再搜一次。", "The embedding model did not answer in time. Try again."
    ),
    "unreadable": Text("语义模型读不懂这段文字。", "The embedding model could make nothing of this text."),
}


@frozen
class Fallback:
    """Why meaning was not used."""

    reason: Reason
    why: Text

    @staticmethod
    def because(reason: Reason) -> "Fallback":
        return Fallback(reason, _WHY[reason])


@frozen
class Outcome:
    hits: list[Hit]
    mode: Literal["lexical", "hybrid"]
    fallback: Fallback | None
    # About how many events and archives were not searched, and how many pieces were not searched by meaning.
    unindexed: int
    unembedded: int


class Recall:
    """The index's whole state is in the database, so searches and the indexer may add batches side by side."""

    def __init__(self, around: Surroundings, journal: Journal, embedder: Embedder) -> None:
        self._around, self._database = around, around.database
        self._written, self._indexed = Tally(), Tally()
        self._watched = (journal.position, journal.revision, self._written)
        self._index = Latest[Index | None](None)
        self._index_uses = Tally()
        self.vectors = Vectors(around, embedder, self._indexed)
        self.logbook = Logbook(around)

    def children(self) -> list[Child]:
        return [
            Child("indexer", self.run, park_s=PARKED_S),
            Child("vectors", self.vectors.run, park_s=PARKED_S),
        ]

    @property
    def loaded_bytes(self) -> int:
        return self._index.value.size_bytes if self._index.value else 0

    async def search(self, text: str, limit: int = 10, *, any_word: bool = False) -> list[Hit]:
        """For our own chat: what holds now, by its words alone, so that a reply never waits for a model to load."""
        return (await self.find(Query(text, limit, any_word), "chat")).hits

    async def used(self, hits: Sequence[Hit]) -> None:
        """These, of what `search` gave, were put in a prompt."""
        if hits:
            await self.logbook.mark_used([hit.id for hit in hits])

    async def find(self, query: Query, asker: Asker = "search") -> Outcome:
        wipes = self.logbook.wipes
        # With a full disk, what is indexed can still be searched.
        with suppress(Refusal):
            await self._catch_up(CATCH_UP_S if self._around.scheduled else CATCH_UP_ALONE_S, urgent=True)
        meant = None if query.mode == "lexical" else await self._meaning_of(query)
        made, fallback = (None, meant) if isinstance(meant, Fallback) else (meant, None)
        index = self._index_for(made) if made else None

        def look(db: Connection) -> Outcome:
            if not (made and index):
                return Outcome(finding.find(db, query), "lexical", fallback, indexing.waiting(db), 0)
            hits = finding.find(db, query, index.nearest(db, made.vectors[0], query.scope, query.depth))
            return Outcome(hits, "hybrid", None, indexing.waiting(db), self.vectors.footing(db).waiting)

        outcome = await self._database.read(look)
        found, reason = tuple(hit.id for hit in outcome.hits), fallback.reason if fallback else ""
        await self.logbook.add(
            Line(self._around.world.now(), asker, outcome.mode, reason, len(found), found), wipes
        )
        return outcome

    async def unindexed(self) -> int:
        """About how many events and archives a search would miss."""
        return await self._database.read(indexing.waiting)

    async def prepare(self, server: str) -> None:
        """The daemon carries on in the background. A single command does it all now."""
        # First, or what has just been written would wait for the next round of vectors.
        await self._catch_up(CATCH_UP_S if self._around.scheduled else math.inf, urgent=True)
        await self.vectors.start(server)
        if not self._around.scheduled:
            await self.vectors.catch_up()

    async def forget(self, selection: Selection, said: Words) -> None:
        # First, since a vector that is being made is kept only if its piece is still there.
        await self._database.write(recall.clear)
        await self.vectors.forget()
        self._index.publish(None)
        await self.logbook.wipe()

    async def run(self, started: Started) -> None:
        """A forgetting stops this and starts it again, which is what rebuilds the index."""
        started()
        if not self._around.scheduled:
            await trio.sleep_forever()
        async with trio.open_nursery() as nursery:
            for task in (
                self._keep_indexing,
                self._listen,
                self._let_go_when_unused,
                self.logbook.keep_saving,
            ):
                nursery.start_soon(task, name="indexer")

    async def _meaning_of(self, query: Query) -> Made | Fallback:
        footing = await self._database.read(self.vectors.footing)
        if not footing.choice:
            return Fallback.because("off")
        if footing.lacks_consent:
            return Fallback.because("not_started")
        with trio.move_on_after(PATIENCE_S[query.mode]):
            try:
                return await self._embed(query, footing)
            except Refusal as refusal:
                return Fallback("unavailable", refusal.text)
        return Fallback.because("slow")

    async def _embed(self, query: Query, footing: Footing) -> Made | Fallback:
        """Only a search that asks for meaning by name has the first vectors made."""
        is_asked = query.mode == "hybrid" and not (self._around.scheduled and footing.standing.width)
        if footing.waiting and (is_asked or (footing.standing.width and footing.waiting <= FEW_PIECES)):
            await self.vectors.make_some(CATCH_UP_S if self._around.scheduled else CATCH_UP_ALONE_S)
            footing = await self._database.read(self.vectors.footing)
        if not (footing.choice and footing.standing.width) or footing.lacks_consent:
            return Fallback.because("no_vectors")
        made = await self.vectors.of_query(footing.choice, clean_text(query.text, LONGEST_MEANT))
        if made.space != footing.standing.space:
            await self.vectors.note_width(made.space)
            return Fallback.because("no_vectors")
        return made if made.vectors.any() else Fallback.because("unreadable")

    def _index_for(self, made: Made) -> Index:
        index = self._index.value
        if index is None or index.space != made.space:
            self._index.publish(index := Index(made.space))
        self._index_uses.advance()
        return index

    async def _let_go_when_unused(self) -> None:
        while True:
            await wait_until(lambda: self._index.value, self._index)
            await wait_for_lull(self._index_uses, lasting_s=INDEX_KEPT_S)
            self._index.publish(None)

    async def _listen(self) -> None:
        """Claims, turns and archives are written without moving the journal."""
        with self._around.news.listen() as heard:
            async for news in heard:
                if isinstance(news, ProfileUpdated | DialogueMoved) or news == LibraryChanged("archive"):
                    self._written.advance()

    async def _keep_indexing(self) -> None:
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
            lambda db: (indexing.lacks_claims_or_turns(db), indexing.waiting(db))
        )
        write = partial(database.write, urgent=urgent)
        while lacking:
            lacking = await write(indexing.index_claims_and_turns)
            self._indexed.advance()
        waiting, deadline = total, trio.current_time() + within_s
        with self._around.work.track() as report:
            while waiting and trio.current_time() < deadline:
                if not urgent and values_of(*self._watched) != looked_at:
                    return
                if total >= LONG_BACKLOG:
                    report(Progress("indexing", _INDEXING.fill(count=waiting), max(0.0, 1 - waiting / total)))
                waiting = await write(indexing.index_more)
                self._indexed.advance()
