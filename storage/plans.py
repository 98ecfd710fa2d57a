"""How many lessons each of the planner's latest runs was given. Its prompts are among the model's traces."""

from sqlite3 import Connection

from attrs import frozen

from storage import notes

KEPT = 500

_NOTE = "planner:runs"


@frozen
class PlanRun:
    at_s: float
    lesson_hits: int
    lesson_characters: int


@frozen
class _Note:
    runs: tuple[PlanRun, ...] = ()


def add(db: Connection, run: PlanRun) -> None:
    notes.save(db, _NOTE, _Note((*load(db), run)[-KEPT:]))


def load(db: Connection) -> tuple[PlanRun, ...]:
    return notes.load(db, _NOTE, _Note).runs
