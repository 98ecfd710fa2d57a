"""Saves, removals, syncs, deaths and restarts in any order: an entry is sent once at most, and every task ends."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.sources.platforms.bilibili.identity import aid_of
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.syncing import Extension, connect_x, ended, entries, post, video
from tests.actors.library.writing import allow, world_with_account
from tests.actors.test_forgetting import LOCAL
from tests.in_process import product
from tests.virtual_time import run_virtually

URLS = [video(0), video(1), post(1), post(2)]
LATER = {"kind": "watch_later"}
STEPS = st.one_of(
    st.tuples(st.sampled_from(["save", "save", "save locally", "remove", "sync one"]), st.sampled_from(URLS)),
    st.tuples(
        st.just("kill"), st.sampled_from(["syncer", "ledger", "browser", "twitter.link", "bilibili.link"])
    ),
    st.tuples(st.just("wait"), st.sampled_from([0.5, 2, 5, 20])),
    st.tuples(st.just("automatic"), st.booleans()),
    st.tuples(st.sampled_from(["sync all", "sync all", "restart", "lose an answer"]), st.none()),
)


class Life:
    def __init__(self, folder):
        self.folder, self.extension = folder, Extension()
        self.site, self.world = world_with_account()
        self.is_automatic, self.batches = False, []
        # The entries there are, those of them that the user has wanted synced, and how many such each item has had.
        self.kept, self.wanted, self.may_send = set(), set(), Counter()

    async def live(self, steps):
        async with (
            product(self.folder, world=self.world, settings=LOCAL) as app,
            trio.open_nursery() as nursery,
        ):
            nursery.start_soon(self.extension.run, app)
            await app(table.COOKIE_LOGIN, name="bilibili", cookie=self.site.cookie)
            await allow(app, "watch_later")
            await connect_x(app)
            await app(table.SWITCH_SOURCE, name="twitter", enabled=False)
            await app(table.SWITCH_SOURCE, name="bilibili", enabled=False)
            nursery.cancel_scope.cancel()
        steps, is_over = iter(steps), False
        while not is_over:
            async with (
                product(self.folder, world=self.world, scheduled=True) as app,
                trio.open_nursery() as nursery,
            ):
                nursery.start_soon(self.extension.run, app)
                app.tree.browser.attend()
                for step, detail in steps:
                    if step == "restart":
                        break
                    await self._take(app, step, detail)
                else:
                    await self._check(app)
                    is_over = True
                nursery.cancel_scope.cancel()

    async def _take(self, app, step, detail):
        match step:
            case "save" | "save locally":
                await app(table.SAVE, content_url=detail, local_only=step != "save", **LATER)
                self._want({detail} - self.kept if self.is_automatic and step == "save" else set())
                self.kept.add(detail)
            case "remove":
                await app(table.UNSAVE, item_key=detail, **LATER)
                self.kept, self.wanted = self.kept - {detail}, self.wanted - {detail}
            case "sync one" | "sync all":
                named = [detail] if detail else []
                with suppress(Refusal):
                    self.batches.append(await app(table.SYNC_SAVED, item_keys=named, **LATER))
                    self._want(set(named) or self.kept)
            case "automatic":
                self.is_automatic = (await app(table.SWITCH_AUTO_SYNC, enabled=detail))["enabled"]
            case "kill":
                app.tree.supervisor.kill(detail)
            case "lose an answer":
                self.site.mishaps, self.extension.mishaps = ["lost"], ["lost"]
            case "wait":
                await trio.sleep(detail)

    def _want(self, urls):
        self.may_send.update(urls - self.wanted)
        self.wanted |= urls

    def _sent(self, url):
        content_id = url.rpartition("/")[2]
        given_out = sum(
            bool(task.save) and task.save.content_id == content_id for task in self.extension.tasks
        )
        return given_out + sum(form["aid"] == str(aid_of(content_id)) for _, form in self.site.posts)

    async def _check(self, app):
        await trio.sleep(1200)
        for batch in self.batches:
            await ended(app, batch)
        for url in URLS:
            assert self._sent(url) <= self.may_send[url], url
        there = {*self.site.watch_later, *(content_id for _, content_id in self.extension.presses)}
        for entry in await entries(app, **LATER):
            is_wanted = any(url.endswith(entry["content_id"]) for url in self.wanted)
            assert (
                is_wanted
                == bool(entry["sync_task_id"])
                == (entry["sync_status"] not in ("pending", "syncing"))
            )
            assert entry["content_id"] in there or not entry["sync_status"].endswith("synced")


def _begun(url, *then):
    return [("save", url), ("lose an answer", None), ("sync all", None), ("wait", 20), ("wait", 5), *then]


@settings(max_examples=4)
@given(st.lists(STEPS, min_size=8, max_size=20))
@example(_begun(URLS[0], ("restart", None), ("wait", 20), ("sync all", None)))
@example(_begun(URLS[2], ("kill", "syncer"), ("wait", 5), ("sync one", URLS[2]), ("kill", "ledger")))
@example([("save", URLS[0]), ("sync all", None), ("kill", "syncer"), ("wait", 20), ("sync one", URLS[0])])
@example(
    [("save", URLS[0]), ("automatic", True), ("save locally", URLS[1]), ("save", URLS[2]), ("restart", None)]
)
def test_an_entry_is_sent_once_at_most_and_only_when_wanted(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(Life(Path(folder)).live, steps)
