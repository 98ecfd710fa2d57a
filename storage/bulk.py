"""Many rows in one statement."""

from collections.abc import Sequence
from itertools import chain
from sqlite3 import Connection

# A connection keeps its last statements compiled, at up to a few kilobytes for each of their rows.
ROWS_PER_STATEMENT = 50
# Its one value is a JSON array, which may be of any length.
AMONG = "IN (SELECT value FROM json_each(?))"


def insert_rows(db: Connection, insert: str, rows: Sequence[Sequence[object]], on_conflict: str = "") -> None:
    """`executemany` gives up the GIL at every row, and waits for it again while the ranker is being fitted."""
    for start in range(0, len(rows), ROWS_PER_STATEMENT):
        some = rows[start : start + ROWS_PER_STATEMENT]
        values = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        db.execute(f"{insert} VALUES {values} {on_conflict}", list(chain.from_iterable(some)))
