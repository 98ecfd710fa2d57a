"""A path that risk control watches closely. Once it refuses us it is left alone, also across a restart."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio
from attrs import frozen

from actors.contracts.source import Access, Blocked
from storage import notes

log = logging.getLogger(__name__)

T = TypeVar("T")

# Each refusal in a row lengthens the rest, up to this multiple.
MOST_STRIKES = 6


class RiskControl(Blocked):
    """The request looked suspicious, as opposed to coming too fast."""


@frozen
class _Rest:
    strikes: int = 0
    since_s: float = 0.0
    length_s: float = 0.0


class Guarded:
    def __init__(self, access: Access, source: str, path: str) -> None:
        self._access = access
        self._note = f"{source}:{path}"

    async def attempt(self, request: Callable[[], Awaitable[T]], *, has_detour: bool) -> T | None:
        """None while the path rests. With no detour to take, a refusal stops the whole source instead."""
        rest = await self._access.database.read(lambda db: notes.load(db, self._note, _Rest))
        if 0 <= self._access.world.now() - rest.since_s < rest.length_s:
            return None
        try:
            result = await request()
        except RiskControl as refusal:
            if not has_detour:
                raise
            log.warning("%s is resting: %s", self._note, refusal)
            strikes = min(rest.strikes + 1, MOST_STRIKES)
            await self._save(_Rest(strikes, self._access.world.now(), refusal.cool_down_s * strikes))
            return None
        if rest.strikes:
            await self._save(_Rest())
        return result

    async def _save(self, rest: _Rest) -> None:
        # Shielded, so that being stopped at this moment does not forget a rest.
        with trio.CancelScope(shield=True):
            await self._access.database.write(lambda db: notes.save(db, self._note, rest))
