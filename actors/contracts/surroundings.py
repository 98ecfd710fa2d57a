"""What every actor is given."""

from attrs import Factory, frozen

from actors.contracts.news import News, WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.presence import Presence
from actors.contracts.skill import Abilities
from actors.contracts.world import World
from storage.database import Database
from storage.settings import Settings
from supervision.broadcast import Broadcast
from supervision.latest import Latest


@frozen
class Surroundings:
    world: World
    database: Database
    platforms: Platforms
    settings: Latest[Settings]
    news: Broadcast[News]
    work: WorkBoard
    # False while a single command owns the home: nothing then starts unasked.
    scheduled: bool
    presence: Presence = Factory(Presence)
    skills: Latest[Abilities] = Factory(lambda: Latest(Abilities()))

    @property
    def shares(self) -> dict[str, int]:
        """Each source that is on, with its share of the pool."""
        chosen = self.settings.value.source
        return {
            name: chosen(name).share or source.share
            for name, source in self.platforms.sources.items()
            if source.client and chosen(name).enabled
        }
