"""Takes one source's offers through the sieve and into the pool."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial

from actors.contracts.source import Browsed
from actors.contracts.surroundings import Surroundings
from actors.discovery.sieve import Room, sift, usable, wanted_after_all
from actors.discovery.skilled import evaluated, with_remarks
from actors.pool.calibration import places_by_topic
from actors.pool.exploration import Reserve
from actors.pool.keeper import PoolKeeper
from actors.pool.shares import UNEXPLAINED_SHARE
from actors.taste.appraiser import Appraiser
from actors.taste.learner import Learner
from actors.taste.ranker import Taste
from storage import judged, pool
from storage.records import Candidate

# How long an offer in another language waits for its vectors, unless the user is waiting for any card at all.
MEANING_PATIENCE_S = 15.0
# Of an offer that comes in parts, this many are compared by meaning, since each takes 20 s to embed.
PARTS_BY_MEANING = 5
# Each part puts forward this many times its fair share, and a few more, for the last sifting to choose from.
PUT_FORWARD = 3
FEWEST_PUT_FORWARD = 60
LARGEST_SAMPLE = 1500


def unexplained_room(around: Surroundings, keeper: PoolKeeper) -> int:
    target = around.settings.value.pool.target
    if not keeper.taste.value.anchors:
        return target
    return math.ceil(UNEXPLAINED_SHARE * target) - keeper.stock.value.unexplained


class Sifter:
    def __init__(
        self, around: Surroundings, learner: Learner, appraiser: Appraiser, keeper: PoolKeeper
    ) -> None:
        self._around, self._learner, self._appraiser, self._keeper = around, learner, appraiser, keeper
        # The embedder's revision, while the last offer lacked vectors that it is making.
        self.unfinished_at: int | None = None

    async def admit(self, offer: Browsed, wanted: int) -> tuple[int, int]:
        """Returns how many were offered, and how many got in."""
        found, parts = len(offer.candidates), 1 + len(offer.later_parts)
        # Enough of a large offer to know what is common in it, without replacing all other background.
        size = min(found, 100 + parts * found // 20, LARGEST_SAMPLE)
        taste = await self._learner.learn(
            [one.item for one in self._around.world.random.sample(offer.candidates, size)]
        )
        hurried = self._around.scheduled and not self._keeper.stock.value.pooled
        each = min(wanted, FEWEST_PUT_FORWARD + PUT_FORWARD * wanted // parts)
        kept = await self._sift(offer.candidates, taste, each, 0 if hurried else MEANING_PATIENCE_S)
        for number, read in enumerate(offer.later_parts, 2):
            part = await read()
            found += len(part)
            kept += await self._sift(part, taste, each, 0 if number <= PARTS_BY_MEANING else None)
        if parts > 1:
            kept = await self._sift(kept, taste, wanted, 0)
        if not kept and self._keeper.shelf.value.taste is taste:
            # A source that has run dry looks again all day, and restocking would score the whole pool each time.
            return found, 0
        return found, await self._keeper.restock(await with_remarks(self._around, kept))

    async def _sift(
        self, offered: Sequence[Candidate], taste: Taste, wanted: int, patience_s: float | None
    ) -> list[Candidate]:
        await self._pardon(offered, taste)
        unusable = await self._around.database.read(lambda db: pool.unusable(db, [c.item for c in offered]))
        unusable |= await self._keeper.rulebook.catch([c for c in offered if c.item.key not in unusable])
        candidates, adjustments = await evaluated(self._around, usable(offered, unusable))
        if not candidates:
            return []
        appraised = await self._appraiser.offer(candidates, taste, patience_s)
        if self.unfinished_at is None:
            self.unfinished_at = appraised.unfinished_at
        sifting = partial(
            sift, candidates, appraised.appraisal, taste, self._room(wanted, taste), adjustments
        )
        return await self._around.world.blocking(sifting, abandon_on_cancel=True)

    async def _pardon(self, offered: Sequence[Candidate], taste: Taste) -> None:
        """A model's fail does not outlast the model, or bind a user who has since asked for the thing."""
        failed_s = await self._around.database.read(judged.failed)
        has_model = self._around.settings.value.llm.chain_for("evaluation")
        if keys := wanted_after_all(offered, failed_s, taste) if has_model and failed_s else failed_s.keys():
            await self._around.database.write(partial(judged.pardon, keys=keys))

    def _room(self, wanted: int, taste: Taste) -> Room:
        chosen, stock = self._around.settings.value.pool, self._keeper.stock.value
        whole = Reserve.of(chosen.target, chosen.adventure)
        missing = Reserve(whole.steps - stock.steps, whole.leaps - stock.unexplained)
        held = Counter(candidate.item.topic for candidate in self._keeper.shelf.value.waiting)
        return Room(
            wanted,
            unexplained_room(self._around, self._keeper),
            missing,
            places_by_topic(taste, chosen.target) - held,
        )
