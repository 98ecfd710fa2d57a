"""Puts any model's vectors on one scale, on which unrelated texts have a cosine near 0 in any two languages.

Left alone, unrelated titles score 0.2 in one model and 0.8 in another, and titles full of names that the
model does not know all look alike.
"""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from attrs import frozen

from actors.taste.embedding.landmarks import NONSENSE, ORDINARY
from actors.taste.embedding.meanings import Floats, unit_rows
from actors.taste.embedding.model import BATCH, UNSTEADY_WIDTH, Model
from actors.taste.meaning import Script, script_of
from storage.wording import Cause, Refusal

# A text that is this like nonsense was not understood, and is given no meaning.
UNREADABLE = 0.5

_METHOD = hashlib.sha256(repr((ORDINARY, NONSENSE, UNREADABLE)).encode()).hexdigest()[:4]


@frozen(eq=False)
class _Bearings:
    """Where a model puts the ordinary titles of one script, and which way from there its nonsense lies."""

    centre: Floats
    nonsense: Floats

    @staticmethod
    def of(ordinary: Floats, nonsense: Floats) -> "_Bearings":
        centre = unit_rows(ordinary).mean(axis=0)
        return _Bearings(centre, _unit(unit_rows(nonsense).mean(axis=0) - centre))

    def place(self, vector: Floats) -> Floats:
        own = _unit(_unit(vector) - self.centre)
        like_nonsense = float(own @ self.nonsense)
        if like_nonsense >= UNREADABLE or not vector.any():
            return np.zeros_like(vector)
        return own - like_nonsense * self.nonsense


class Calibrated:
    def __init__(self, model: Model) -> None:
        self.name = f"{model.name}#{_METHOD}"
        self._model = model
        self._bearings: dict[Script, _Bearings] = {}

    async def embed(self, texts: Sequence[str], downloading: Callable[[float], None]) -> Floats:
        placed = []
        for text, vector in zip(texts, await self._model.embed(texts, downloading), strict=False):
            script = script_of(text)
            if script not in self._bearings or self._bearings[script].centre.shape != vector.shape:
                ordinary = await self._embed_all(ORDINARY[script], len(vector), downloading)
                nonsense = await self._embed_all(NONSENSE[script], len(vector), downloading)
                self._bearings[script] = _Bearings.of(ordinary, nonsense)
            placed.append(self._bearings[script].place(vector))
        return np.stack(placed)

    async def rest(self) -> None:
        await self._model.rest()

    async def _embed_all(
        self, texts: Sequence[str], width: int, downloading: Callable[[float], None]
    ) -> Floats:
        rows: list[Floats] = []
        while batch := texts[len(rows) : len(rows) + BATCH]:
            made = await self._model.embed(batch, downloading)
            if made.shape[1] != width:
                raise Refusal(UNSTEADY_WIDTH, Cause.UPSTREAM)
            rows.extend(made)
        return np.stack(rows)


def _unit(vector: Floats) -> Floats:
    unit: Floats = unit_rows(vector[None])[0]
    return unit
