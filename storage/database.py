"""SQLite with one writer lane and separate readers, all off the event loop."""

import logging
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

import trio

from storage import damage
from storage.home import Home, write_private
from storage.wording import Cause, Refusal, Text
from supervision.lane import Lane
from supervision.latest import Tally, wait_until
from supervision.right_of_way import in_the_way
from supervision.supervisor import Started

log = logging.getLogger(__name__)

T = TypeVar("T")

# Stored as SQLite's user_version. Each migration sets it to its own number.
FORMAT = 6
READERS = 4
COMMITS_PER_CHECKPOINT = 10
# Under steady writing, only the writer can finish the log so that it starts again. It does at this length.
LONGEST_LOG_PAGES = 4000
# One large transaction makes it longer. It is then cut back to this.
LOG_KEPT_BYTES = 32 * 2**20
STATEMENTS_KEPT = 48
# Any write empties a reader's cache, so a large one would mostly hold memory.
READER_CACHE_KB = 256
TRUNCATION_TRIES = 100
TRUNCATION_PAUSE_S = 0.2


class RunBlocking(Protocol):
    """Runs a function off the event loop. Only work with no effects may be abandoned when cancelled."""

    def __call__(self, work: Callable[[], T], /, *, abandon_on_cancel: bool = False) -> Awaitable[T]: ...


