"""The latest requests to models, so that the user can see exactly what left the machine."""

from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import frozen

from storage.packing import pack, unpack
from storage.usage import Spending
from storage.wording import Text

KEPT = 200
LONGEST_REPLY_CHARACTERS = 20_000

# The section's own budget, the model's window, or a model that may not be shown images.
Why: TypeAlias = Literal["budget", "window", "no_vision"]


@frozen
class Part:
    """A section, an earlier message, a schema or an image's size, as it was sent."""

    name: str
    text: str
    # Estimated.
    tokens: int


@frozen
class Trim:
    name: str
    why: Why
    # Lines, messages or images.
    count: int
    tokens: int


@frozen
class Trace:
    at_s: float
    job: str
    instance: str
    model: str
    parts: tuple[Part, ...]
    trims: tuple[Trim, ...]
    spending: Spending
    # "ok" or a fault's name. A call that is in flight, or was interrupted, is "unfinished".
    outcome: str = "unfinished"
    problem: Text | None = None
    reply: str = ""
    took_s: float = 0.0


def add(db: Connection, trace: Trace) -> int:
    trace_id = db.execute("INSERT INTO model_traces (trace) VALUES (?)", (pack(trace),)).lastrowid
    assert trace_id is not None
    db.execute("DELETE FROM model_traces WHERE id <= ?", (trace_id - KEPT,))
    return trace_id


def replace(db: Connection, trace_id: int, trace: Trace) -> None:
    db.execute("UPDATE model_traces SET trace = ? WHERE id = ?", (pack(trace), trace_id))


def latest(db: Connection, limit: int = KEPT) -> dict[int, Trace]:
    """By id, the newest first."""
    rows = db.execute("SELECT id, trace FROM model_traces ORDER BY id DESC LIMIT ?", (limit,))
    return {trace_id: unpack(packed, Trace) for trace_id, packed in rows}


def get(db: Connection, trace_id: int) -> Trace | None:
    row = db.execute("SELECT trace FROM model_traces WHERE id = ?", (trace_id,)).fetchone()
    return unpack(row[0], Trace) if row else None
