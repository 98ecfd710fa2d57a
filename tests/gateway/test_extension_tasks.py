"""How tasks pass over the extension's WebSocket, in-process and on virtual time."""

import json
from contextlib import asynccontextmanager

import trio

from actors.sources.browser_queue import LEASE_S
from supervision.groups import ungrouped
from tests.actors.sources.test_browser_queue import running, search
from tests.visiting import EXTENSION, Door


class Socket:
    def __init__(self, connection):
        self._connection = connection

    async def say(self, kind, **fields):
        await self._connection.send(json.dumps({"type": kind, **fields}))

    async def offer(self, sources=("one", "two"), idle=True):
        """A heartbeat, and the task that comes of it, if any."""
        await self.say("Here", sources=sources, idle=idle)
        return await self.task()

    async def task(self):
        with trio.move_on_after(1):
            while (message := json.loads(await self._connection.receive()))["type"] != "Task":
                assert message["type"] != "Problem", message
            return message
        return None


@asynccontextmanager
async def connected(door, extension):
    headers = {
        "Origin": EXTENSION,
        "Host": "127.0.0.1:8420",
        "Authorization": extension.headers["Authorization"],
    }
    opening = door.server.test_client().websocket(
        "/api/extension/socket", headers=headers, scope_base={"client": ("127.0.0.1", 50_000)}
    )
    with ungrouped():
        async with opening as connection:
            yield Socket(connection)


@asynccontextmanager
async def searching(folder):
    """Yield a connected socket, and a function that starts a search whose outcome joins the list."""
    async with running(folder) as app, trio.open_nursery() as nursery:
        door, outcomes = Door(app), []
        async with connected(door, await door.paired()) as socket:
            await socket.offer(idle=False)
            yield socket, lambda name: nursery.start_soon(search, app, name, outcomes), outcomes
        nursery.cancel_scope.cancel()


async def test_a_task_is_pushed_only_to_an_idle_browser_that_has_its_site_on(tmp_path, autojump_clock):
    async with searching(tmp_path) as (socket, start, outcomes):
        start("one")
        assert await socket.task() is None and await socket.offer(["two"]) is None
        first = await socket.offer()
        start("two")
        page = "汉" * 2_000_000
        await socket.say("Finished", token=first["token"], visit={"html": page})
        assert await socket.task() is None and outcomes == [page]
        assert (first["source"], (await socket.offer())["source"]) == ("one", "two")


async def test_an_idle_browser_gets_a_new_task_without_asking(tmp_path, autojump_clock):
    async with searching(tmp_path) as (socket, start, _):
        assert await socket.offer() is None
        start("two")
        assert (await socket.task())["task"]["url"] == "https://site.example/?q=x"


async def test_an_abandoned_task_is_given_again_at_once_but_not_for_ever(tmp_path, autojump_clock):
    async with searching(tmp_path) as (socket, start, outcomes):
        start("one")
        first = await socket.offer()
        await socket.say("Abandoned", token=first["token"])
        second = await socket.offer()
        await socket.say("Finished", token=first["token"], visit={"html": "stale"})
        await socket.say("Abandoned", token=first["token"])
        assert await socket.offer() is None and not outcomes
        await socket.say("Abandoned", token=second["token"])
        assert await socket.offer() is None and "could not open" in outcomes[0]


async def test_a_heartbeat_renews_a_lease_that_ran_out(tmp_path, autojump_clock):
    async with searching(tmp_path) as (socket, start, _):
        start("one")
        first, given_s = await socket.offer(), trio.current_time()
        while (again := await socket.offer()) is None:
            assert trio.current_time() - given_s < LEASE_S + 21
            await trio.sleep(19)
        assert trio.current_time() - given_s >= LEASE_S and again["token"] != first["token"]
