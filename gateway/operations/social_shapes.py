"""Requests and responses of the optional social service."""

from typing import Any, Literal, TypeAlias

from attrs import field, frozen
from attrs.validators import ge, le, max_len, min_len

from gateway.operations.write_shapes import Write
from storage.wording import Text

Section: TypeAlias = Literal["feed", "cover"]

# Reuse it on every retry of the same thing.
_REQUEST_ID: Any = [min_len(1), max_len(160)]
_NAME: Any = [min_len(1), max_len(256)]
_TEXT: Any = max_len(16_000)


@frozen
class PartName:
    part: Section


@frozen
class SetUpRequest:
    part: Section
    # Keys of its section in config.toml. Null removes one.
    settings: dict[str, Any] = field(validator=max_len(20), repr=False)


@frozen
class Part:
    part: str
    label: Text
    # Its name among the permissions and receipts.
    outlet: str
    available: bool
    sentence: Text
    has_key: bool
    allowed: list[str]
    not_allowed: list[str]


@frozen
class Parts:
    items: list[Part]


@frozen
class FeedRequest:
    cursor: str = field(default="", validator=max_len(2048))
    limit: int = field(default=10, validator=[ge(1), le(20)])


@frozen
class Feed:
    # Other people's text, in whatever form the service gives it.
    result: Any


@frozen
class PublishRequest:
    request_id: str = field(validator=_REQUEST_ID)
    text: str = field(validator=_TEXT)


@frozen
class ReactRequest:
    request_id: str = field(validator=_REQUEST_ID)
    post_id: str = field(validator=_NAME)
    action: Literal["like", "unlike", "comment"]
    text: str = field(default="", validator=_TEXT)


@frozen
class AudioFile:
    path: str = field(validator=max_len(4096))


@frozen
class Audio:
    id: str
    name: str
    mime: str
    sha256: str
    size: int
    is_cover: bool
    path: str
    added_at: str


@frozen
class SubmitRequest:
    request_id: str = field(validator=_REQUEST_ID)
    # The id of audio that has been added.
    audio: str = field(validator=_NAME)


@frozen
class JobName:
    # Its id, or the request_id that it was submitted with.
    job: str = field(validator=_NAME)


@frozen
class CancelRequest:
    request_id: str = field(validator=_REQUEST_ID)
    job: str = field(validator=_NAME)


@frozen
class Job:
    id: str
    name: str
    state: str
    sentence: Text
    remote_id: str
    original: str
    # None until it is completed, and after its audio is removed.
    cover: Audio | None
    made_at: str


@frozen
class JobWrite:
    write: Write
    # None if it was refused before it was stored, or has been removed.
    job: Job | None


@frozen
class Jobs:
    jobs: list[Job]
    audio: list[Audio]


@frozen
class RemoveRequest:
    # Of jobs and of audio.
    ids: list[str] = field(validator=[min_len(1), max_len(200)])
