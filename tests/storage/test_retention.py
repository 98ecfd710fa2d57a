"""Whatever grows has a bound, and the manual names it."""

import os
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from actors.contracts.world import DAY_S
from actors.library.moving.leaving import ABANDONED_AFTER_S
from gateway.operations import table
from storage import database, retention, usage
from storage.database import Database
from storage.home import Home
from storage.local_time import local_day
from tests.standins.network import EPOCH_S, run_inline
from tests.storage.lived_in import export_of, opened, rows_of


def days_ago(days):
    return local_day(EPOCH_S - days * DAY_S)


def test_the_manual_names_every_table_and_everything_in_the_home(lived_in_once):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "data.md").read_text(encoding="utf-8")
    places = [name for name, value in vars(Home).items() if isinstance(value, property)]
    names = [*rows_of(lived_in_once), *(getattr(Home(Path()), name).name for name in places)]
    assert [name for name in names if f"`{name}`" not in manual and f"`{name}/`" not in manual] == []


async def test_opening_a_home_clears_what_is_past_its_bound(tmp_path, autojump_clock):
    home = Home(tmp_path)
    stay = [
        *(home.automatic_backup(number) for number in (8, 9, 10)),
        *(home.replaced(f"{days_ago(days)}-120000") / "a" for days in (1, 2, 3, 20)),
        home.runs / days_ago(80) / "a.json",
        home.backups / "mine.zip",
        tmp_path / ".config.toml.swp",
    ]
    go = [
        home.automatic_backup(7),
        home.replaced(f"{days_ago(40)}-120000") / "a",
        home.runs / days_ago(100) / "a.json",
        home.scratch / "left" / "openbiliclaw.db",
        home.backups / ".before-upgrade-005.zip.a1b2c3d4",
        tmp_path / ".secrets.json.a1b2c3d4",
    ]
    for path in stay + go:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    home.start_log.write_bytes(bytes(retention.LONGEST_START_LOG_BYTES + 1))
    async with opened(tmp_path):
        assert [path for path in stay + go if path.exists()] == stay
        assert home.start_log.read_bytes() == b""
    retention.apply(home, EPOCH_S + 999 * DAY_S)
    assert len(list(home.backups.glob("before-restore-*"))) == retention.REPLACED_KEPT


async def test_an_export_that_was_abandoned_goes_with_the_next(tmp_path, autojump_clock):
    async with opened(tmp_path) as app:
        (left := app.tree.home.make_scratch() / "export-left").touch()
        os.utime(left, (0, time.time() - ABANDONED_AFTER_S - 1))
        await export_of(app)
        assert list(left.parent.iterdir()) == []


async def test_spending_is_kept_as_long_as_it_can_be_asked_for(tmp_path, autojump_clock):
    today = date(2040, 1, 1)
    days = [(today - timedelta(ago)).isoformat() for ago in (usage.KEPT_DAYS + 1, usage.KEPT_DAYS, 0)]
    async with opened(tmp_path) as app:
        await app(table.USAGE, days=usage.KEPT_DAYS)
        for day in days:
            await app.tree.around.database.write(
                lambda db, day=day: usage.add(db, day, "", "", usage.Spending())
            )
        assert await app.rows("SELECT day FROM model_usage") == [(day,) for day in days[1:]]


async def test_the_log_of_a_large_write_is_cut_back(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LONGEST_LOG_PAGES", 10)
    monkeypatch.setattr(database, "LOG_KEPT_BYTES", 100_000)
    with closing(Database(tmp_path / "a.db", run_inline)) as opened_database:
        for size in (2_000_000, 1, 1):
            await opened_database.write(
                lambda db, size=size: db.execute(
                    "INSERT INTO model_traces VALUES (NULL, zeroblob(?))", (size,)
                )
            )
        assert (tmp_path / "a.db-wal").stat().st_size <= 100_000
