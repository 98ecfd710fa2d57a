"""Requests and responses of reading a video. Each response's `covers` says what it holds and what it does not."""

from typing import Any, Literal, TypeAlias

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from storage.wording import Text

Coverage: TypeAlias = Literal["found", "none", "login_needed", "closed", "not_ready"]


def _video() -> Any:
    """A link, a short link, share text or an id."""
    return field(validator=max_len(2000))


def _whole(default: int = 0, least: int = 0, most: int = 10**6) -> Any:
    return field(default=default, validator=[ge(least), le(most)])


def _short(longest: int = 40) -> Any:
    return field(default="", validator=max_len(longest))


@frozen
class VideoRequest:
    video: str = _video()
    # From 1. With 0, the one that the link names, or else the first.
    part: int = _whole()


@frozen
class Listed:
    item_key: str
    platform: str
    url: str
    title: str
    description: str
    category: str
    author: str
    author_id: str
    cover_url: str
    published_at: str
    duration_seconds: int
    counters: dict[str, int]


@frozen
class Part:
    number: int
    title: str
    duration_seconds: int
    url: str


@frozen
class Timed:
    """A subtitle or a chapter. Its `url` plays the video from there."""

    from_seconds: float
    to_seconds: float
    clock: str
    url: str
    text: str


@frozen
class Video:
    video: Listed
    part: int
    parts: list[Part]
    chapters: list[Timed]
    covers: Text


@frozen
class HomeRequest:
    page: int = _whole(1, 1, 1000)
    # Needed only if several have a home feed.
    platform: str = _short()


@frozen
class HomeFeed:
    items: list[Listed]
    personal: bool
    left_out: int
    next_page: int
    covers: Text


@frozen
class SubtitlesRequest:
    video: str = _video()
    part: int = _whole()
    # A language, such as zh. With none, a track that people wrote is preferred.
    track: str = _short()
    # A line's number, such as the `next_start` of the page before.
    start: int = _whole(1, 1)
    from_seconds: int = _whole()
    limit: int = _whole(200, 1, 2000)


@frozen
class Track:
    language: str
    label: str
    machine: bool


@frozen
class Subtitles:
    part: int
    coverage: Coverage
    # The language of the one that was read.
    track: str
    tracks: list[Track]
    total: int
    # The number of the first of `lines`.
    start: int
    lines: list[Timed]
    # None at the end.
    next_start: int | None
    covers: Text


@frozen
class CommentsRequest:
    video: str = _video()
    order: Literal["hot", "newest"] = "hot"
    cursor: str = _short(2000)


@frozen
class RepliesRequest:
    video: str = field(validator=max_len(2000))
    # The id of the comment at the head of the thread.
    thread: str = field(validator=max_len(40))
    cursor: str = _short(2000)


@frozen
class Comment:
    id: str
    thread: str
    author: str
    author_id: str
    text: str
    likes: int
    replies: int
    posted_at: str
    pinned: bool


@frozen
class Comments:
    coverage: Coverage
    total: int
    # What these reply to, if they are replies.
    head: Comment | None
    items: list[Comment]
    # Empty on the last page.
    next_cursor: str
    covers: Text


@frozen
class StoryboardRequest:
    video: str = _video()
    part: int = _whole()
    count: int = _whole(6, 1, 100)
    from_seconds: int = _whole()
    # 0 is the end.
    to_seconds: int = _whole()


@frozen
class Frame:
    at_seconds: float
    clock: str
    url: str
    # The frame is this rectangle of the sheet, in pixels.
    sheet_url: str
    left: int
    top: int
    width: int
    height: int


@frozen
class Storyboard:
    part: int
    coverage: Coverage
    total: int
    frames: list[Frame]
    covers: Text


@frozen
class WorthRequest:
    video: str = _video()
    part: int = _whole()
    # For a model to write in. With none, that of the settings.
    language: Literal["", "zh", "en"] = ""
    # Spend no tokens, even if there is a model.
    by_rule: bool = False


@frozen
class Moment:
    at_seconds: float
    clock: str
    url: str
    text: str
    basis: Literal["subtitles", "chapter", "frame"]
    # Under a model's words, what the subtitles say there.
    quote: str


@frozen
class Worth:
    video: Listed
    part: int
    parts: list[Part]
    verdict: Literal["watch", "skim", "skip", "unsure"]
    verdict_label: Text
    reasons: list[Text]
    summary: Text
    moments: list[Moment]
    chapters: list[Timed]
    comments: list[Comment]
    made_by: Literal["model", "rule"]
    method: Text
    rests_on: list[Text]
    not_seen: list[Text]
