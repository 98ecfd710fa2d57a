"""The link archive's tasks. Each rests on the event that asked for it, and is forgotten with it."""

from collections.abc import Iterator
from enum import StrEnum
from sqlite3 import Connection

from attrs import frozen

from storage.forgetting.words import Words, fold, searchable
from storage.packing import pack, unpack
from storage.wording import Text
from supervision.right_of_way import giving_way

# Of its events.
ORIGIN = "archive"


class Status(StrEnum):
    PENDING = "pending"
    FETCHING = "fetching"
    ARCHIVED = "archived"
    AWAITING = "awaiting_manual_input"
    FAILED = "failed"


UNFINISHED = (Status.PENDING, Status.FETCHING)


@frozen
class Task:
    """What only the archive itself reads."""

    # The keys of the other addresses that have led here, such as a short link's.
    aliases: tuple[str, ...] = ()
    # False only for an address that the user typed.
    public_only: bool = True
    # Another spelling, for when the address had no scheme and its server does not answer.
    other_url: str = ""
    tries: int = 0
    due_s: float = 0.0
    # Why it is not archived, or what its copy lacks.
    note: Text | None = None
    wants_chromium: bool = False
    # http, browser or manual.
    source: str = ""
    page_kind: str = ""
    author: str = ""
    # The day that the page gives for itself, as 2026-01-31.
    date: str = ""
    # Under the home's archive folder. It is stored before any file is written there.
    folder: str = ""
    files: tuple[str, ...] = ()


@frozen
class Archive:
    """All but its `body`, the plain text, which may be long."""

    id: int
    position: int
    url: str
    status: Status
    added_s: float
    # When its words last changed.
    archived_s: float | None = None
    title: str = ""
    topic: str = ""
    summary: str = ""
    task: Task = Task()


_COLUMNS = "id, position, url, status, added_s, archived_s, title, topic, summary, task"


def add(db: Connection, position: int, url: str, title: str, task: Task, now_s: float) -> Archive:
    [(number,)] = db.execute(
        f"INSERT INTO archives ({_COLUMNS}, body) VALUES (NULL, ?, ?, ?, ?, NULL, ?, '', '', ?, '') RETURNING id",
        (position, url, Status.PENDING, now_s, title, pack(task)),
    )
    return Archive(number, position, url, Status.PENDING, now_s, title=title, task=task)


def save(db: Connection, archive: Archive, body: str | None = None) -> Archive:
    """With no `body`, the stored one stays."""
    words = (archive.title, archive.topic, archive.summary)
    db.execute(
        "UPDATE archives SET url = ?, status = ?, archived_s = ?, title = ?, topic = ?, summary = ?, task = ?, "
        "body = coalesce(?, body) WHERE id = ?",
        (archive.url, archive.status, archive.archived_s, *words, pack(archive.task), body, archive.id),
    )
    return archive


def delete(db: Connection, number: int) -> None:
    db.execute("DELETE FROM archives WHERE id = ?", (number,))


def point_event(db: Connection, archive: Archive, old_key: str, new_key: str) -> None:
    """The old item goes if it was only ever this task's address, since no forgetting would find it."""
    db.execute("UPDATE events SET item_key = ? WHERE position = ?", (new_key, archive.position))
    needed = " OR ".join(
        f"EXISTS (SELECT 1 FROM {table} WHERE item_key = key)"
        for table in ("events", "pool", "recommendations")
    )
    if db.execute(f"DELETE FROM items WHERE key = ? AND NOT ({needed})", (old_key,)).rowcount:
        db.execute("DELETE FROM seen WHERE item_key = ?", (old_key,))


def get(db: Connection, number: int) -> Archive | None:
    return next(iter(_where(db, "id = ?", number)), None)


def body(db: Connection, number: int) -> str:
    return next((text for (text,) in db.execute("SELECT body FROM archives WHERE id = ?", (number,))), "")


def of_link(db: Connection, item_key: str, url: str) -> Archive | None:
    """The task for this item, however its address was spelled or shortened."""
    found = _where(
        db, "url = ? OR position IN (SELECT position FROM events WHERE item_key = ?)", url, item_key
    ) or _where(db, "? IN (SELECT value FROM json_each(task, '$.aliases'))", item_key)
    return next(iter(found), None)


def unfinished(db: Connection) -> list[Archive]:
    return _where(db, "status IN (?, ?) ORDER BY id", *UNFINISHED)


def with_files(db: Connection) -> list[Archive]:
    return _where(db, "json_extract(task, '$.folder') IS NOT NULL")


def counts(db: Connection) -> dict[Status, int]:
    counted = dict(db.execute("SELECT status, count(*) FROM archives GROUP BY status").fetchall())
    return {status: counted.get(status, 0) for status in Status}


def page(
    db: Connection, status: Status | None, query: str, limit: int, offset: int = 0
) -> tuple[int, list[Archive]]:
    """How many hold every word of the query, and some of them, newest first."""
    chosen = "status = coalesce(?, status) ORDER BY id DESC"
    if wanted := fold(query).split():
        folded = ((number, searchable(texts)) for number, _, texts in _texts(db, chosen, status))
        numbers = [number for number, text in folded if all(word in text for word in wanted)]
    else:
        numbers = [number for (number,) in db.execute(f"SELECT id FROM archives WHERE {chosen}", (status,))]
    return len(numbers), [found for number in numbers[offset : offset + limit] if (found := get(db, number))]


def positions(db: Connection) -> set[int]:
    """Of the events that the tasks rest on."""
    return {position for (position,) in db.execute("SELECT position FROM archives")}


def positions_matching(db: Connection, phrase: Words) -> set[int]:
    return {position for _, position, texts in _texts(db, "TRUE") if phrase.match(texts)} if phrase else set()


def titles(db: Connection) -> dict[int, str]:
    """By the position of each one's event."""
    return dict(db.execute("SELECT position, title FROM archives").fetchall())


def discarded(db: Connection) -> list[str]:
    """The folders of deleted tasks. A trigger lists each in the deletion's own transaction."""
    return [folder for (folder,) in db.execute("SELECT folder FROM discarded_archives")]


def swept(db: Connection, folder: str) -> None:
    db.execute("DELETE FROM discarded_archives WHERE folder = ?", (folder,))


def _texts(db: Connection, condition: str, *values: object) -> Iterator[tuple[int, int, list[str]]]:
    rows = db.execute(
        f"SELECT id, position, task, url, title, topic, summary, body FROM archives WHERE {condition}", values
    )
    for number, position, packed, *texts in giving_way(rows):
        task = unpack(packed, Task)
        # A folder's name begins with a date, and ends in a title that may since have changed.
        yield number, position, [*texts, task.author, task.folder.partition(" ")[2]]


def _where(db: Connection, condition: str, *values: object) -> list[Archive]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM archives WHERE {condition}", values)
    return [
        Archive(
            number,
            position,
            url,
            Status(status),
            added_s,
            archived_s,
            title,
            topic,
            summary,
            unpack(task, Task),
        )
        for number, position, url, status, added_s, archived_s, title, topic, summary, task in rows
    ]
