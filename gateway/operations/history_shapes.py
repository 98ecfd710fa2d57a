"""What was opened, shown and removed lately, and searching among the cards."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from gateway.operations.shapes import Rec


@frozen
class HistoryRequest:
    category: Literal["clicked", "shown", "removed"]
    limit: int = field(default=12, validator=[ge(1), le(50)])
    cursor: str = ""


@frozen
class History:
    category: str


@frozen
class RestoreRequest:
    item_key: str = field(validator=max_len(400))


@frozen
class Restored:
    item_key: str


@frozen
class SearchRequest:
    text: str = field(validator=max_len(200))


@frozen
class Matches:
    items: list[Rec]
