"""Delights, the day's picks, collections, and the private feed of picks."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import max_len

from gateway.operations.shapes import Rec
from storage.wording import Text


@frozen
class DelightsRequest:
    limit: int = 20
    # Leave out those that were opened or liked.
    unanswered_only: bool = False


@frozen(kw_only=True)
class Delight(Rec):
    delight_reason: Text
    delight_hook: Text
    delight_score: float
    state: Literal["pending", "liked"]
    delivered_at: str


@frozen
class Delights:
    items: list[Delight]


@frozen
class DelightName:
    bvid: str = field(validator=max_len(400))


@frozen
class DelightResponse:
    bvid: str = field(validator=max_len(400))
    response: Literal["view", "like", "dislike", "chat", "dismiss"] = field()
    message: str = ""
    request_id: str = field(default="", validator=max_len(400))
    # For a bare id that two platforms share.
    source_platform: str = ""
    # The surface that a chat is noted as coming from.
    session: str = field(default="popup", validator=max_len(400))


@frozen
class DelightAnswer:
    bvid: str
    action: str = ""
    reply: Text | None = None
    event_id: int = 0
    duplicate: bool = False
    ok: bool = True


@frozen
class Notification:
    recommendation_id: int
    bvid: str
    title: str
    reason: Text


@frozen
class PendingNotification:
    item: Notification | None


@frozen
class PicksRequest:
    # Today, unless given as 2027-01-15.
    day: str = field(default="", validator=max_len(10))


@frozen
class Picks:
    day: str
    items: list[Rec]
    today: str
    # The recent days that have picks, newest first.
    days: list[str]
    # The time of day when they come. Empty if they come only when asked for.
    picks_at: str
    # That time has passed, and today has none to show.
    is_due: bool


@frozen
class Collection:
    id: int
    title: Text
    introduction: Text
    items: list[Rec]


@frozen
class Collections:
    items: list[Collection]


@frozen
class FeedAddress:
    # Under the daemon's own address, with its key. Empty while the feed is off.
    path: str


@frozen
class FeedSwitch:
    # Turning it on again makes a new key, so the old address stops working.
    enabled: bool


@frozen
class NewFinds:
    count: int
