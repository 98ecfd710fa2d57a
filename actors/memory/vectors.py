"""Has vectors made for what is stored. A server is sent nothing of it until the user has agreed to that very server."""

import logging
from collections.abc import Callable
from functools import partial
from sqlite3 import Connection

import trio
from attrs import frozen

from actors.contracts.news import LibraryChanged, Progress
from actors.contracts.surroundings import Surroundings
from actors.llm.scrub import scrub
from actors.memory import indexing
from actors.memory.nearest import packed
from actors.taste.embedding.embedder import Choice, Embedder
from actors.taste.embedding.errands import Made
from actors.taste.embedding.filler import FIRST_RETRY_S, LONG_BACKLOG, LONGEST_RETRY_S
from actors.taste.embedding.model import BATCH
from actors.taste.words import normalise
from storage import recall_vectors
from storage.recall_vectors import Standing
from storage.vectors import Space
from storage.wording import Cause, Refusal, Text
from supervision.latest import Tally, values_of, wait_for_change, wait_until
from supervision.supervisor import Started

log = logging.getLogger(__name__)

# Loading the built-in model takes seconds and 500 MB, so unasked work is gathered up for this long.
FIRST_PAUSE_S, PAUSE_S = 60.0, 10 * 60.0
PIECES_LOOKED_AT = 500

_EMBEDDING = Text(
    "正在让记忆可以按含义搜索，还剩 {count} 段…", "Making memory searchable by meaning, {count} to go…"
)
_FULL = Text(
    "向量已占满 512 MB 的上限，更多的内容只能按字词搜索。",
    "The vectors have filled their 512 MB, so the rest is searched by its words alone.",
)
_OFF = Text(
    "语义匹配已关闭。请先在设置里选择向量模型（embedding.provider）。",
    "Matching by meaning is off. Choose an embedder in the settings (embedding.provider) first.",
)
_OTHER_SERVER = Text(
    "这会把你的记录、画像、对话和存档发送给 {server}。如果同意，请指明这个服务（server）。",
    "This sends your history, profile, chats and archives to {server}. To agree, name that server.",
)


@frozen
class Footing:
    """The model that the settings choose, and what is stored of it."""

    choice: Choice | None
    standing: Standing
    waiting: int

    @property
    def lacks_consent(self) -> bool:
        return bool(self.choice and self.choice.server and self.standing.agreed_to != self.choice.model)

    @property
    def may_make(self) -> bool:
        return bool(self.choice) and not (self.lacks_consent or self.standing.is_stopped)


