"""One source's real link, with a real database and settings, for testing its client."""

from contextlib import asynccontextmanager, closing

from actors.contracts.news import WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from actors.settings.keeper import SettingsKeeper
from actors.sources.browser_queue import BrowserQueue
from actors.sources.link import Link
from actors.sources.platforms import built_in_sources
from storage.database import Database
from storage.home import Home
from storage.settings_file import load_settings
from supervision.broadcast import Broadcast
from supervision.latest import Latest
from supervision.supervisor import Child, Supervisor
from tests.standins.browser import extension_on


async def no_model(question, rows, asked_by_user):
    return None


@asynccontextmanager
async def linked(name, folder, world, *, browser=None, choose=no_model):
    """Yield the running link of a source that is turned on. Entering again on one folder is a restart.

    `browser` takes a task and gives a visit, as the extension would.
    """
    home, news, platforms = Home(folder), Broadcast(), Platforms(built_in_sources())
    with closing(Database(home.database, world.blocking)) as database:
        around = Surroundings(
            world, database, platforms, Latest(load_settings(home)), news, WorkBoard(news), False
        )
        settings = SettingsKeeper(around, home)
        queue = BrowserQueue(around)
        link = Link(around, platforms.sources[name], settings, queue, choose)
        actors = {"settings": settings, "browser": queue, "link": link}
        root = Supervisor("test", [Child(role, one.run, one.mailbox) for role, one in actors.items()])
        async with root.running(), extension_on(queue, browser and {name: browser}):
            await settings.switch_source(name, on=True)
            yield link
            assert [actor.last_error for actor in root.statistics()] == ["", "", ""]
