"""Ties each file to what it was drawn from, so that a forgetting need only write again those that it touches.

A stamp covers the file's text too. One that a crash left behind, or that is missing, then matches nothing.
"""

import hashlib
from collections.abc import Iterable
from sqlite3 import Connection

from attrs import Factory, frozen

from actors.library.reports.compiling import basis_of
from actors.library.reports.periods import Period
from storage import notes

NOTE = "reporter:stamps"


@frozen
class _Stamps:
    by_period: dict[str, str] = Factory(dict)


def matches(db: Connection, period: Period, text: str) -> bool:
    return notes.load(db, NOTE, _Stamps).by_period.get(period.key) == _stamp(basis_of(db, period), text)


def save(db: Connection, period: Period, basis: str, text: str, written: Iterable[Period]) -> None:
    """Only those of the files that exist are kept."""
    known = notes.load(db, NOTE, _Stamps).by_period | {period.key: _stamp(basis, text)}
    notes.save(db, NOTE, _Stamps({one.key: known[one.key] for one in written if one.key in known}))


def _stamp(basis: str, text: str) -> str:
    return hashlib.sha256(f"{basis}{text}".encode()).hexdigest()[:16]
