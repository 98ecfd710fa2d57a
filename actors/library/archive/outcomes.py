"""How one try at a link can end."""

from typing import TypeAlias

from attrs import field, frozen

from actors.library.archive.extracted import Extracted
from storage.records import Identity, Item
from storage.wording import Text


@frozen
class Copy:
    # Where the link turned out to lead.
    identity: Identity
    page: Extracted = field(repr=False)
    source: str
    html: bytes = field(default=b"", repr=False)
    screenshot: bytes = field(default=b"", repr=False)
    # What it lacks.
    note: Text | None = None
    wants_chromium: bool = False
    # As its platform described it, if it did.
    item: Item | None = None


@frozen
class Walled:
    """Only the user can get at the text."""

    why: Text
    wants_chromium: bool = False


@frozen
class Missed:
    why: Text
    # Whether waiting may cure it, and how long the server asked for.
    may_pass: bool = False
    wait_s: float = 0.0


Outcome: TypeAlias = Copy | Walled | Missed
