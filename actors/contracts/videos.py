"""What a source's client may offer for reading one video in depth. Reading is never watching."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol, runtime_checkable

from attrs import frozen

from storage.records import Identity, Item


class Coverage(StrEnum):
    """Why a result holds what it holds. Only `NONE` means that there is nothing to be had."""

    FOUND = "found"
    NONE = "none"
    LOGIN_NEEDED = "login_needed"
    CLOSED = "closed"
    # It exists, and the platform did not hand it over this time.
    NOT_READY = "not_ready"


@frozen
class Part:
    number: int
    # The platform's own.
    id: str
    title: str
    duration_s: int
    url: str
    # With whole seconds appended, the address that plays it from there.
    seek_url: str

    def url_at(self, at_s: float) -> str:
        return f"{self.seek_url}{int(at_s)}"


@frozen
class Video:
    item: Item
    # Never empty.
    parts: tuple[Part, ...]


@frozen
class Line:
    """A subtitle, or a chapter's title."""

    from_s: float
    to_s: float
    text: str


@frozen
class Track:
    language: str
    label: str
    is_machine: bool


@frozen
class Transcript:
    coverage: Coverage
    chapters: tuple[Line, ...] = ()
    # Those that people wrote come first.
    tracks: tuple[Track, ...] = ()
    # The one that was read, with its lines in order of time.
    track: Track | None = None
    lines: tuple[Line, ...] = ()


@frozen
class Frame:
    """A rectangle of a sheet of small pictures."""

    at_s: float
    sheet_url: str
    left: int
    top: int
    width: int
    height: int


@frozen
class Storyboard:
    coverage: Coverage
    frames: tuple[Frame, ...] = ()


@frozen
class Remark:
    id: str
    # The id of the comment at the head of its thread, which may be its own.
    thread: str
    author: str
    author_id: str
    text: str
    likes: int
    replies: int
    at_s: float | None
    is_pinned: bool = False


@frozen
class RemarkPage:
    coverage: Coverage
    remarks: tuple[Remark, ...] = ()
    # As the platform counts them.
    total: int = 0
    # Empty on the last page.
    next_cursor: str = ""
    # What these reply to, if they are replies.
    head: Remark | None = None


@frozen
class HomePage:
    items: Sequence[Item]
    # Adverts, and whatever else is not a video.
    left_out: int
    # Whether the platform knew whom it was choosing for.
    is_personal: bool


@runtime_checkable
class ReadsVideos(Protocol):
    async def video(self, identity: Identity) -> Video:
        """Raises a `Refusal` for one that is gone or hidden."""

    async def chapters(self, identity: Identity, part: Part) -> Sequence[Line]: ...

    async def transcript(self, identity: Identity, part: Part, language: str) -> Transcript:
        """The first track, or the first in this language. If there is none such, only the list of tracks."""

    async def storyboard(self, identity: Identity, part: Part) -> Storyboard: ...


@runtime_checkable
class ReadsThreads(Protocol):
    """A cursor is empty, or one that the page before gave."""

    async def comment_page(self, identity: Identity, cursor: str, *, newest: bool) -> RemarkPage: ...
    async def reply_page(self, identity: Identity, thread: str, cursor: str) -> RemarkPage: ...


@runtime_checkable
class HasHomePage(Protocol):
    async def home_page(self, page: int) -> HomePage:
        """What the platform itself would recommend. Pages count from 1."""
