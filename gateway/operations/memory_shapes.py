"""Requests and responses of recall."""

from attrs import field, frozen
from attrs.validators import ge, le

from storage.wording import Text


@frozen
class SearchRequest:
    text: str
    limit: int = field(default=10, validator=[ge(1), le(100)])
    any_word: bool = False


@frozen
class Recalled:
    kind: str
    text: Text
    at: str
    events: list[int]
    url: str


@frozen
class Found:
    items: list[Recalled]
    # About how many events were not searched, because the index has yet to reach them.
    unindexed: int


@frozen
class OpenRequest:
    pass


@frozen
class Opened:
    pass


@frozen
class AssociationRequest:
    pass


@frozen
class Graph:
    pass


@frozen
class Status:
    pass


@frozen
class PrepareRequest:
    pass


@frozen
class LogRequest:
    pass


@frozen
class Log:
    pass


@frozen
class Memories:
    pass


@frozen
class RememberRequest:
    pass


@frozen
class Remembered:
    pass


@frozen
class ForgetRequest:
    pass
