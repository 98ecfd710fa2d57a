"""Writes reports, when asked and on schedule."""

from actors.contracts.surroundings import Surroundings
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.home import Home
from supervision.supervisor import Child


class Reporter:
    def __init__(self, around: Surroundings, home: Home, journal: object) -> None:
        self._around = around

    def children(self) -> list[Child]:
        return []

    async def forget(self, selection: Selection, said: Words) -> None:
        pass
