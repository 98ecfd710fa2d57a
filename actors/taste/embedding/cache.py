"""The vectors of one space: the most recently used in memory, and all of them in SQLite."""

from collections.abc import Mapping, Sequence
from itertools import islice

from actors.taste.embedding.meanings import PACKED, Floats, Meanings, pack_rows
from actors.taste.embedding.model import WIDEST_VECTOR
from storage import vectors
from storage.database import Database
from storage.vectors import Space

MEMORY_BYTES = 2**20
STORED_BYTES = 64 * 2**20
# What a vector's key and index entry add to it.
_OVERHEAD_BYTES = 400


class VectorCache:
    def __init__(self, database: Database, space: Space) -> None:
        self.space = space
        entry_bytes = (space.width or WIDEST_VECTOR) * PACKED.itemsize + _OVERHEAD_BYTES
        self.capacity = STORED_BYTES // entry_bytes
        self._database = database
        self._memory: dict[str, bytes] = {}
        self._memory_capacity = MEMORY_BYTES // entry_bytes

    async def look_up(self, texts: Sequence[str]) -> Meanings:
        if not self.space.width:
            return Meanings.none()
        found = self._recall(texts)
        if others := [text for text in texts if text not in found]:
            found |= await self._database.read(lambda db: vectors.load(db, self.space, others))
            # Some may have been stored while that read was under way.
            found |= self._recall(others)
        self._remember({text: found[text] for text in texts[: self._memory_capacity] if text in found})
        return Meanings(self.space.width, found)

    async def store(self, texts: Sequence[str], made: Floats) -> None:
        packed = dict(zip(texts, pack_rows(made), strict=True))
        await self._database.write(lambda db: vectors.save(db, self.space, packed, self.capacity))
        self._remember(packed)

    async def reclaim_some(self) -> bool:
        """Whether there were still vectors of another space to delete."""
        return bool(await self._database.write(lambda db: vectors.reclaim_some(db, self.space)))

    def _recall(self, texts: Sequence[str]) -> dict[str, bytes]:
        return {text: self._memory[text] for text in texts if text in self._memory}

    def _remember(self, packed: Mapping[str, bytes]) -> None:
        for text, vector in packed.items():
            self._memory.pop(text, None)
            self._memory[text] = vector
        for text in list(islice(self._memory, max(0, len(self._memory) - self._memory_capacity))):
            del self._memory[text]
