"""Sync tasks and automatic sync, against the stand-in Bilibili."""

import uuid

import pytest
import trio

from gateway.operations import table
from storage import syncs
from storage.forgetting.selection import Selection
from storage.wording import Cause, Refusal
from tests.actors.library.syncing import ended, entries, keep, start, synced, video
from tests.actors.library.writing import VIDEO, VIDEOS, allow, logged_in, world_with_account
from tests.actors.test_forgetting import LOCAL, files_holding
from tests.in_process import product

PAGE = "https://example.com/letter"
LATER = {"kind": "watch_later"}
SYNCED = ("synced", "")


async def test_a_task_returns_at_once_and_asking_again_sends_nothing_more(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "favorite") as (app, site):
        [key, _] = await keep(app, video(0), video(1))
        await trio.sleep(600)
        batch, twin = await start(app, key, key), await start(app, video(0))
        assert uuid.UUID(batch["task_id"]).version == 4 and batch["items"][0]["status"] == "pending"
        assert not site.posts
        assert (
            await ended(app, batch)
            == await ended(app, twin)
            == [
                {
                    "item_key": key,
                    "status": "synced",
                    "resolved_action": "favorite",
                    "resolved_target": "the private Bilibili folder “OpenBiliClaw”",
                    "error_code": "",
                    "error_message": "",
                    "title": video(0),
                }
            ]
        )
        done, untouched = await entries(app)
        assert done["sync_task_id"] == batch["task_id"] and done["synced_at"] >= done["last_attempt_at"]
        assert (untouched["sync_status"], untouched["sync_task_id"], untouched["synced_at"]) == (
            "pending",
            "",
            None,
        )
        assert await synced(app, key) == [SYNCED] and len(site.posts) == 2
        assert await synced(app) == [SYNCED] and await synced(app) == []
        assert [(one["private"], len(one["videos"])) for one in site.folders.values()] == [(True, 2)]


async def test_removing_leaves_the_platform_alone_and_a_new_entry_finds_it_there(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "favorite") as (app, site):
        await keep(app, video(0))
        await synced(app)
        await app(table.UNSAVE, kind="favorite", item_key=video(0))
        await trio.sleep(600)
        assert len(site.posts) == 2
        await keep(app, video(0))
        assert await synced(app) == [("already_synced", "")]


async def test_a_bad_selection_syncs_nothing_and_a_missing_task_is_told(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "favorite") as (app, _):
        [key] = await keep(app, video(0))
        for named, kind in (
            ([key, "bilibili:no"], "favorite"),
            ([key], "watch_later"),
            ([key] * 501, "favorite"),
        ):
            with pytest.raises(Refusal) as refused:
                await start(app, *named, kind=kind)
            assert refused.value.cause is Cause.INVALID
        with pytest.raises(Refusal) as refused:
            await app(table.SYNC_TASK, task_id=str(uuid.UUID(int=1)))
        assert refused.value.cause is Cause.MISSING and not await app.rows("SELECT * FROM syncs")


async def test_without_permission_nothing_is_sent_and_other_kinds_stay_local(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "favorite") as (app, site):
        await keep(app, video(0), video(1), PAGE, "https://www.bilibili.com/read/cv1", **LATER)
        refused, local = ("failed", "permission_required"), ("unsupported", "unsupported_content_type")
        assert await synced(app, **LATER) == [refused, refused, local, local] and not site.posts
        first, _, page, _ = await entries(app, **LATER)
        assert first["can_sync"] and "Receipts" in first["sync_sentence"]
        assert not page["can_sync"] and "stays on this computer" in page["sync_sentence"]
        await allow(app, "watch_later")
        assert await synced(app, **LATER) == [SYNCED] * 2


@pytest.mark.parametrize(("code", "status"), [(-101, "login_required"), (-412, "rate_limited")])
async def test_a_logout_or_a_cool_down_ends_the_rest(tmp_path, autojump_clock, code, status):
    async with logged_in(tmp_path, "watch_later") as (app, site):
        await keep(app, *map(video, range(3)), **LATER)
        site.mishaps = [code]
        assert await synced(app, **LATER) == [(status, status)] * 3
        assert (await app(table.WRITES))["total"] == 1


async def test_one_item_that_is_turned_down_does_not_stop_the_next(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "watch_later") as (app, site):
        await keep(app, video(0), video(1), **LATER)
        site.mishaps = [90003]
        assert await synced(app, **LATER) == [("failed", "failed"), SYNCED]


@pytest.mark.parametrize("mishap", ["lost", "dropped"])
async def test_an_unknown_write_is_not_tried_again_and_follows_the_ledger(tmp_path, autojump_clock, mishap):
    async with logged_in(tmp_path, "watch_later") as (app, site):
        [key] = await keep(app, video(0), **LATER)
        site.mishaps, unknown = [mishap], [("failed", "outcome_unknown")]
        assert await synced(app, **LATER) == unknown == await synced(app, key, **LATER)
        assert await synced(app, **LATER) == [] and len(site.posts) == 1
        [write] = (await app(table.WRITES))["items"]
        if (await app(table.CHECK_WRITE, id=write["id"]))["state"] == "unknown":
            await app(table.DECLARE_UNDELIVERED, id=write["id"])
        [entry] = await entries(app, **LATER)
        expected = ("synced", False) if mishap == "lost" else ("failed", True)
        assert (entry["sync_status"], entry["can_sync"]) == expected
        assert await synced(app, key, **LATER) == [SYNCED] and site.watch_later == [VIDEO]


