"""The embedder alone, supervised, on a real database."""

from contextlib import asynccontextmanager, closing

from attrs import evolve

from actors.contracts.news import WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from actors.taste.embedding.embedder import Embedder
from storage.database import Database
from storage.settings import EmbeddingSettings, Settings
from supervision.broadcast import Broadcast
from supervision.latest import Latest
from supervision.supervisor import Child, Supervisor


class Running:
    def __init__(self, around, scrub):
        self.around = around
        self.embedder = Embedder(around, scrub)
        self.supervisor = Supervisor("test", [Child("embedder", self.embedder.run, self.embedder.mailbox)])
        self.vectors = self.embedder.vectors

    @property
    def state(self):
        return self.embedder.state.value

    @property
    def revision(self):
        return self.embedder.revision.value

    def choose(self, **changes):
        settings = self.around.settings
        settings.publish(evolve(settings.value, embedding=evolve(settings.value.embedding, **changes)))

    async def stored(self):
        """How many vectors there are of each width."""
        query = "SELECT width, count(*) FROM vectors GROUP BY width"
        return dict(await self.around.database.read(lambda db: db.execute(query).fetchall()))


@asynccontextmanager
async def embedder(home, world, *, scheduled=True, scrub=None, **chosen):
    """Entering again on one home is a restart."""
    news, settings = Broadcast(), Latest(Settings(embedding=EmbeddingSettings(**chosen)))
    with closing(Database(home / "vectors.db", world.blocking)) as database:
        around = Surroundings(world, database, Platforms([]), settings, news, WorkBoard(news), scheduled)
        running = Running(around, scrub)
        async with running.supervisor.running():
            yield running
            assert running.supervisor.statistics()[0].last_error in ("", "killed")
