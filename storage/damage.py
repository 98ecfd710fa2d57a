"""Telling a damaged database from a sound one, without changing a byte of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from storage.home import Home
from storage.wording import Cause, Refusal, Text

# Every page is checked at each start up to this size. Beyond it, that would slow every command.
CHECKED_AT_START_BYTES = 32 * 2**20
SMALLEST_PAGE_BYTES = 512
_DAMAGE = ("NOTADB", "CORRUPT")
# Faults of the disk or of another program, as opposed to our own bugs.
_OUTSIDE_FAULTS = ("FULL", "IOERR", "READONLY", "BUSY", "CANTOPEN")

_DAMAGED = Text(
    "数据库 {path} 已损坏（{why}），未作任何改动：请用 openbiliclaw restore 备份文件 恢复{ours}，"
    "或者把它移到别处，从头开始。",
    "The database {path} is damaged ({why}) and has been left untouched: go back to a backup with "
    "`openbiliclaw restore FILE`{ours}, or move it elsewhere to start afresh.",
)
_OURS = Text("（最近的自动备份是 {path}）", " (the latest automatic one is {path})")
_FAILED = Text("数据库 {path} 无法使用：{why}。", "The database {path} failed: {why}.")
_CUT_SHORT = Text("文件不完整", "the file is cut short")
_BAD_PAGES = Text("有些页面读不出来", "some of its pages are unreadable")


class Damaged(Refusal):
    def __init__(self, path: Path, why: Text | str) -> None:
        latest = Home(path.parent).automatic_backups()[:1]
        ours = _OURS.fill(path=latest[0]) if latest else ""
        super().__init__(_DAMAGED.fill(path=path, why=why, ours=ours), Cause.UNAVAILABLE, "database_damaged")


@contextmanager
def explaining_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        if name.startswith(_DAMAGE):
            raise Damaged(path, str(error)) from error
        if name.startswith(_OUTSIDE_FAULTS):
            raise Refusal(_FAILED.fill(path=path, why=error), Cause.UNAVAILABLE) from error
        # Python raises this itself, so it has no name. Nothing that we store is anything but UTF-8.
        if str(error).startswith("Could not decode to UTF-8"):
            raise Damaged(path, _BAD_PAGES) from error
        raise


def read_only(path: Path) -> sqlite3.Connection:
    """It cannot even copy the log into the database, as the last connection to close otherwise does."""
    uri = f"{uri_of(path.absolute())}?mode=ro"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def uri_of(path: PurePath) -> str:
    """SQLite refuses a host, so that of a Windows share has to be part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def check_at_start(path: Path) -> None:
    size, log = path.stat().st_size, path.with_name(f"{path.name}-wal")
    has_log = log.exists() and log.stat().st_size > 0
    # SQLite would take such a file for a new one, and delete its log. A new home has no profile yet.
    if size < SMALLEST_PAGE_BYTES and (size or has_log or Home(path.parent).profile.exists()):
        raise Damaged(path, _CUT_SHORT)
    try:
        with explaining_faults(path), closing(read_only(path)) as db:
            db.execute("SELECT count(*) FROM sqlite_master").fetchone()
            # A full disk may leave half a page, which the log still holds whole.
            if size % db.execute("PRAGMA page_size").fetchone()[0] and not has_log:
                raise Damaged(path, _CUT_SHORT)
            if size <= CHECKED_AT_START_BYTES:
                check_pages(db, path)
    # These statements fit any database. SQLite's message may quote a garbled schema, which is not UTF-8.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise Damaged(path, _BAD_PAGES) from error


def check_pages(db: sqlite3.Connection, path: Path, *, with_indexes: bool = False) -> None:
    checking = "integrity_check" if with_indexes else "quick_check"
    try:
        is_sound = db.execute(f"PRAGMA {checking}(1)").fetchall() == [("ok",)]
    except sqlite3.OperationalError as error:
        # A plain error comes from an expression in the schema, over a value that is no longer JSON.
        if getattr(error, "sqlite_errorname", "") != "SQLITE_ERROR":
            raise
        is_sound = False
    if not is_sound:
        raise Damaged(path, _BAD_PAGES)