async def test_removing_an_entry_stops_a_sync_that_has_not_begun(tmp_path, autojump_clock):
    async with logged_in(tmp_path, "watch_later") as (app, site):
        await keep(app, video(0), video(1), **LATER)
        batch = await start(app, **LATER)
        await app(table.UNSAVE, item_key=video(1), **LATER)
        assert [one["error_code"] for one in await ended(app, batch)] == ["", "removed"]
        await trio.sleep(600)
        assert site.watch_later == [VIDEO]


async def test_a_daemon_resumes_a_task_and_a_command_leaves_it_alone(tmp_path, autojump_clock):
    site, world = world_with_account()
    async with product(tmp_path, world=world, settings=LOCAL) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await allow(app, "watch_later")
        await keep(app, *map(video, range(3)), **LATER)
        batch = await start(app, **LATER)
    async with product(tmp_path, world=world):
        await trio.sleep(600)
        assert not site.posts
    async with product(tmp_path, world=world, scheduled=True) as app:
        assert [one["status"] for one in await ended(app, batch)] == ["synced"] * 3
    assert site.watch_later == [one["id"] for one in VIDEOS[:3]]


async def test_old_tasks_go_and_their_entries_keep_their_status(tmp_path, autojump_clock, monkeypatch):
    monkeypatch.setattr(syncs, "TASKS_KEPT", 3)
    async with logged_in(tmp_path, "watch_later") as (app, _):
        await keep(app, video(0), **LATER)
        await keep(app, video(1))
        first = await start(app, **LATER)
        await ended(app, first)
        for _ in range(6):
            await synced(app)
        assert await app.rows("SELECT (SELECT count(*) FROM sync_tasks), count(*) FROM syncs") == [(3, 4)]
        assert (await entries(app, **LATER))[0]["sync_status"] == "synced"
        with pytest.raises(Refusal, match="no such sync task"):
            await app(table.SYNC_TASK, task_id=first["task_id"])


async def test_automatic_sync_takes_only_what_is_saved_while_it_is_on(tmp_path, autojump_clock):
    site, world = world_with_account()
    async with product(tmp_path, world=world, scheduled=True, settings=LOCAL) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await allow(app, "watch_later", "favorite")
        assert not (await app(table.AUTO_SYNC))["enabled"]
        await keep(app, video(0), **LATER)
        assert "changes your accounts" in (await app(table.SWITCH_AUTO_SYNC, enabled=True))["warning"]
        await keep(app, video(0), **LATER)
        assert (await app(table.SAVE, content_url=video(1), **LATER))["sync_task_id"]
        await keep(app, video(2), local_only=True, **LATER)
        await trio.sleep(120)
    async with product(tmp_path, world=world, scheduled=True) as app:
        await trio.sleep(120)
        await app(table.SWITCH_AUTO_SYNC, enabled=False)
        await keep(app, video(0))
        await app(table.SWITCH_AUTO_SYNC, enabled=True)
        await trio.sleep(120)
    assert site.watch_later == [VIDEOS[1]["id"]] and len(site.posts) == 1


async def test_a_save_in_chat_is_synced_automatically(tmp_path, autojump_clock):
    site, world = world_with_account()
    settings = f"saved_sync.auto_sync_enabled = true\n{LOCAL}"
    async with product(tmp_path, world=world, scheduled=True, settings=settings) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await allow(app, "watch_later")
        await app(table.SAY, message=f"{video(0)} 稍后再看")
        await trio.sleep(300)
        assert site.watch_later == [VIDEO]


@pytest.mark.parametrize("is_under_way", [False, True])
async def test_forgetting_an_item_takes_its_syncs_with_it(tmp_path, autojump_clock, is_under_way):
    async with logged_in(tmp_path, "watch_later") as (app, _):
        await keep(app, video(0), title="秘密爱好", **LATER)
        batch = await start(app, **LATER)
        if not is_under_way:
            await ended(app, batch)
        await app.tree.forgetter.forget(Selection(matching="秘密爱好"))
        await trio.sleep(300)
        assert (await app(table.SYNC_TASK, task_id=batch["task_id"]))["items"] == []
    assert not files_holding(tmp_path, "秘密爱好") and not files_holding(tmp_path, VIDEO)


async def test_a_missing_title_is_found_when_asked_for(tmp_path, autojump_clock):
    async with logged_in(tmp_path) as (app, _):
        await keep(app, video(0), "http://127.0.0.1/private", find_title=True)
        await keep(app, video(1))
        assert [one["title"] for one in await entries(app)] == [VIDEOS[0]["title"], "", ""]
