"""A save is given to a browser once, for the permitted account, whatever becomes of its lease or of the daemon."""

from contextlib import asynccontextmanager

import pytest
import trio

from actors.contracts.browsing import BrowserTask, Ending, Save, SaveOutcome, Visit
from gateway.operations import table
from storage.saved import SavedList
from tests.actors.library.syncing import (
    Extension,
    connect_x,
    ended,
    entries,
    keep,
    post,
    start,
    synced,
    video,
)
from tests.actors.library.writing import allow, world_with_account
from tests.actors.test_forgetting import LOCAL
from tests.in_process import product

SYNCED, UNKNOWN = ("synced", ""), ("failed", "outcome_unknown")
TUBE = "https://www.youtube.com/watch?v=aaaaaaaaaa1"


@pytest.fixture
def extension():
    return Extension()


@asynccontextmanager
async def browsing(folder, extension, *, is_restart=False):
    site, world = world_with_account(seed=is_restart)
    async with (
        product(folder, world=world, scheduled=is_restart, settings="" if is_restart else LOCAL) as app,
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(extension.run, app)
        if not is_restart:
            await connect_x(app)
            await app(table.SWITCH_SOURCE, name="twitter", enabled=False)
        app.site = site
        yield app
        nursery.cancel_scope.cancel()


async def only_write(app):
    [write] = (await app(table.WRITES))["items"]
    return write


async def test_watch_later_goes_to_the_only_list_that_the_site_has(tmp_path, autojump_clock, extension):
    async with browsing(tmp_path, extension) as app:
        await keep(app, post(1), kind="watch_later")
        assert await synced(app, kind="watch_later") == [SYNCED]
        [entry] = await entries(app, "watch_later")
        told = [entry[name] for name in ("requested_action", "resolved_action", "resolved_target")]
        assert (
            told == ["watch_later", "favorite", "X's bookmarks"]
            and "no watch-later" in entry["sync_sentence"]
        )
        await keep(app, post(1))
        assert await synced(app) == [("already_synced", "")] and len(extension.presses) == 1


@pytest.mark.parametrize(("handle", "said"), [("other", "as @other, not @me"), ("", "Log in to X")])
async def test_nothing_is_saved_in_another_account_or_in_none(
    tmp_path, autojump_clock, extension, handle, said
):
    async with browsing(tmp_path, extension) as app:
        await keep(app, post(1), post(2))
        extension.handle, extension.tasks = handle, []
        assert await synced(app) == [("login_required", "login_required")] * 2
        assert [task.kind for task in extension.tasks] == ["account"]
        assert said in (await entries(app))[1]["error_message"]


async def test_permission_does_not_pass_to_the_next_account(tmp_path, autojump_clock, extension):
    async with browsing(tmp_path, extension) as app:
        await keep(app, post(1))
        extension.handle = "other"
        await app(table.COOKIE_LOGIN, name="twitter", cookie="")
        assert await synced(app) == [("failed", "permission_required")]
        await app(table.LOG_OUT, name="twitter")
        assert await synced(app) == [("login_required", "login_required")] and not extension.presses
        assert "connect that account" in (await entries(app))[0]["error_message"]


async def test_a_lost_lease_is_unknown_until_a_look_finds_the_save(tmp_path, autojump_clock, extension):
    async with browsing(tmp_path, extension) as app:
        await keep(app, post(1))
        extension.mishaps = ["lost"]
        assert await synced(app) == [UNKNOWN]
        await app(table.CHECK_WRITE, id=(await only_write(app))["id"])
        assert (await entries(app))[0]["sync_status"] == "synced"
    assert [task.kind for task in extension.tasks if task.kind != "account"] == ["save", "look"]


async def test_a_restart_gives_out_no_save_twice_and_waits_for_the_browser(
    tmp_path, autojump_clock, extension
):
    async with browsing(tmp_path, extension) as app:
        await keep(app, post(1), post(2))
        extension.mishaps = ["lost"]
        batch = await start(app)
        await trio.sleep(60)
        assert len(extension.presses) == 1
    extension.is_there = False
    async with browsing(tmp_path, extension, is_restart=True) as app:
        await trio.sleep(30)
        extension.is_there = True
        assert [one["error_code"] for one in await ended(app, batch)] == ["outcome_unknown", ""]
    assert sum(task.kind == "save" for task in extension.tasks) == 2


@pytest.mark.parametrize(
    ("visit", "statuses", "state"),
    [
        (Visit(Ending.CHALLENGE, saving=SaveOutcome.NOT_PRESSED), ["rate_limited"] * 2, "refused"),
        (Visit(Ending.CHALLENGE), ["failed", "rate_limited"], "unknown"),
        (Visit(Ending.LOGGED_OUT), ["failed", "synced"], "unknown"),
        (Visit(Ending.FAILED, saving=SaveOutcome.NOT_PRESSED), ["failed", "synced"], "refused"),
        (Visit(saving=SaveOutcome.NOT_PRESSED), ["failed", "synced"], "refused"),
        (Visit(saving=SaveOutcome.UNSUPPORTED), ["unsupported"] * 2, "refused"),
    ],
)
async def test_only_what_certainly_pressed_nothing_is_declined(
    tmp_path, autojump_clock, extension, visit, statuses, state
):
    async with browsing(tmp_path, extension) as app:
        await keep(app, post(1), post(2))
        extension.mishaps = [visit]
        assert [status for status, _ in await synced(app)] == statuses
        assert (await app(table.WRITES))["items"][-1]["state"] == state


async def test_a_browser_that_takes_nothing_holds_up_no_other_platform(tmp_path, autojump_clock, extension):
    async with browsing(tmp_path, extension) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=app.site.cookie)
        await allow(app, "favorite")
        await app(table.PERMIT, outlet="youtube", action="favorite", allowed=True)
        await keep(app, TUBE, video(0))
        extension.is_there = False
        batch = await start(app)
        await trio.sleep(60)
        assert [one["sync_status"] for one in await entries(app)] == ["syncing", "synced"]
        assert [line.message.en for line in app.tree.around.work.current] == ["Syncing to YouTube (1 to go)…"]
        assert (await ended(app, batch))[0]["status"] == "extension_required"
        assert await synced(app) == [("extension_required", "extension_required")]
        assert not await app.tree.browser.claim()


