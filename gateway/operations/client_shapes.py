"""Routes that only the mobile app and the DSH plugin call."""

from attrs import frozen


@frozen
class ActivityRequest:
    limit: int = 10
    before: str = ""


@frozen
class Activity:
    has_more: bool


@frozen
class UpdateStatus:
    state: str = "unsupported"


@frozen
class ProjectStats:
    github_stars: int | None = None
