"""Restores a backup to a home that this process owns, and in which nothing runs."""

import sqlite3
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from attrs import frozen
from cattrs import BaseValidationError

from storage import damage, retention
from storage.backups import carrying, settings, swap
from storage.backups.making import Backup
from storage.backups.manifest import NAME, PARTS, SECRETS, SETTINGS, Manifest, Origin, Step
from storage.backups.unpacking import unpack_into
from storage.home import Home, cannot_write
from storage.packing import unpack
from storage.wording import Refusal, Text

T = TypeVar("T")

_NO_HOME = Text(
    "{path} 是文件夹，而且里面没有 OpenBiliClaw 的数据库。请指定备份文件。",
    "{path} is a folder with no database of OpenBiliClaw in it. Name a backup file.",
)


@frozen
class Restored:
    manifest: Manifest
    carried: carrying.Carried
    # Where what it replaced is now, if there was anything.
    kept: Path | None


def restore(home: Home, path: Path, now_s: float, report: Callable[[Step], None]) -> Restored:
    """`path` is a backup, or the folder in which an earlier restore kept what it replaced."""
    swap.finish(home)
    retention.clear_leftovers(home)
    try:
        with TemporaryDirectory(dir=home.make_scratch(), ignore_cleanup_errors=True) as folder:
            staged = Home(Path(folder, "home"))
            staged.create()
            if path.is_dir():
                path = _packed(Home(path), Home(Path(folder)), report)
            said = _follow(unpack_into(staged, path), report)
            carried = _prepare(staged, home, said)
            kept = swap.begin(home, staged, said.parts, now_s)
    except OSError as error:
        raise cannot_write(home.root, error) from error
    swap.finish(home)
    return Restored(said, carried, kept if kept.exists() else None)


def _packed(kept: Home, workshop: Home, report: Callable[[Step], None]) -> Path:
    if not kept.database.is_file():
        raise Refusal(_NO_HOME.fill(path=kept.root))
    damage.check_at_start(kept.database)
    origin, path = _origin_of(kept), workshop.root / f"{kept.root.name}.zip"
    backup = Backup(kept, origin.made_s, origin.parts, has_secrets=True, is_automatic=True, workshop=workshop)
    _follow(backup.save(path), report)
    return path


def _origin_of(kept: Home) -> Origin:
    """What a restore kept says so itself, as does an unzipped backup. A copy of a home does not."""
    with suppress(OSError, ValueError, TypeError, BaseValidationError):
        return unpack((kept.root / NAME).read_text(encoding="utf-8"), Origin)
    parts = tuple(part for part in PARTS if (kept.root / part).exists())
    return Origin(kept.database.stat().st_mtime, parts)


def _prepare(staged: Home, home: Home, said: Manifest) -> carrying.Carried:
    if SETTINGS in said.parts:
        settings.fit(staged, home)
    connection = sqlite3.connect(staged.database, isolation_level=None)
    with damage.explaining_faults(staged.database), closing(connection) as db, db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute("BEGIN")
        return carrying.carry(home.database, db, keeps_logins=SECRETS not in said.parts)


def _follow(steps: Generator[Step, None, T], report: Callable[[Step], None]) -> T:
    with closing(steps):
        while True:
            try:
                report(next(steps))
            except StopIteration as end:
                result: T = end.value
                return result