async def test_a_save_that_nobody_waits_for_is_never_begun(tmp_path, autojump_clock, extension):
    async with browsing(tmp_path, extension) as app:
        await app(table.PERMIT, outlet="youtube", action="favorite", allowed=True)
        await keep(app, TUBE)
        extension.is_there = False
        await start(app)
        await trio.sleep(10)
        assert await app.rows("SELECT claims FROM browser_tasks") == [(0,)]
        assert (await only_write(app))["state"] == "sending"
    extension.is_there = True
    async with browsing(tmp_path, extension, is_restart=True) as app:
        await trio.sleep(120)
    assert not extension.presses


async def test_other_sites_and_kinds_stay_local(tmp_path, autojump_clock, extension):
    async with browsing(tmp_path, extension) as app:
        await keep(app, "https://www.zhihu.com/question/7", "https://m.weibo.cn/detail/5200000000000002")
        assert await synced(app) == [("unsupported", "unsupported_content_type")] * 2


async def test_the_queue_takes_no_save_but_from_the_ledger(tmp_path, autojump_clock, extension):
    task = BrowserTask("save", post(1), save=Save("a", "1", SavedList.FAVORITE))
    async with browsing(tmp_path, extension) as app:
        with pytest.raises(AssertionError):
            await app.tree.browser.visit("twitter", task, asked_by_user=True)
        with pytest.raises(AssertionError):
            await app.tree.browser.visit_once("twitter", task, 10)
