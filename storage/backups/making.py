"""Writes a backup beside whatever else is using the home. Everything here blocks."""

import os
import sqlite3
import time
import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TypeAlias

from attrs import Factory, define

from storage import damage, epoch
from storage.backups import manifest, settings
from storage.backups.manifest import DATABASE, FOLDERS, SECRETS, SETTINGS, Manifest, Step
from storage.forgetting import jobs
from storage.home import Home, cannot_read, cannot_write, refuse_inside, replacing
from storage.packing import pack
from storage.wording import Cause, Refusal, Text
from storage.zips import BROKEN_ZIP

Steps: TypeAlias = Generator[Step, None, None]

PIECE_BYTES = 4 * 2**20

_COPYING = Text("正在复制数据库…", "Copying the database…")
_PACKING = Text("正在写入备份…", "Writing the backup…")
_VERIFYING = Text("正在核对备份…", "Checking the backup…")
_MISWRITTEN = Text(
    "写好的备份读回来不对，磁盘可能有问题，请换个地方再试。",
    "The backup did not read back as it was written. The disk may be failing, so try another.",
)
_TAKEN = Text(
    "{path} 已经存在，而且不是备份。请换一个名字。", "{path} exists and is not a backup. Choose another name."
)
_NO_ROOM = Text(
    "{folder} 所在的磁盘放不下数据库的副本：{why}。",
    "The disk of {folder} cannot take a copy of the database: {why}.",
)


@define
class Backup:
    home: Home
    now_s: float
    parts: Sequence[str] = (DATABASE, SETTINGS, *FOLDERS)
    # Whether the settings keep their keys. The file of logins is a part.
    has_secrets: bool = False
    # Ours go when the forgetting ends. Any other would keep what was to be forgotten.
    is_automatic: bool = False
    # Where the database is copied, if not in the home itself.
    workshop: Home | None = None
    # Known once it has been written.
    size: int = 0
    files: dict[str, int] = Factory(dict)
    left_out: list[str] = Factory(list)

    def include_secrets(self) -> None:
        self.has_secrets = True
        # A part with no file would have the restore take away the logins that it finds.
        if self.home.secrets.exists():
            self.parts = (*self.parts, SECRETS)

    def destination(self, chosen: Path) -> Path:
        """A folder gets a dated name. Only another backup is ever overwritten."""
        try:
            if chosen.is_dir():
                chosen /= self.name
            elif not chosen.suffix:
                chosen = chosen.with_suffix(".zip")
            refuse_inside(self.home, chosen, ".zip")
            if chosen.exists() and not _is_a_backup(chosen):
                raise Refusal(_TAKEN.fill(path=chosen), Cause.CONFLICT)
        except OSError as error:
            raise cannot_write(chosen, error) from error
        return chosen

    @property
    def name(self) -> str:
        return time.strftime("openbiliclaw-backup-%Y-%m-%d-%H%M%S.zip", time.localtime(self.now_s))

    def save(self, path: Path) -> Steps:
        with replacing(path) as file:
            yield from self.write(file)

    def write(self, file: IO[bytes]) -> Steps:
        """Raises OSError if the file cannot be written."""
        yield Step(_COPYING)
        scratch = (self.workshop or self.home).make_scratch()
        with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            copy = Path(folder, DATABASE)
            # First: an archive's files are on the disk before its row says so.
            found_format, found_epoch = self._copy_database(copy)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
                yield from self._pack(packed, {DATABASE: copy, **dict(self._other_files())})
                said = Manifest(manifest.LAYOUT, found_format, self.now_s, tuple(self.parts), self.files)
                packed.writestr(manifest.NAME, pack(said))
        yield Step(_VERIFYING)
        file.flush()
        self.size = file.tell()
        _read_back(file)
        with (
            damage.explaining_faults(self.home.database),
            closing(damage.read_only(self.home.database)) as db,
        ):
            epoch.check(db, found_epoch)

    def _copy_database(self, copy: Path) -> tuple[int, int]:
        source = self.home.database
        with damage.explaining_faults(source):
            with closing(damage.read_only(source)) as db:
                try:
                    # One moment of it, and none of its free space.
                    db.execute("VACUUM INTO ?", (str(copy),))
                except sqlite3.OperationalError as error:
                    why = _NO_ROOM.fill(folder=self.home.root, why=error)
                    raise Refusal(why, Cause.UNAVAILABLE) from error
            with closing(sqlite3.connect(copy, isolation_level=None)) as db:
                if not self.is_automatic:
                    jobs.refuse_if_unfinished(db)
                db.execute("PRAGMA secure_delete = ON")
                # They hold reply tokens and pairing codes, and no restore would use them.
                db.execute("DELETE FROM notes WHERE owner LIKE 'channel:%'")
                damage.check_pages(db, source, with_indexes=True)
                return db.execute("PRAGMA user_version").fetchone()[0], epoch.current(db)

    def _other_files(self) -> Iterator[tuple[str, Path]]:
        def refuse(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                raise cannot_read(error.filename, error) from error

        root = self.home.root
        if self.has_secrets:
            yield from ((name, root / name) for name in (SETTINGS, SECRETS) if name in self.parts)
        for part in (part for part in FOLDERS if part in self.parts):
            for folder, below, names in os.walk(root / part, onerror=refuse):
                below[:] = sorted(name for name in below if name != "__pycache__")
                links = [name for name in below if Path(folder, name).is_symlink()]
                for path in (Path(folder, name) for name in sorted(names + links)):
                    name = path.relative_to(root).as_posix()
                    if manifest.is_safe(name) and path.is_file() and not path.is_symlink():
                        yield name, path
                    elif os.path.lexists(path):
                        self.left_out.append(name)

    def _pack(self, packed: zipfile.ZipFile, sources: dict[str, Path]) -> Steps:
        if SETTINGS in self.parts and not self.has_secrets and self.home.settings.exists():
            if (keyless := settings.without_keys(self.home)) is None:
                self.left_out.append(SETTINGS)
                self.parts = [part for part in self.parts if part != SETTINGS]
            else:
                packed.writestr(SETTINGS, keyless)
                self.files[SETTINGS] = len(keyless)
        total, done, told = sum(map(_size_of, sources.values())), 0, 0
        for name, path in sources.items():
            try:
                source = path.open("rb")
            except FileNotFoundError:
                continue
            except OSError as error:
                raise cannot_read(path, error) from error
            with source, packed.open(name, "w", force_zip64=_size_of(path) > 2**30) as member:
                self.files[name] = 0
                while piece := source.read(PIECE_BYTES):
                    member.write(piece)
                    self.files[name] += len(piece)
                    if (done := done + len(piece)) - told >= PIECE_BYTES:
                        told = done
                        yield Step(_PACKING, done / max(done, total))


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _read_back(file: IO[bytes]) -> None:
    with suppress(*BROKEN_ZIP), zipfile.ZipFile(file) as packed:
        if packed.testzip() is None:
            return
    raise Refusal(_MISWRITTEN, Cause.UNAVAILABLE)


def _is_a_backup(path: Path) -> bool:
    if path.is_file():
        with suppress(*BROKEN_ZIP), zipfile.ZipFile(path) as packed:
            return manifest.NAME in packed.namelist()
    return False
