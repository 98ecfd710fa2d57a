"""A browser's history database. The browser may hold it and anyone may have made it, so a copy is read, warily."""

import io
import math
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from actors.contracts.platforms import Platforms
from actors.sources.importers import contents
from actors.sources.importers.content_pages import content_at
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.formats import not_accepted
from actors.sources.importers.reading import Reading, Record, Skipped, Unfinished
from actors.sources.importers.times import LATEST_S
from storage.damage import read_only
from storage.home import cannot_write
from storage.records import Event, EventKind
from storage.wording import Refusal, Text
from supervision.right_of_way import giving_way

ORIGIN = "browser_history"
MARK = b"SQLite format 3\0"
MAX_BYTES = 1024 * contents.MEGABYTE
MAX_VISITS = 200_000
# Of SQLite's own instructions. A real history of the largest size takes a fraction of this.
MAX_STEPS = 300_000_000
NOT_CHOSEN = Skipped(Text("跳转、刷新、下载或内嵌的页面", "redirect, reload, download or embedded page"))

# By its tables, each browser's visits: address, title, Unix time, seconds open, and whether nobody chose it.
_VISITS = {
    # Chromium. Transitions 3 and 4 are frames and 8 is a reload; the high bit marks the end of any redirects.
    ("urls", "visits"): """
        SELECT urls.url, title, visit_time / 1e6 - 11644473600 AS at_s, visit_duration / 1e6 AS open_s,
            transition & 0xFF IN (3, 4, 8) OR NOT transition & 0x20000000 AS unchosen
        FROM visits JOIN urls ON urls.id = visits.url""",
    # Firefox. Types 4 and 8 are embedded, 7 is a download and 9 a reload.
    ("moz_places", "moz_historyvisits"): """
        SELECT url, title, visit_date / 1e6 AS at_s, 0 AS open_s, hidden OR visit_type IN (4, 7, 8, 9) AS unchosen
        FROM moz_historyvisits JOIN moz_places ON moz_places.id = place_id""",
    # Safari counts from 2001.
    ("history_items", "history_visits"): """
        SELECT url, title, visit_time + 978307200 AS at_s, 0 AS open_s,
            redirect_destination IS NOT NULL OR NOT load_successful AS unchosen
        FROM history_visits JOIN history_items ON history_items.id = history_item""",
}
_NEWEST = """
    SELECT substr(CAST(url AS TEXT), 1, 2049), substr(CAST(title AS TEXT), 1, 400), at_s, open_s, unchosen
    FROM ({visits}) ORDER BY at_s DESC LIMIT ?"""
# A view or a virtual table would run whatever its author liked.
_REAL_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE 'CREATE TABLE%'"
_NO_HISTORY = Text(
    "{name} 是数据库，但不是浏览器的历史记录。", "{name} is a database, but not a browser's history."
)
_UNREADABLE = Text(
    "无法读取 {name} 里的历史记录（{error}）。请关闭浏览器后再试。",
    "The history in {name} could not be read ({error}). Close the browser and try again.",
)
_OLDER_LEFT = Text("只读取了最近的 {count} 次访问。", "Only the newest {count} visits were read.")


def read(file: io.BufferedReader, path: Path, name: str, platforms: Platforms) -> Reading:
    # The copy holds every private page, so it is gone before the first record is stored.
    with tempfile.TemporaryDirectory(prefix="openbiliclaw-") as folder:
        copy = Path(folder, "history")
        _copy(file, copy, name)
        # The latest visits may be in the log. A rollback journal is left behind: it can name a file to delete.
        with suppress(Refusal), contents.opened(path.with_name(f"{path.name}-wal"), name) as log:
            _copy(log, copy.with_name("history-wal"), name)
        visits = _newest_visits(copy, name)
    kept = visits[:MAX_VISITS]
    for number, visit in enumerate(reversed(kept), 1):
        yield _record(visit, platforms), number / len(kept)
    if len(visits) > len(kept):
        yield Unfinished(_OLDER_LEFT.fill(count=MAX_VISITS)), 1.0


def _copy(file: io.BufferedReader, copy: Path, name: str) -> None:
    if os.fstat(file.fileno()).st_size > MAX_BYTES:
        raise contents.too_large(name, MAX_BYTES)
    try:
        with copy.open("wb") as target:
            shutil.copyfileobj(file, target)
    except OSError as error:
        raise cannot_write(copy, error) from error


def _newest_visits(copy: Path, name: str) -> list[tuple[Any, ...]]:
    try:
        with closing(read_only(copy)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 16 * contents.MEGABYTE)
            db.set_progress_handler(lambda: True, MAX_STEPS)
            db.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
            present = {table for (table,) in db.execute(_REAL_TABLES)}
            for tables, visits in _VISITS.items():
                if present.issuperset(tables):
                    return list(giving_way(db.execute(_NEWEST.format(visits=visits), (MAX_VISITS + 1,))))
    # SQLite's message quotes a damaged schema, which need not be text.
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise Refusal(_UNREADABLE.fill(name=name, error=str(error)[:100])) from error
    raise not_accepted(_NO_HISTORY.fill(name=name))


def _record(visit: tuple[Any, ...], platforms: Platforms) -> Record:
    url, title, at_s, open_s, unchosen = visit
    item = NOT_CHOSEN if unchosen else content_at(url or "", title or "", platforms)
    if isinstance(item, Skipped):
        return item
    at_s = at_s if 0 < (at_s or 0) < LATEST_S else None
    # A tab that is open is not being read, so this is not `watch_seconds`.
    details = {"open_seconds": round(open_s, 1)} if 0 < (open_s or 0) < LATEST_S else {}
    event_id = stable_id(ORIGIN, item.key, str(math.floor(at_s or 0)))
    return Event(event_id, EventKind.VIEW, ORIGIN, at_s, item, details=details)
