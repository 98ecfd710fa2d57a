import sqlite3
import threading
from contextlib import closing

import pytest
import trio
import trio.testing

from actors.contracts.world import real_world
from storage import events, items
from storage.database import COMMITS_PER_CHECKPOINT, Database
from storage.records import Event, EventKind
from storage.wording import Cause, Refusal
from tests.samples import item


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "a.db", real_world().blocking)) as opened:
        yield opened


def record(name, subject=None):
    return lambda db: events.append(db, [Event(name, EventKind.VIEW, "test", 1.0, subject)], 2.0)[0]


@pytest.mark.parametrize(
    "newer",
    [
        "PRAGMA user_version = 99",
        "INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES ('openbiliclaw', 'm099', '')",
    ],
)
def test_a_database_from_a_newer_release_is_refused_untouched(tmp_path, newer):
    path = tmp_path / "a.db"
    Database(path, None).close()
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(newer)
    before = path.read_bytes()
    with pytest.raises(Refusal, match="newer release"):
        Database(path, None)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    path = tmp_path / "a.db"
    path.write_bytes(b"my diary " * 1000)
    with pytest.raises(Refusal, match="not a database"):
        Database(path, None)
    assert path.read_bytes() == b"my diary " * 1000


async def test_a_failed_write_leaves_nothing_behind(database):
    def half(db):
        record("first")(db)
        raise ValueError("a bug")

    with pytest.raises(ValueError, match="a bug"):
        await database.write(half)
    assert await database.read(events.last_position) == 0


async def test_a_full_disk_is_a_sentence_and_writing_resumes_afterwards(database):
    await database.write(lambda db: db.execute("PRAGMA max_page_count = 1").fetchone())
    with pytest.raises(Refusal, match="full") as refusal:
        await database.write(lambda db: [record(f"e{n}", item(n))(db) for n in range(2000)])
    assert refusal.value.cause is Cause.UNAVAILABLE
    await database.write(lambda db: db.execute("PRAGMA max_page_count = 100000").fetchone())
    assert (await database.write(record("later"))).position == 1


async def test_during_a_long_write_reads_go_on_and_urgent_writes_go_next(database):
    release, order = threading.Event(), []

    async def write(name, urgent):
        await database.write(lambda db: order.append(name), urgent=urgent)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(database.write, lambda db: (record("held")(db), release.wait(20)))
        for name, urgent in (("maintenance", False), ("import", False), ("serve", True)):
            await trio.testing.wait_all_tasks_blocked()
            nursery.start_soon(write, name, urgent)
        await trio.testing.wait_all_tasks_blocked()
        assert await database.read(events.last_position) == 0
        release.set()
    assert order == ["serve", "maintenance", "import"]


async def test_a_page_title_fills_blanks_but_never_replaces_what_a_source_said(database):
    def merged(db):
        items.save(db, [item(1, "bookmark title", author="from bookmark")])
        items.save(db, [item(1, "real title", tags=["topic"], from_source=True)])
        items.save(db, [item(1, "tab title", text="a note")])
        return items.from_row(db.execute(f"SELECT {items.COLUMNS} FROM items").fetchone())

    expected = item(1, "real title", text="a note", tags=["topic"], author="from bookmark", from_source=True)
    assert await database.write(merged) == expected


async def test_the_log_is_copied_into_the_database_beside_the_writer(database, tmp_path):
    def in_the_file_itself():
        with closing(sqlite3.connect(f"{(tmp_path / 'a.db').as_uri()}?immutable=1", uri=True)) as db:
            return db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] and events.last_position(db)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(database.keep_checkpointing, lambda: None)
        await trio.testing.wait_all_tasks_blocked()
        for number in range(COMMITS_PER_CHECKPOINT):
            assert in_the_file_itself() == 0
            await database.write(record(f"e{number}"))
        await trio.testing.wait_all_tasks_blocked()
        # Cancelling waits for the thread.
        nursery.cancel_scope.cancel()
    assert in_the_file_itself() == COMMITS_PER_CHECKPOINT
