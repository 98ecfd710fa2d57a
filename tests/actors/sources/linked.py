"""One source's real link, with a real database and settings, for testing its client."""

from contextlib import asynccontextmanager, closing

from actors.contracts.news import WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from actors.settings.keeper import SettingsKeeper
from actors.sources.link import Link
from actors.sources.platforms import built_in_sources
from storage.database import Database
from storage.home import Home
from storage.settings_file import load_settings
from supervision.broadcast import Broadcast
from supervision.latest import Latest
from supervision.supervisor import Child, Supervisor


@asynccontextmanager
async def linked(name, folder, world):
    """Yield the running link of a source that is turned on. Entering again on one folder is a restart."""
    home, news, platforms = Home(folder), Broadcast(), Platforms(built_in_sources())
    with closing(Database(home.database, world.blocking)) as database:
        around = Surroundings(
            world, database, platforms, Latest(load_settings(home)), news, WorkBoard(news), False
        )
        settings = SettingsKeeper(around, home)
        link = Link(around, platforms.sources[name], settings)
        root = Supervisor(
            "test", [Child("settings", settings.run, settings.mailbox), Child("link", link.run, link.mailbox)]
        )
        async with root.running():
            await settings.switch_source(name, on=True)
            yield link
            assert [actor.last_error for actor in root.statistics()] == ["", ""]
