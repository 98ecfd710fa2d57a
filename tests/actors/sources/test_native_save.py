"""A save is given to a browser once, whatever becomes of its lease or of the daemon."""

import pytest
import trio

from actors.contracts.browsing import Ending, SaveOutcome, Visit
from actors.sources.browser_queue import LEASE_S, PATIENCE_S
from storage.saved import SavedList
from tests.in_process import product
from tests.standins.network import virtual_world

POST = "https://x.com/beans/status/1900000000000000001"


def running(folder):
    return product(folder, world=virtual_world(seed=len(list(folder.iterdir()))))


async def save(app, results, url=POST):
    identity = app.tree.around.platforms.identify(url)
    results.append(
        await app.tree.supplies[identity.platform].link.save_natively(identity, SavedList.FAVORITE)
    )


async def claims(app, seconds):
    """What a browser that keeps asking is given."""
    leases = []
    for _ in range(int(seconds // 10)):
        await trio.sleep(10)
        leases += filter(None, [await app.tree.browser.claim()])
    return leases


async def begin(app, nursery):
    app.tree.browser.attend()
    nursery.start_soon(save, app, results := [])
    await trio.sleep(10)
    return results


@pytest.mark.parametrize("is_given_back", [False, True])
async def test_a_lease_that_ends_without_a_result_is_unknown_for_good(
    tmp_path, autojump_clock, is_given_back
):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        results = await begin(app, nursery)
        [lease] = await claims(app, 10)
        if is_given_back:
            await app.tree.browser.release(lease.token)
        assert not await claims(app, 3 * LEASE_S)
        assert not await app.tree.browser.deliver(lease.token, Visit(saving=SaveOutcome.SAVED))
    assert results[0].outcome is SaveOutcome.UNKNOWN


@pytest.mark.parametrize("outcome", [SaveOutcome.UNKNOWN, SaveOutcome.SAVED])
async def test_asking_again_after_a_restart_finds_the_first_attempt(tmp_path, autojump_clock, outcome):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await begin(app, nursery)
        [lease] = await claims(app, 10)
        nursery.cancel_scope.cancel()
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        if outcome is SaveOutcome.SAVED:
            await app.tree.browser.deliver(lease.token, Visit(saving=outcome))
        results = await begin(app, nursery)
        assert not await claims(app, 3 * LEASE_S)
    assert results[0].outcome is outcome


async def test_a_save_that_nobody_waits_for_is_never_begun(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await begin(app, nursery)
        assert await app.rows("SELECT claims FROM browser_tasks") == [(0,)]
        nursery.cancel_scope.cancel()
    async with running(tmp_path) as app:
        assert not await claims(app, 20) and not await app.rows("SELECT * FROM browser_tasks")


async def test_what_no_browser_took_was_not_pressed(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        await save(app, absent := [])
        assert absent[0].outcome is SaveOutcome.NOT_PRESSED and "not connected" in absent[0].why.en
        results = await begin(app, nursery)
        await trio.sleep(PATIENCE_S + 60)
        assert results[0].outcome is SaveOutcome.NOT_PRESSED and not await claims(app, 20)


async def test_a_captcha_rests_the_source_and_the_next_save_opens_no_tab(tmp_path, autojump_clock):
    async with running(tmp_path) as app, trio.open_nursery() as nursery:
        results = await begin(app, nursery)
        [lease] = await claims(app, 10)
        await app.tree.browser.deliver(lease.token, Visit(Ending.CHALLENGE, saving=SaveOutcome.NOT_PRESSED))
        await save(app, results)
    assert [(one.outcome, "captcha" in one.why.en) for one in results] == [
        (SaveOutcome.NOT_PRESSED, True)
    ] * 2


async def test_other_sites_and_kinds_are_unsupported(tmp_path, autojump_clock):
    async with running(tmp_path) as app:
        await save(app, results := [], "https://www.zhihu.com/question/7")
        await save(app, results, "https://m.weibo.cn/detail/5200000000000002")
    assert [one.outcome for one in results] == [SaveOutcome.UNSUPPORTED] * 2
