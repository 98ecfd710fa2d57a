"""The vectors of some texts, all from one model."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# How a vector is kept, in memory and on disk.
PACKED = np.dtype("<f2")


@frozen(eq=False)
class Meanings:
    width: int
    _packed: Mapping[str, bytes]

    @staticmethod
    def none() -> "Meanings":
        return Meanings(0, {})

    def __len__(self) -> int:
        return len(self._packed)

    def __contains__(self, text: str) -> bool:
        return text in self._packed

    def of(self, texts: Sequence[str]) -> Floats:
        """A row for each text: of length 1, or all zero if its meaning is not known."""
        unknown = bytes(self.width * PACKED.itemsize)
        packed = np.frombuffer(b"".join(self._packed.get(text, unknown) for text in texts), PACKED)
        return unit_rows(packed.reshape(len(texts), self.width).astype(np.float32))


def pack_rows(vectors: Floats) -> list[bytes]:
    return [row.tobytes() for row in unit_rows(vectors).astype(PACKED)]


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
