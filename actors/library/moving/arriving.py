"""Takes an export into a home that is not in use yet, whole or not at all."""

import sqlite3
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, closing
from functools import partial
from itertools import islice
from pathlib import Path
from sqlite3 import Connection

from attrs import evolve, frozen
from cattrs import BaseValidationError

from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.library.archive import folders
from actors.library.moving import leaving
from actors.sources.importers import own_export
from storage import archives, export, notes
from storage.export import Record
from storage.home import Home
from storage.wording import Cause, Refusal, Text

RECORDS_PER_STEP = 5000

_NOTE = "imported export"
_MISSHAPEN = (KeyError, TypeError, ValueError, OverflowError, BaseValidationError)
_CHECKING = Text("正在核对 {name}…", "Checking {name}…")
_STORING = Text("正在导入 {name}…", "Importing {name}…")
_IN_USE = Text(
    "{name} 是一份完整的导出，不能和这里已有的记录合并，什么也没有导入。"
    "请导入到新的数据文件夹：openbiliclaw --home 新文件夹 import 文件。",
    "{name} is a whole export and cannot be merged with what is here already, so nothing was imported. "
    "Import it into a new data folder: `openbiliclaw --home NEW_FOLDER import FILE`.",
)


@frozen
class Arrived:
    # Of each type of record.
    counts: Counter[str]
    is_new: bool


@frozen
class _Note:
    sha256: str = ""


class Arrival:
    def __init__(self, around: Surroundings, home: Home, path: Path, name: str) -> None:
        self._around, self._home, self._path, self._name = around, home, path, name

    async def run(self, hushed: Callable[[], AbstractAsyncContextManager[None]]) -> Arrived:
        """`hushed` stops the actors that would go on from what they knew of the empty home."""
        database = self._around.database
        with self._around.work.track() as report:
            counts, sha256 = await self._check(report)
            report(Progress("import", _STORING.fill(name=self._name)))
            if await database.read(export.is_unused):
                async with hushed():
                    await database.write(partial(self._store, sha256=sha256), urgent=True)
                    await database.read(self._shelve)
                return Arrived(counts, is_new=True)
            if not await database.read(partial(self._is_here, sha256=sha256)):
                raise Refusal(_IN_USE.fill(name=self._name), Cause.CONFLICT)
            # The first import may have been killed before it had written them all.
            await database.read(self._shelve)
        return Arrived(counts, is_new=False)

    async def _check(self, report: Callable[[Progress], None]) -> tuple[Counter[str], str]:
        counts, sha256 = Counter[str](), ""
        with closing(own_export.read(self._path, self._name)) as reading:
            while step := await self._around.world.blocking(lambda: list(islice(reading, RECORDS_PER_STEP))):
                counts.update(record["type"] for record, _ in step)
                last, done = step[-1]
                sha256 = last.get("sha256", "")
                report(Progress("import", _CHECKING.fill(name=self._name), done))
        return counts, sha256

    def _records(self) -> Iterator[Record]:
        return (record for record, _ in own_export.read(self._path, self._name))

    def _is_here(self, db: Connection, sha256: str) -> bool:
        """It was imported before, or is what this home would export."""
        if notes.load(db, _NOTE, _Note).sha256 == sha256:
            return True
        return bool(deque(leaving.records(db, self._home), 1)[0]["sha256"] == sha256)

    def _store(self, db: Connection, sha256: str) -> None:
        if not export.is_unused(db):
            raise Refusal(_IN_USE.fill(name=self._name), Cause.CONFLICT)
        with_pages: set[int] = set()

        def noting_pages() -> Iterator[Record]:
            for record in self._records():
                if record["type"] == "archive" and record["markdown"]:
                    with_pages.add(record["id"])
                yield record

        try:
            export.load(db, noting_pages())
            for (number,) in db.execute("SELECT id FROM archives").fetchall():
                _name_folder(db, number, has_page=number in with_pages)
        # Its checksum was made again after the change.
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError, *_MISSHAPEN) as error:
            raise Refusal(own_export.EDITED.fill(name=self._name)) from error
        notes.save(db, _NOTE, _Note(sha256))

    def _shelve(self, db: Connection) -> None:
        """After the commit, so that no file is ever there without a row to forget it by."""
        if not archives.with_files(db):
            return
        for record in self._records():
            archive = record["type"] == "archive" and archives.get(db, record["id"])
            is_same = archive and (archive.url, archive.archived_s) == (record["url"], record["archived_s"])
            folder = archive.task.folder if archive and is_same and record["markdown"] else ""
            if folder and not (self._home.archive / folder / folders.MARKDOWN).exists():
                folders.write(
                    self._home, folder, {folders.MARKDOWN: record["markdown"].encode(errors="replace")}
                )


def _name_folder(db: Connection, number: int, *, has_page: bool) -> None:
    """The name is made here, so that a file cannot choose where anything is written or removed."""
    archive = archives.get(db, number)
    assert archive
    folder, files = (folders.name_for(archive, archive.title), (folders.MARKDOWN,)) if has_page else ("", ())
    archives.save(db, evolve(archive, task=evolve(archive.task, folder=folder, files=files)))