class Vectors:
    def __init__(self, around: Surroundings, embedder: Embedder, indexed: Tally) -> None:
        self._around, self._database, self._embedder = around, around.database, embedder
        self._indexed = indexed
        self._asked = Tally()
        # One batch at a time, so that no text is paid for twice.
        self._turn = trio.Lock()
        self.problem: Text | None = None
        self.is_working = False

    def footing(self, db: Connection) -> Footing:
        choice = self._embedder.choice
        standing = recall_vectors.standing(db).under(choice.model if choice else "")
        return Footing(choice, standing, recall_vectors.waiting(db, standing))

    async def start(self, server: str) -> None:
        """`server` is the one that the user was shown, in case the settings have changed since."""
        if (choice := self._embedder.choice) is None:
            raise Refusal(_OFF, Cause.CONFLICT)
        if choice.server and server != choice.server:
            raise Refusal(_OTHER_SERVER.fill(server=choice.server), Cause.CONFLICT)
        self._embedder.try_again()
        await self._choose(agreed_to=choice.model if choice.server else "", is_stopped=False)

    async def stop(self) -> None:
        await self._choose(agreed_to="", is_stopped=True)

    async def _choose(self, *, agreed_to: str, is_stopped: bool) -> None:
        change = partial(recall_vectors.choose, agreed_to=agreed_to, is_stopped=is_stopped)
        await self._database.write(change, urgent=True)
        self.problem = None
        self._asked.advance()
        self._around.news.publish(LibraryChanged("memory"))

    async def of_query(self, choice: Choice, text: str) -> Made:
        return await self._embedder.make(choice, [_wording(text)], urgent=True)

    async def run(self, started: Started) -> None:
        started()
        if not self._around.scheduled:
            await trio.sleep_forever()
        watched = (self._indexed, self._asked, self._around.settings)
        pause_s, retry_s, asked = FIRST_PAUSE_S, FIRST_RETRY_S, self._asked.value
        while True:
            with trio.move_on_after(pause_s):
                await wait_until(lambda: self._asked.value != asked, self._asked)  # noqa: B023
            looked_at, asked = values_of(*watched), self._asked.value
            try:
                has_worked = await self.catch_up()
            except Refusal as refusal:
                if refusal.text != self.problem:
                    log.info("memory is not being embedded: %s", refusal)
                self.problem = refusal.text
                self._around.news.publish(LibraryChanged("memory"))
                pause_s, retry_s = retry_s, min(LONGEST_RETRY_S, 2 * retry_s)
                # Only a failing model is worth another try while nothing changes.
                if refusal.cause is not Cause.TOO_LARGE:
                    continue
            else:
                pause_s, retry_s = PAUSE_S if has_worked else FIRST_PAUSE_S, FIRST_RETRY_S
            await wait_for_change(*watched, since=looked_at)

    async def catch_up(self) -> bool:
        """Until nothing waits. Returns whether anything did."""
        footing = await self._database.read(self.footing)
        if not (footing.may_make and footing.waiting):
            self.problem = None
            return False
        self.is_working = True
        try:
            with self._around.work.track() as report:
                has_more = True
                while has_more:
                    async with self._turn:
                        has_more = await self._make_batch(
                            partial(_show, report, footing.waiting), urgent=False
                        )
            await self._reclaim()
        finally:
            self.is_working = False
        self._around.news.publish(LibraryChanged("memory"))
        return True

    async def make_some(self, within_s: float) -> None:
        """For a search that is waiting, so these go before the feed's own needs."""
        deadline = trio.current_time() + within_s
        # If a batch is in hand already, the background is seeing to it.
        while trio.current_time() < deadline and not self._turn.locked():
            async with self._turn:
                if not await self._make_batch(urgent=True):
                    return

    async def _make_batch(self, show: Callable[[int], None] = lambda _: None, *, urgent: bool) -> bool:
        def look(db: Connection) -> tuple[Footing, recall_vectors.Batch | None, bool]:
            footing = self.footing(db)
            batch = recall_vectors.next_batch(db, footing.standing, BATCH, PIECES_LOOKED_AT)
            return footing, batch, recall_vectors.is_full(db, footing.standing.space)

        footing, batch, is_full = await self._database.read(look)
        if not (footing.choice and footing.may_make and batch):
            return False
        show(footing.waiting)
        space, reaches, vectors = footing.standing.space, batch.reaches, {}
        if batch.texts:
            if is_full and urgent:
                return False
            if is_full:
                raise Refusal(_FULL, Cause.TOO_LARGE)
            texts = [*map(_wording, batch.texts.values())]
            made = await self._embedder.make(footing.choice, texts, urgent=urgent)
            vectors = dict(zip(batch.texts, packed(made.vectors), strict=False))
            # The server took fewer, or the width has changed, which starts everything again.
            if len(vectors) < len(texts) or made.space != space:
                space, reaches = made.space, 0
        await self._database.write(
            partial(recall_vectors.save, space=space, vectors=vectors, reaches=reaches)
        )
        self.problem = None
        return True

    async def note_width(self, space: Space) -> None:
        """A query's vector has shown that the stored ones are of another width. They are all made again."""
        await self._database.write(partial(recall_vectors.save, space=space, vectors={}, reaches=0))
        self._indexed.advance()

    async def _reclaim(self) -> None:
        def look(db: Connection) -> list[int]:
            footing = self.footing(db)
            is_behind = footing.waiting or indexing.waiting(db) or indexing.lacks_claims_or_turns(db)
            space = footing.standing.space
            return [] if is_behind or not space.width else recall_vectors.needless(db, space)

        # With no batch in between, nothing that is listed can have come to be needed again.
        async with self._turn:
            await self._delete(look)

    async def forget(self) -> None:
        """Once the index is empty. The vectors stay whose texts are known to be still here."""
        if await self._database.read(recall_vectors.are_any):
            await self._delete(lambda db: recall_vectors.other_than(db, indexing.standing_pieces(db)))

    async def _delete(self, chosen: Callable[[Connection], list[int]]) -> None:
        for some in recall_vectors.in_steps(await self._database.read(chosen)):
            await self._database.write(partial(recall_vectors.delete, numbers=some))


def _wording(text: str) -> str:
    """Scrubbed whatever the settings say of prompts, since this is everything that the user has."""
    return " ".join(normalise(scrub(text)).split())


def _show(report: Callable[[Progress], None], total: int, waiting: int) -> None:
    if total >= LONG_BACKLOG:
        report(Progress("embedding", _EMBEDDING.fill(count=waiting), max(0.0, 1 - waiting / total)))