class Database:
    def __init__(self, path: Path, blocking: RunBlocking) -> None:
        self._path = path
        self._blocking = blocking
        self._lane = Lane()
        # Since the last checkpoint began.
        self._commits = Tally()
        # Once this is set, nothing more is written.
        self.damage: Refusal | None = None
        with damage.explaining_faults(path):
            if path.exists():
                _look_over(path)
            else:
                write_private(path, "")
            self._writer = _connect(path)
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._writer.execute("PRAGMA synchronous = FULL")
            self._writer.execute("PRAGMA foreign_keys = ON")
            self._writer.execute("PRAGMA secure_delete = ON")
            # Otherwise each statement that adds many rows writes its undo log to a temporary file.
            self._writer.execute("PRAGMA temp_store = MEMORY")
            if format_of(self._writer) < FORMAT:
                migrate(self._writer)
            self._writer.execute(f"PRAGMA journal_size_limit = {LOG_KEPT_BYTES}")
            self._writer.execute(f"PRAGMA wal_autocheckpoint = {LONGEST_LOG_PAGES}")
            self._checkpointer = _connect(path)
            self._checkpointer.execute("PRAGMA synchronous = FULL")
            self._readers = [_connect(path) for _ in range(READERS)]
        self._free_readers, self._next_reader = trio.open_memory_channel[sqlite3.Connection](READERS)
        for reader in self._readers:
            reader.execute("PRAGMA query_only = ON")
            reader.execute(f"PRAGMA cache_size = -{READER_CACHE_KB}")
            self._free_readers.send_nowait(reader)

    async def write(self, change: Callable[[sqlite3.Connection], T], *, urgent: bool = False) -> T:
        """Run a short function in one durable transaction. `urgent` is for whatever a person is waiting on."""
        async with self._lane.turn(urgent=urgent):
            result = await self._blocking(lambda: self._write(change))
        self._commits.advance()
        return result

    async def read(self, query: Callable[[sqlite3.Connection], T]) -> T:
        reader = await self._next_reader.receive()
        try:
            return await self._blocking(lambda: self._transact(reader, "BEGIN", query))
        finally:
            self._free_readers.send_nowait(reader)

    async def check(self) -> None:
        """Reads every page, and compares each index with its table."""
        await self.read(lambda db: damage.check_pages(db, self._path, with_indexes=True))

    def refuse_if_damaged(self) -> None:
        if self.damage:
            raise Refusal(self.damage.text, self.damage.cause, self.damage.code)

    async def wipe_free_space(self) -> None:
        """Leave nothing that was deleted in the file or its write-ahead log."""
        # `secure_delete` misses the copies that stay behind when rows move between pages.
        await self._outside_transaction(lambda db: db.execute("VACUUM"))
        for _ in range(TRUNCATION_TRIES):
            if await self._outside_transaction(_truncate_log):
                return
            await trio.sleep(TRUNCATION_PAUSE_S)
        held = Text(
            f"另一个程序正在读取 {self._path}，请先关闭它。",
            f"Another program is reading {self._path}. Close it.",
        )
        raise Refusal(held, Cause.UNAVAILABLE)

    async def _outside_transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        async with self._lane.turn(urgent=False):
            self.refuse_if_damaged()
            with self._explaining_faults():
                return await self._blocking(lambda: work(self._writer))

    async def keep_checkpointing(self, started: Started) -> None:
        """Copy the log into the database beside the writer, which would otherwise stop to do it all at once."""
        started()
        while True:
            await wait_until(lambda: self._commits.value >= COMMITS_PER_CHECKPOINT, self._commits)
            self._commits.publish(0)
            # The log holds everything safely. A disk that refuses this is reported by the next write that it fails.
            with suppress(Refusal), self._explaining_faults():
                self.refuse_if_damaged()
                await self._blocking(lambda: self._checkpointer.execute("PRAGMA wal_checkpoint").fetchall())

    def close(self) -> None:
        with ExitStack() as stack:
            if self.damage:
                # The last to close would copy the log into the damaged file, unless it can only read.
                with suppress(sqlite3.DatabaseError):
                    last = stack.enter_context(closing(damage.read_only(self._path)))
                    last.execute("PRAGMA user_version").fetchall()
            for connection in (*self._readers, self._checkpointer, self._writer):
                connection.close()

    def _write(self, change: Callable[[sqlite3.Connection], T]) -> T:
        self.refuse_if_damaged()
        with in_the_way():
            return self._transact(self._writer, "BEGIN IMMEDIATE", change)

    def _transact(self, db: sqlite3.Connection, begin: str, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._explaining_faults(), db:
            db.execute(begin)
            return work(db)

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            with damage.explaining_faults(self._path):
                yield
        except damage.Damaged as found:
            if self.damage is None:
                log.error("%s", found)
                self.damage = found
            raise


def _connect(path: Path) -> sqlite3.Connection:
    # The lane and the reader channel give each connection to one thread at a time.
    return sqlite3.connect(
        path, isolation_level=None, check_same_thread=False, cached_statements=STATEMENTS_KEPT
    )


def _truncate_log(db: sqlite3.Connection) -> bool:
    """False if a reader still needs it. Waiting for that here would hold up every write."""
    [(patience_ms,)] = db.execute("PRAGMA busy_timeout")
    db.execute("PRAGMA busy_timeout = 20")
    try:
        [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.execute(f"PRAGMA busy_timeout = {patience_ms}")
    return not busy


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_newer(db: sqlite3.Connection) -> bool:
    found = format_of(db)
    applied = db.execute("SELECT count(*) FROM _sqlite_migrations").fetchone()[0] if found == FORMAT else 0
    return max(found, applied) > FORMAT


def migrate(db: sqlite3.Connection) -> None:
    # Seldom needed, and 4 MB once loaded.
    import sqlite_utils

    from storage.migrations import migrations

    migrations.apply(sqlite_utils.Database(db, execute_plugins=False))


def _look_over(path: Path) -> None:
    """Before anything can write to it."""
    damage.check_at_start(path)
    with closing(damage.read_only(path)) as db:
        found = format_of(db)
        if is_newer(db):
            raise Refusal(
                Text(
                    f"{path} 来自更新的版本，未作任何改动。请先升级 OpenBiliClaw。",
                    f"{path} was written by a newer release and has been left untouched. Update OpenBiliClaw.",
                ),
                Cause.UNAVAILABLE,
            )
    if 0 < found < FORMAT:
        from storage.backups.automatic import before_migration

        before_migration(Home(path.parent), found)
