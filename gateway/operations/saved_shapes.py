"""Requests and responses of the saved lists."""

from typing import Any, Literal, TypeAlias

from attrs import field, frozen
from attrs.validators import ge, le, max_len, min_len

from storage.records import LARGEST_INTEGER
from storage.wording import Text

ListName: TypeAlias = Literal["favorite", "watch_later"]

_FIELD: Any = max_len(2048)


@frozen
class SaveRequest:
    kind: ListName
    source_platform: str = field(default="", validator=_FIELD)
    content_id: str = field(default="", validator=_FIELD)
    content_url: str = field(default="", validator=_FIELD)
    content_type: str = field(default="", validator=_FIELD)
    title: str = field(default="", validator=_FIELD)
    author_name: str = field(default="", validator=_FIELD)
    cover_url: str = field(default="", validator=_FIELD)
    note: str = field(default="", validator=_FIELD)
    # In place of an address or id, what a person typed: either of those, a bare domain or share text.
    typed: str = field(default="", validator=_FIELD)
    # Never synced automatically.
    local_only: bool = False
    # Refuse a platform that we have never heard of.
    known_platform_only: bool = False
    # Whether to wait a few seconds for a missing title, from the page or its platform.
    find_title: bool = False


@frozen
class EntryName:
    kind: ListName
    # Or the item's address, its id, or share text.
    item_key: str = field(validator=[min_len(1), _FIELD])


@frozen
class ListRequest:
    kind: ListName
    limit: int = field(default=50, validator=[ge(1), le(200)])
    offset: int = field(default=0, validator=[ge(0), le(LARGEST_INTEGER)])


@frozen(kw_only=True)
class _Sync:
    """As clients read it: "pending" with no task is saved here, and was never sent to the platform."""

    sync_status: str | None = "pending"
    sync_task_id: str = ""
    resolved_action: str = ""
    resolved_target: Text = Text("", "")
    error_code: str = ""
    error_message: Text = Text("", "")


@frozen
class State(_Sync):
    saved: bool
    item_key: str
    # False if the list was like this already.
    changed: bool = False


@frozen
class Entry(_Sync):
    item_key: str
    source_platform: str
    platform_label: Text
    content_id: str
    content_url: str
    content_type: str
    title: str
    author_name: str
    cover_url: str
    note: str
    added_at: str
    requested_action: str
    last_attempt_at: str | None
    synced_at: str | None
    # Whether a sync would try it now, and how it stands, in words.
    can_sync: bool
    sync_sentence: Text


@frozen
class Entries:
    total: int
    items: list[Entry]


@frozen
class Keys:
    favorite: list[str]
    watch_later: list[str]
