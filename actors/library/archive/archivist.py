"""Turns links into kept pages."""

from collections.abc import Mapping

from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.llm.models import Models
from actors.sources.link import Link
from actors.taste.learner import Learner
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.home import Home
from supervision.supervisor import Child


class Archivist:
    def __init__(
        self,
        around: Surroundings,
        home: Home,
        links: Mapping[str, Link],
        models: Models,
        journal: Journal,
        learner: Learner,
    ) -> None:
        self._around = around

    def children(self) -> list[Child]:
        return []

    async def forget(self, selection: Selection, said: Words) -> None:
        pass
