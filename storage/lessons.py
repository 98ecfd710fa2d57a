"""Short memories of what worked and what failed."""

import hashlib
from collections.abc import Mapping
from enum import StrEnum
from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import evolve, field, frozen

from storage.packing import pack, unpack
from storage.wording import Text

Kind: TypeAlias = Literal["worked", "failed", "advice", "skill"]
Teacher: TypeAlias = Literal["agent", "planner", "feedback", "taught", "openviking"]


class State(StrEnum):
    LIVE = "live"
    # The next four are retired, each for its reason.
    OUTDATED = "outdated"
    EXPIRED = "expired"
    DISPROVED = "disproved"
    REPORTED = "reported"
    # It has lost its words. It stays so that the same evidence does not teach it again.
    REMOVED = "removed"


@frozen
class Lesson:
    # A digest of what it speaks of. Two lessons with one subject are one lesson.
    subject: str
    text: Text
    kind: Kind
    teacher: Teacher
    # Of its latest evidence.
    at_s: float
    # The name of a tool, a skill or a source, or "planner".
    about: str = ""
    # The request or the search that it came from.
    cue: str = ""
    # Whether it tells anything about the user.
    personal: bool = True
    # The parts of the environment that it depends on, as they were.
    fingerprint: Mapping[str, str] = field(factory=dict)
    # None is for good.
    lasts_s: float | None = None
    times: int = 1
    first_s: float = 0.0
    state: State = State.LIVE
    ended_s: float = 0.0
    # Of one that was found in OpenViking.
    uri: str = ""
    id: int = 0


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode("utf-8", "replace")).hexdigest()[:24]


def load(db: Connection) -> dict[str, Lesson]:
    """By subject."""
    rows = db.execute("SELECT subject, id, lesson FROM lessons ORDER BY id")
    return {subject: evolve(unpack(packed, Lesson), id=number) for subject, number, packed in rows}


def replace(db: Connection, before: Mapping[str, Lesson], after: Mapping[str, Lesson]) -> None:
    db.executemany("DELETE FROM lessons WHERE subject = ?", ((one,) for one in before if one not in after))
    for lesson in (one for one in after.values() if one != before.get(one.subject)):
        db.execute(
            "INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?)",
            (lesson.id or None, lesson.subject, lesson.state, lesson.at_s, pack(evolve(lesson, id=0))),
        )
