"""The covers that were fetched lately, in memory alone, so that none outlives what was forgotten."""

from collections.abc import Awaitable, Callable

import trio
from attrs import Factory, define, frozen

from storage.wording import Refusal

# Browsers keep their own copies. This is for a second page or a phone that shows the same cards.
MOST_BYTES = 4 * 2**20
MOST_IMAGES = 128
LARGEST_KEPT = 2**19
KEPT_FOR_S = 3600.0


@frozen
class Image:
    content_type: str
    body: bytes


@define
class _Fetch:
    done: trio.Event = Factory(trio.Event)
    # None if whoever was fetching went away.
    outcome: Image | Refusal | None = None


class ImageCache:
    def __init__(self) -> None:
        self._epoch = 0
        # With when each expires, the least recently used first.
        self._kept: dict[str, tuple[Image, float]] = {}
        self._fetches: dict[str, _Fetch] = {}

    async def get(self, url: str, epoch: int, download: Callable[[], Awaitable[Image]]) -> Image:
        """`epoch` is that of forgetting. Callers that ask at once share one download, and its failure."""
        if epoch > self._epoch:
            self._epoch, self._kept = epoch, {}
        if (kept := self._kept.pop(url, None)) and trio.current_time() < kept[1]:
            self._kept[url] = kept
            return kept[0]
        while another := self._fetches.get(url):
            await another.done.wait()
            if isinstance(another.outcome, Refusal):
                raise another.outcome
            if another.outcome:
                return another.outcome
        ours = self._fetches[url] = _Fetch()
        try:
            image = ours.outcome = await download()
        except Refusal as refusal:
            ours.outcome = refusal
            raise
        finally:
            del self._fetches[url]
            ours.done.set()
        if epoch == self._epoch and len(image.body) <= LARGEST_KEPT:
            self._keep(url, image)
        return image

    def _keep(self, url: str, image: Image) -> None:
        self._kept[url] = image, trio.current_time() + KEPT_FOR_S
        while (
            len(self._kept) > MOST_IMAGES or sum(len(one.body) for one, _ in self._kept.values()) > MOST_BYTES
        ):
            del self._kept[next(iter(self._kept))]
