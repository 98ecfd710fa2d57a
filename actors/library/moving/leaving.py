"""An export: one moment of the database, set down in a file so that it can be handed over a page at a time."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from sqlite3 import Connection

from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.library.archive import folders
from storage import archives, export
from storage.decoding import decode
from storage.export import Record
from storage.home import Home, cannot_read, replacing
from storage.wording import Cause, Refusal, Text

PAGE_RECORDS = 1000
PAGE_BYTES = 4 * 2**20
ABANDONED_AFTER_S = HOUR_S

_CURSOR = re.compile(r"([0-9a-f]{32}):([0-9]{1,15})")
_EXPORTING = Text("正在导出…", "Exporting…")
_BAD_CURSOR = Text("cursor 无效。", "The cursor is not valid.")
_GONE = Text(
    "这次导出已经失效（程序重启过，或者刚删除了记录），请重新导出。",
    "That export has lapsed, after a restart or a forgetting. Export again.",
)


def records(db: Connection, home: Home) -> Iterator[Record]:
    return export.sealed(
        _with_its_page(db, home, record) if record["type"] == "archive" else record
        for record in export.records(db)
    )


async def page(around: Surroundings, home: Home, cursor: str) -> tuple[list[Record], str | None]:
    """With no cursor, an export begins. The last page has none to follow it."""
    if not cursor:
        name = around.world.new_id()
        with around.work.track() as report:
            report(Progress("export", _EXPORTING))
            await around.database.read(lambda db: _set_down(db, home, name))
        cursor = f"{name}:0"
    if (place := _CURSOR.fullmatch(cursor)) is None:
        raise Refusal(_BAD_CURSOR)
    return await around.world.blocking(lambda: _take(home, place[1], int(place[2])))


def _with_its_page(db: Connection, home: Home, record: Record) -> Record:
    """The file has the page's formatting, and the user's own edits. Where it lies is this home's affair."""
    archive = archives.get(db, record["id"])
    written = archive and folders.read(home, archive, folders.MARKDOWN)
    task = {name: value for name, value in record["task"].items() if name not in ("folder", "files")}
    return record | {"task": task, "markdown": decode(written) if written else None}


def _set_down(db: Connection, home: Home, name: str) -> None:
    for other in home.make_scratch().glob("export-*"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > ABANDONED_AFTER_S:
                other.unlink()
    with replacing(home.scratch / f"export-{name}") as file:
        file.writelines(json.dumps(record).encode() + b"\n" for record in records(db, home))


def _take(home: Home, name: str, offset: int) -> tuple[list[Record], str | None]:
    path, taken = home.scratch / f"export-{name}", []
    try:
        with path.open("rb") as file:
            file.seek(offset)
            for line in islice(file, PAGE_RECORDS):
                taken.append(json.loads(line))
                if file.tell() - offset > PAGE_BYTES:
                    break
            if file.peek(1):
                return taken, f"{name}:{file.tell()}"
        path.unlink()
    except FileNotFoundError:
        raise Refusal(_GONE, Cause.MISSING) from None
    except OSError as error:
        raise cannot_read(path, error) from error
    except ValueError:
        raise Refusal(_BAD_CURSOR) from None
    return taken, None
