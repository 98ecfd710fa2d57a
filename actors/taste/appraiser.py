"""Appraises candidates by their words, and by their meaning as far as the embedder knows it yet."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.taste.embedding.embedder import Embedder
from actors.taste.ranker import Appraisal, Taste
from actors.taste.sense import Inquiry, deepen, retitled, unwanted
from storage.records import Candidate, Item
from supervision.last_result import LastResult

T = TypeVar("T")

# How much of a pool is compared by meaning with dislikes and with what was seen.
POOL_COMPARED = 1000
# An offer is worth waiting for, or looking at again, if this much of it is foreign or has no vector yet.
NOTABLE_SHARE = 0.2


@frozen
class OfferAppraisal:
    appraisal: Appraisal
    # The embedder's revision, if enough vectors were missing that a later one deserves another look.
    unfinished_at: int | None = None


class Appraiser:
    def __init__(self, around: Surroundings, embedder: Embedder) -> None:
        self.revision = embedder.revision
        self._around = around
        self._embedder = embedder
        # New scores, reasons and vectors have the pool arranged again, though no word in it has changed.
        self._pool_by_words = LastResult[Appraisal]()

    async def offer(
        self, candidates: Sequence[Candidate], taste: Taste, patience_s: float | None
    ) -> OfferAppraisal:
        """With no patience at all, it goes by words alone."""
        appraisal = await self._work(partial(taste.appraise, candidates))
        if self._is_off or patience_s is None:
            return OfferAppraisal(appraisal)
        inquiry = await self._work(partial(Inquiry.about, candidates, appraisal, taste, 0, ()))
        revision, texts = self.revision.value, await self._work(lambda: inquiry.texts)
        is_notable = len(inquiry.wordings) >= NOTABLE_SHARE * len(candidates)
        meanings = await self._embedder.vectors(texts, patience_s if is_notable else 0)
        if meanings:
            appraisal = await self._work(partial(deepen, appraisal, inquiry, taste, meanings))
        is_unfinished = len(texts) - len(meanings) > NOTABLE_SHARE * len(texts)
        return OfferAppraisal(appraisal, revision if is_unfinished else None)

    async def pool(
        self, candidates: Sequence[Candidate], taste: Taste, shown: Sequence[Item]
    ) -> tuple[Appraisal, list[str]]:
        """Also the keys of entries that are retitled reposts, or avoided. It never waits for a vector."""
        appraisal = await self._work(
            lambda: self._pool_by_words.of(
                partial(taste.appraise, candidates), given=(taste, [(c.item, c.lead) for c in candidates])
            )
        )
        if self._is_off:
            return appraisal, []
        inquiry = await self._work(partial(Inquiry.about, candidates, appraisal, taste, POOL_COMPARED, shown))
        if not (meanings := await self._embedder.vectors(await self._work(lambda: inquiry.texts))):
            return appraisal, []
        cleared = await self._work(
            lambda: [key for find in (retitled, unwanted) for key in find(candidates, inquiry, meanings)]
        )
        return await self._work(partial(deepen, appraisal, inquiry, taste, meanings)), cleared

    @property
    def _is_off(self) -> bool:
        return self._around.settings.value.embedding.provider == "off"

    async def _work(self, work: Callable[[], T]) -> T:
        return await self._around.world.blocking(work, abandon_on_cancel=True)
