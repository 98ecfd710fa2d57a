"""Covers made small enough to show to a model."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import trio

from actors.contracts.world import World
from actors.llm.calls import Image
from actors.llm.pictures import shrunk
from actors.sources.fetching import fetch
from storage.records import Item
from storage.wording import Refusal

LONGEST_SIDE = 256
MAX_BYTES = 4 * 2**20
AT_ONCE = 4
PATIENCE_S = 15.0
_HEADERS = {"Accept": "image/*", "User-Agent": "OpenBiliClaw"}


async def small_covers(world: World, items: Sequence[Item]) -> dict[str, Image]:
    """By item key. A cover that is missing, slow or not a picture is left out."""
    covers: dict[str, Image] = {}
    fetching = trio.CapacityLimiter(AT_ONCE)

    async def get(item: Item) -> None:
        with suppress(Refusal):
            async with fetching:
                fetched = await fetch(
                    world,
                    item.cover_url,
                    _HEADERS,
                    trusted=lambda _: False,
                    redirects=True,
                    max_bytes=MAX_BYTES,
                )
                shrinking = partial(shrunk, fetched.body, LONGEST_SIDE)
                if cover := await world.blocking(shrinking, abandon_on_cancel=True):
                    covers[item.key] = cover

    with trio.move_on_after(PATIENCE_S):
        async with trio.open_nursery() as nursery:
            for item in items:
                if item.cover_url.startswith("http"):
                    nursery.start_soon(get, item)
    return covers
