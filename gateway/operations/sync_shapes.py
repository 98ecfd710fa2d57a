"""Requests and responses of native sync."""

from attrs import field, frozen
from attrs.validators import max_len

from gateway.operations.saved_shapes import ListName
from storage.wording import Text


@frozen
class SyncRequest:
    kind: ListName
    # Or their addresses. With none, every entry that can be synced and is not yet.
    item_keys: list[str] = field(factory=list, validator=max_len(500))


@frozen
class TaskId:
    task_id: str


@frozen
class Synced:
    item_key: str
    status: str
    resolved_action: str
    resolved_target: Text
    error_code: str
    error_message: Text
    # Or else its address.
    title: str


@frozen
class Batch:
    task_id: str
    items: list[Synced]


@frozen
class Automatic:
    enabled: bool
    # To be shown before, or as, it is turned on.
    warning: Text


@frozen
class AutomaticSwitch:
    enabled: bool
