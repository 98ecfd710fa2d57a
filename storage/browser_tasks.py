"""The queue of visits that wait for the user's browser. A claim is a lease, timed by our own clock."""

from sqlite3 import Connection

from attrs import frozen

_COLUMNS = "id, source, task, asked_by_user, token, leased_until_s, claims, result"


@frozen
class Row:
    id: int
    source: str
    # The task and its result are JSON.
    task: str
    asked_by_user: bool
    token: str
    leased_until_s: float
    claims: int
    result: str | None


def enqueue(db: Connection, source: str, task: str, now_s: float, *, asked_by_user: bool) -> int:
    """The same task again takes over the row that is there, with its lease or its result."""
    [(number,)] = db.execute(
        "INSERT INTO browser_tasks VALUES (NULL, ?, ?, ?, '', 0, 0, NULL, ?) "
        "ON CONFLICT DO UPDATE SET asked_by_user = excluded.asked_by_user, queued_s = excluded.queued_s RETURNING id",
        (source, task, asked_by_user, now_s),
    )
    return int(number)


def load(db: Connection) -> list[Row]:
    """What the user is waiting for comes first."""
    return [
        Row(*row)
        for row in db.execute(f"SELECT {_COLUMNS} FROM browser_tasks ORDER BY NOT asked_by_user, id")
    ]


def lease(db: Connection, number: int, token: str, until_s: float) -> None:
    query = "UPDATE browser_tasks SET token = ?, leased_until_s = ?, claims = claims + 1 WHERE id = ?"
    db.execute(query, (token, until_s, number))


def release(db: Connection, token: str) -> None:
    db.execute("UPDATE browser_tasks SET token = '', leased_until_s = 0 WHERE token = ?", (token,))


def finish(db: Connection, number: int, result: str) -> None:
    db.execute(
        "UPDATE browser_tasks SET result = ?, token = '', leased_until_s = 0 WHERE id = ?", (result, number)
    )


def remove(db: Connection, number: int) -> None:
    db.execute("DELETE FROM browser_tasks WHERE id = ?", (number,))


def drop_stale(db: Connection, now_s: float, kept_for_s: float) -> None:
    db.execute("DELETE FROM browser_tasks WHERE abs(? - queued_s) > ?", (now_s, kept_for_s))


def clear(db: Connection) -> None:
    db.execute("DELETE FROM browser_tasks")
