"""What was opened, shown and removed lately, and searching among the cards."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from gateway.operations.shapes import Rec
from storage.wording import Text


@frozen
class HistoryRequest:
    category: Literal["clicked", "shown", "removed"]
    limit: int = field(default=12, validator=[ge(1), le(50)])
    cursor: str = field(default="", validator=max_len(100))


@frozen
class Removal:
    # favorite, watch_later, dismiss or dislike.
    context: str
    occurred_at: str
    restored: bool


@frozen
class HistoryItem:
    item_key: str
    source_platform: str
    platform_label: Text
    content_id: str
    content_url: str
    content_type: str
    title: str
    author_name: str
    cover_url: str
    body_text: str
    recommendation_id: int | None
    occurred_at: str
    # These two are those of the first in `contexts`, which is the latest. Only removed items have any.
    context: str
    restored: bool
    contexts: list[Removal]


@frozen
class History:
    category: str
    items: list[HistoryItem]
    total: int
    retention_days: int
    has_more: bool
    next_cursor: str | None


@frozen
class RestoreRequest:
    item_key: str = field(validator=max_len(400))
    # With none, every removal of the item is undone.
    context: Literal["", "favorite", "watch_later", "dismiss", "dislike"] = ""


@frozen
class Restored:
    item_key: str
    # Empty if it was back already.
    contexts: list[str]


@frozen
class SearchRequest:
    text: str = field(validator=max_len(200))


@frozen
class Matches:
    # Cards made just now, of what was waiting, and cards from before, the latest first.
    fresh: list[Rec]
    shown: list[Rec]
    # More of either kind matched than is given.
    has_more: bool
