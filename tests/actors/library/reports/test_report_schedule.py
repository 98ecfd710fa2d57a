from contextlib import asynccontextmanager

import trio
from attrs import evolve

from actors.contracts.news import ReportReady
from actors.library.reports.reporter import LOOK_EVERY_S, SETTLING_S, Reporter
from gateway.operations import table
from storage.local_time import local_time
from tests.actors.library.reports.reporting import Clock, did, files, living
from tests.samples import item


@asynccontextmanager
async def scheduled(folder, clock, settings=""):
    """The daemon's tree, and each report that it tells of with the time of telling."""
    told = []

    async def hear(news):
        async for one in news:
            if isinstance(one, ReportReady):
                told.append((one.period, f"{local_time(clock()):%d %H:%M}"))

    async with (
        living(folder, clock, scheduled=True, settings=settings) as app,
        trio.open_nursery() as nursery,
    ):
        with app.tree.around.news.listen() as news:
            nursery.start_soon(hear, news)
            yield app, told
            nursery.cancel_scope.cancel()


async def test_the_day_and_week_are_written_at_their_time_when_the_clocks_change(
    tmp_path, autojump_clock, zone
):
    zone("EST5EDT,M3.2.0,M11.1.0")
    clock = Clock("2026-03-07 22:00")
    async with scheduled(tmp_path, clock) as (app, told):
        await did(app, "2026-03-07 21:00", "like", item(1))
        await clock.run_until("2026-03-08 07:29")
        assert not files(tmp_path)
        await clock.run_until("2026-03-09 08:00")
    assert told == [("2026-03-07", "08 07:30"), ("2026-W10", "09 07:30")]
    assert list(files(tmp_path)) == ["daily-2026-03-07.md", "weekly-2026-W10.md"]


async def test_days_switched_off_are_caught_up_and_only_the_newest_is_told_of_once(tmp_path, autojump_clock):
    clock = Clock("2026-09-01 20:00")
    async with scheduled(tmp_path, clock) as (app, _):
        await did(app, "2026-09-01 19:00", "like", item(1))
        await trio.sleep(SETTLING_S + 1)
    clock.set("2026-12-25 09:00")
    async with scheduled(tmp_path, clock) as (app, told):
        await did(app, "2026-12-22 19:00", "view", item(2), origin="bilibili")
        await trio.sleep(SETTLING_S + 1)
    assert list(files(tmp_path)) == ["daily-2026-09-01.md", "daily-2026-12-22.md", "weekly-2026-W36.md"]
    assert [period for period, _ in told] == ["2026-12-22", "2026-W36"]
    async with scheduled(tmp_path, clock) as (_, told):
        await trio.sleep(SETTLING_S + 1)
    assert told == []


async def test_after_sleep_it_catches_up_and_takes_in_what_arrived_late(tmp_path, autojump_clock):
    clock = Clock("2026-12-22 08:00")
    async with scheduled(tmp_path, clock) as (app, told):
        await did(app, "2026-12-22 07:50", "like", item(1))
        await trio.sleep(SETTLING_S + 1)
        clock.set("2026-12-23 09:00")
        await trio.sleep(LOOK_EVERY_S)
        assert list(files(tmp_path)) == ["daily-2026-12-22.md"]
        await did(app, "2026-12-22 22:00", "like", item(2, "on the phone"), origin="bilibili")
        clock.set("2026-12-24 09:00")
        await trio.sleep(LOOK_EVERY_S)
    assert "on the phone" in files(tmp_path)["daily-2026-12-22.md"]
    assert [period for period, _ in told] == ["2026-12-22"]


async def test_nothing_is_written_unasked_when_it_is_off_or_there_is_no_daemon(tmp_path, autojump_clock):
    clock = Clock("2026-12-25 09:00")
    async with living(tmp_path, clock) as app:
        await did(app, "2026-12-24 09:00", "like", item(1))
        await trio.sleep(2 * SETTLING_S)
    async with scheduled(tmp_path, clock, 'library.reports_at = ""') as (app, _):
        await trio.sleep(2 * SETTLING_S)
        assert not files(tmp_path)
        await app(table.SAVE_CONFIG, library={"reports_at": "08:00"})
        await trio.sleep(5)
    assert list(files(tmp_path)) == ["daily-2026-12-24.md"]


async def test_a_disk_that_refuses_is_logged_once_and_tried_again(tmp_path, autojump_clock, caplog):
    (tmp_path / "reports").touch()
    async with scheduled(tmp_path, Clock("2026-12-25 09:00")) as (app, told):
        await did(app, "2026-12-24 09:00", "like", item(1))
        await trio.sleep(3 * LOOK_EVERY_S)
        (tmp_path / "reports").unlink()
        await trio.sleep(LOOK_EVERY_S)
    assert [period for period, _ in told] == ["2026-12-24"]
    assert caplog.text.count("could not be saved") == 1


async def test_with_nothing_owed_it_does_not_even_look_at_the_clock(tmp_path, autojump_clock):
    clock, looks = Clock("2026-12-25 09:00"), []
    async with living(tmp_path, clock) as app, trio.open_nursery() as nursery:
        world = evolve(app.tree.around.world, now=lambda: looks.append(1) or clock())
        alone = Reporter(
            evolve(app.tree.around, world=world, scheduled=True), app.tree.home, app.tree.journal
        )
        nursery.start_soon(alone.run, lambda: None)
        await trio.sleep(SETTLING_S + 1)
        looks.clear()
        await clock.run_until("2026-12-28 09:00")
        assert not looks
        await did(app, "2026-12-28 08:59", "like", item(1))
        await clock.run_until("2026-12-29 07:31")
        assert list(files(tmp_path)) == ["daily-2026-12-28.md"]
        nursery.cancel_scope.cancel()
