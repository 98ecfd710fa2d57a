"""Checks the whole of a backup, and lays it out in a folder. The home itself is not touched."""

import os
import shutil
import sqlite3
import stat
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cattrs import BaseValidationError

from storage import damage, database
from storage.backups import manifest
from storage.backups.making import PIECE_BYTES
from storage.backups.manifest import DATABASE, PARTS, Manifest, Step
from storage.home import Home, cannot_read, cannot_write
from storage.packing import unpack
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text
from storage.zips import BROKEN_ZIP

LARGEST_MANIFEST_BYTES = 64 * 2**20
# For the database's log and a migration, beyond what is unpacked.
SPARE_BYTES = 32 * 2**20

_UNPACKING = Text("正在核对并解开备份…", "Checking and unpacking the backup…")
_FOREIGN = Text(
    "{path} 不是 OpenBiliClaw 的备份，什么也没有改动。export 导出的文件请用 openbiliclaw import 导入。",
    "{path} is not a backup of OpenBiliClaw, so nothing was changed. For an export, use `openbiliclaw import`.",
)
_BROKEN = Text(
    "{path} 不完整或已损坏，什么也没有改动。", "{path} is cut short or damaged, so nothing was changed."
)
_NEWER = Text(
    "{path} 来自更新的版本，什么也没有改动。请先升级 OpenBiliClaw。",
    "{path} was made by a newer release, so nothing was changed. Update OpenBiliClaw.",
)
_UNSAFE = Text(
    "{path} 里有不该出现在备份里的文件（{name}），什么也没有改动。",
    "{path} holds a file that no backup may hold ({name}), so nothing was changed.",
)
_TOO_LARGE = Text(
    "恢复 {path} 需要 {needed} MB 空间，磁盘只剩 {free} MB，什么也没有改动。",
    "Restoring {path} needs {needed} MB and the disk has {free} MB free, so nothing was changed.",
)


def unpack_into(staged: Home, path: Path) -> Generator[Step, None, Manifest]:
    """Its database is then sound, and of the present format."""
    with _opened(path) as packed:
        said = _manifest_of(packed, path)
        total, free = sum(said.files.values()), shutil.disk_usage(staged.root).free
        if total + SPARE_BYTES > free:
            sizes = {"needed": (total + SPARE_BYTES) // 2**20, "free": free // 2**20}
            raise Refusal(_TOO_LARGE.fill(path=path, **sizes), Cause.TOO_LARGE)
        done = 0
        for name in said.files:
            with packed.open(name) as member:
                for size in _write(staged.root / name, iter(lambda: member.read(PIECE_BYTES), b"")):
                    done += size
                    yield Step(_UNPACKING, done / total)
    _check_database(staged.database, said, path)
    return said


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Refusal(_FOREIGN.fill(path=path))
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise Refusal(_FOREIGN.fill(path=path))
            try:
                with zipfile.ZipFile(file) as packed:
                    yield packed
            # A damaged offset is an OSError, from seeking.
            except (*BROKEN_ZIP, OSError) as error:
                raise Refusal(_BROKEN.fill(path=path)) from error
    except OSError as error:
        raise cannot_read(path, error) from error


def _manifest_of(packed: zipfile.ZipFile, path: Path) -> Manifest:
    members = {one.filename: one for one in packed.infolist() if not one.is_dir()}
    if (own := members.pop(manifest.NAME, None)) is None or own.file_size > LARGEST_MANIFEST_BYTES:
        raise Refusal(_FOREIGN.fill(path=path))
    if any(one.flag_bits & 1 for one in (own, *members.values())):
        raise Refusal(_BROKEN.fill(path=path))
    try:
        said = unpack(packed.read(own).decode(), Manifest)
    except (BaseValidationError, TypeError) as error:
        raise Refusal(_BROKEN.fill(path=path)) from error
    if said.layout > manifest.LAYOUT or said.format > database.FORMAT:
        raise Refusal(_NEWER.fill(path=path))
    unsafe = [part for part in said.parts if part not in PARTS] + [
        name
        for name, one in members.items()
        if not manifest.is_safe(name)
        or name.partition("/")[0] not in said.parts
        or stat.S_ISLNK(one.external_attr >> 16)
    ]
    if unsafe:
        raise Refusal(_UNSAFE.fill(path=path, name=clean_text(unsafe[0], 100)))
    if DATABASE not in members or said.files != {name: one.file_size for name, one in members.items()}:
        raise Refusal(_BROKEN.fill(path=path))
    return said


def _write(path: Path, pieces: Iterator[bytes]) -> Iterator[int]:
    with _blaming(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Exclusive, because two names may be one on this file system.
        file = open(path, "xb", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    with file:
        for piece in pieces:
            with _blaming(path):
                rest = memoryview(piece)
                while rest:
                    rest = rest[file.write(rest) :]
            yield len(piece)
        with _blaming(path):
            os.fsync(file.fileno())


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def _check_database(copy: Path, said: Manifest, path: Path) -> None:
    try:
        with damage.explaining_faults(copy), closing(sqlite3.connect(copy, isolation_level=None)) as db:
            damage.check_pages(db, copy, with_indexes=True)
            if database.is_newer(db):
                raise Refusal(_NEWER.fill(path=path))
            if not 0 < database.format_of(db) == said.format:
                raise Refusal(_BROKEN.fill(path=path))
            if said.format < database.FORMAT:
                database.migrate(db)
    except (damage.Damaged, sqlite3.DatabaseError) as error:
        raise Refusal(_BROKEN.fill(path=path)) from error
