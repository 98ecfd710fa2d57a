"""Keeps the lessons."""

from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.settings.keeper import SettingsKeeper
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from supervision.supervisor import Child


class Lessons:
    def __init__(self, around: Surroundings, journal: Journal, settings: SettingsKeeper) -> None:
        self._around = around

    def children(self) -> list[Child]:
        return []

    async def forget(self, selection: Selection, said: Words) -> None:
        pass

    async def share_skill(self, name: str, document: str) -> None:
        """Offers an enabled skill's SKILL.md to OpenViking, if that is set up. It never waits for the network."""

    async def withdraw_skill(self, name: str) -> None:
        pass
