"""Answers that were had lately, in memory alone, so that turning a page asks for nothing twice."""

from collections.abc import Hashable
from typing import Generic, TypeVar

import trio

T = TypeVar("T")

KEPT_FOR_S = 600.0


class Recent(Generic[T]):
    def __init__(self, most: int) -> None:
        self._most = most
        # With when each expires, the oldest first.
        self._kept: dict[Hashable, tuple[T, float]] = {}

    def get(self, key: Hashable) -> T | None:
        kept = self._kept.get(key)
        return kept[0] if kept and trio.current_time() < kept[1] else None

    def keep(self, key: Hashable, value: T) -> T:
        self._kept.pop(key, None)
        self._kept[key] = value, trio.current_time() + KEPT_FOR_S
        if len(self._kept) > self._most:
            del self._kept[next(iter(self._kept))]
        return value
