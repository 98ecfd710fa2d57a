"""Browser tasks are leased one at a time, checked when they are claimed, and outlast a restart."""

import pytest
import trio

from actors.contracts.browsing import BrowserTask, Ending, Visit
from actors.contracts.source import Pacing, Searches, Source
from actors.sources import browser_queue
from gateway.operations import table
from storage.wording import Refusal, Text
from tests.in_process import product
from tests.standins.network import virtual_world


class Client:
    def __init__(self, access):
        self._access = access

    async def search(self, text, page):
        return [(await self._access.visit(BrowserTask("search", f"https://site.example/?q={text}"))).html]


SOURCES = [
    Source(
        name,
        Text(name, name),
        hosts=("site.example",),
        client=Client,
        uses_browser=True,
        pacing=Pacing(gap_s=30),
    )
    for name in ("one", "two")
]


def running(folder):
    settings = (
        "" if (folder / "config.toml").exists() else "sources.one.enabled = true\nsources.two.enabled = true"
    )
    return product(folder, settings=settings, world=virtual_world(seed=len(settings)), extra_sources=SOURCES)


async def search(app, name, outcomes):
    try:
        outcomes += await app.tree.supplies[name].link.use(Searches, lambda client: client.search("x", 1))
    except Refusal as refusal:
        outcomes.append(refusal.text.en)


async def claim(app, source="any"):
    await trio.sleep(1)
    return (await app(table.NEXT_TASK, source=source))["task"]


async def deliver(app, task, **visit):
    accepted = (await app(table.TASK_RESULT, source=task["source"], token=task["token"], visit=visit))[
        "accepted"
    ]
    await trio.sleep(1)
    return accepted


async def test_with_no_extension_nothing_is_queued_and_the_source_says_why(tmp_path, autojump_clock):
    async with running(tmp_path) as app:
        await search(app, "one", outcomes := [])
        assert "not connected" in outcomes[0] and await claim(app) is None


async def test_one_tab_at_a_time_and_each_source_at_its_own_pace(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await claim(app)
        outcomes = []
        for name in ("one", "one", "two"):
            nursery.start_soon(search, app, name, outcomes)
        first = await claim(app, "one")
        assert first["url"] == "https://site.example/?q=x" and await claim(app) is None
        await deliver(app, first, html="a", responses=[{"url": "u", "status": 200, "body": "\ud83d"}])
        await deliver(app, await claim(app), html="b")
        assert await claim(app) is None
        await trio.sleep(30)
        await deliver(app, await claim(app), html="c")
        assert outcomes == ["a", "b", "c"]


async def test_a_source_that_was_switched_off_meanwhile_opens_no_tab(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await claim(app)
        nursery.start_soon(search, app, "one", outcomes := [])
        await trio.sleep(1)
        await app(table.SWITCH_SOURCE, name="one", enabled=False)
        assert await claim(app) is None
    assert outcomes == ["one is turned off."]


async def test_a_lease_runs_out_across_a_restart_and_a_late_answer_does_no_harm(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await claim(app)
        nursery.start_soon(search, app, "one", [])
        lost = await claim(app)
        nursery.cancel_scope.cancel()
    async with running(tmp_path) as app:
        assert await claim(app) is None
        await trio.sleep(browser_queue.LEASE_S)
        again = await claim(app)
        assert not await deliver(app, lost, html="late") and await deliver(app, again, html="in time")
        await search(app, "one", outcomes := [])
        assert outcomes == ["in time"] and await app.rows("SELECT * FROM browser_tasks") == []


async def test_a_task_that_is_never_answered_gives_way(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await claim(app)
        nursery.start_soon(search, app, "one", outcomes := [])
        claims = [task for _ in range(230) if (task := await claim(app))]
        assert len(claims) == browser_queue.MOST_CLAIMS and "could not open" in outcomes[0]


async def test_a_captcha_that_came_while_nobody_waited_still_cools_the_source_down(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await claim(app)
        nursery.start_soon(search, app, "one", [])
        task = await claim(app)
        nursery.cancel_scope.cancel()
    async with running(tmp_path) as app:
        await app.tree.browser.deliver(task["token"], Visit(Ending.CHALLENGE))
        app.tree.browser.attend()
        link = app.tree.supplies["one"].link
        with pytest.raises(Refusal, match=r"captcha.*rests for 60"):
            await link.use(Searches, lambda client: client.search("something else", 1))
        assert await claim(app) is None
