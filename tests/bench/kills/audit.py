"""Compares a home's database with what was acknowledged."""

import shutil
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from storage.home import Home

_FACTS = (
    "SELECT 'event', event_id FROM events",
    "SELECT 'card', id, item_key FROM recommendations JOIN seen USING (item_key)",
    "SELECT 'feedback', position, item_key FROM events WHERE origin = 'feed'",
    "SELECT 'saved', kind, item_key FROM saved",
    "SELECT 'rule', id, value FROM rules",
    "SELECT 'turn', turn_id, json_extract(turn, '$.message') FROM turns",
    "SELECT 'bookmark', content_id FROM events JOIN items ON key = item_key WHERE origin = 'bookmarks'",
)


def audit(home, promises):
    """What is wrong, in sentences. It reads a copy, so that recovering the log is left to the next daemon."""
    database = Home(home).database
    with tempfile.TemporaryDirectory() as scratch:
        for path in (database, database.with_name(f"{database.name}-wal")):
            if path.exists():
                shutil.copy(path, scratch)
        with closing(sqlite3.connect(Path(scratch) / database.name)) as db:
            try:
                return _faults(db, promises)
            except sqlite3.DatabaseError as error:
                return [f"damaged: {error}"]


def _faults(db, promises):
    stored = {fact for query in _FACTS for fact in db.execute(query)}
    found = {
        "damaged": [line for (line,) in db.execute("PRAGMA integrity_check") if line != "ok"],
        "dangling": db.execute("PRAGMA foreign_key_check").fetchall(),
        "lost": promises.present - stored,
        "back after removal": promises.absent & stored,
        "served twice": [key for key, times in Counter(promises.served).items() if times > 1],
    }
    return [f"{fault}: {len(some)}, such as {min(some)}" for fault, some in found.items() if some]
