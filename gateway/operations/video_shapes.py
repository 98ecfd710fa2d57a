"""Requests and responses of reading a video."""

from attrs import frozen


@frozen
class VideoRequest:
    pass


@frozen
class Video:
    pass


@frozen
class HomeRequest:
    pass


@frozen
class HomeFeed:
    pass


@frozen
class SubtitlesRequest:
    pass


@frozen
class Subtitles:
    pass


@frozen
class CommentsRequest:
    pass


@frozen
class Comments:
    pass


@frozen
class RepliesRequest:
    pass


@frozen
class StoryboardRequest:
    pass


@frozen
class Storyboard:
    pass


@frozen
class WorthRequest:
    pass


@frozen
class Worth:
    pass
