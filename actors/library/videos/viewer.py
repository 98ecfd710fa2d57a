"""Reads a video's parts, subtitles, comments and frames."""

from collections.abc import Mapping

from actors.contracts.surroundings import Surroundings
from actors.llm.models import Models
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from actors.sources.look_up import look_up
from storage.records import Item


class Viewer:
    def __init__(
        self, around: Surroundings, links: Mapping[str, Link], models: Models, profiler: Profiler
    ) -> None:
        self._around, self._links = around, links

    async def item_named(self, named: str) -> Item:
        """From a link, a short link, share text or a bare id."""
        identity = self._around.platforms.from_id(named.strip())
        return await look_up(self._around, self._links, identity.url if identity else named.strip(), "")
