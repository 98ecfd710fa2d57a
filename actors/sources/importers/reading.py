"""What every importer yields."""

from typing import TypeAlias

from attrs import frozen

from storage.records import Event
from storage.wording import Text


@frozen
class Feed:
    url: str
    title: str


@frozen
class Skipped:
    """A record that was left out. Equal reasons are counted together."""

    reason: Text


@frozen
class Unfinished:
    """Part of the file could not be read. What came before still counts, and the import is partial."""

    reason: Text


Record: TypeAlias = Event | Feed | Skipped | Unfinished
