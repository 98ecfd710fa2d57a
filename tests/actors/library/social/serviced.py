"""A product whose social service is the stand-in."""

from contextlib import asynccontextmanager

from gateway.operations import table
from tests.in_process import product
from tests.standins.social import COVER, FEED, KEY, SocialService, tune

ADDRESS = "http://social.lan"


async def set_up(app, part, **settings):
    return await app(table.SET_UP_SOCIAL, part=part, settings=settings)


async def connect(app, *, allowed=True):
    for part, settings in (("feed", FEED), ("cover", COVER)):
        shown = await set_up(app, part, enabled=True, base_url=ADDRESS, api_key=KEY, **settings)
        first, *others = shown["not_allowed"]
        await app(table.PERMIT, outlet=shown["outlet"], action=first, also=others, allowed=allowed)


@asynccontextmanager
async def serviced(folder, *, allowed=True):
    service = SocialService()
    hosts = dict.fromkeys(("social.lan", "files.lan", "social.example"), service)
    async with product(folder, hosts) as app:
        await connect(app, allowed=allowed)
        yield app, service


async def add(app, number, name="song.wav", frames=50):
    path = app.tree.home.root / name
    path.write_bytes(tune(number, frames))
    added = await app(table.ADD_AUDIO, path=str(path))
    path.unlink()
    return added["id"]


async def submit(app, number, name="song.wav"):
    return await app(table.SUBMIT_COVER, request_id=f"s{number}", audio=await add(app, number, name))


async def states(app):
    """Oldest first."""
    return [job["state"] for job in reversed((await app(table.COVER_JOBS))["jobs"])]
