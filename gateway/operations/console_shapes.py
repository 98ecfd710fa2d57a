"""What the admin console shows, and the one thing that it changes."""

from typing import Literal, TypeAlias

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from storage.wording import Text

# "failing" has crashed lately, and "parked" so often that it rests. "stopped" is below one of those.
Condition: TypeAlias = Literal["running", "starting", "backed_up", "failing", "parked", "stopped"]


@frozen
class Actor:
    name: str
    # The supervisor above it, or "" at the top.
    parent: str
    depth: int
    label: Text
    condition: Condition
    condition_label: Text
    is_trouble: bool
    # Part of a source that is turned off.
    is_off: bool
    queue_depth: int
    # 0 with no mailbox.
    queue_capacity: int
    # After a crash. Those that the user asked for are counted apart.
    restarts: int
    requested_restarts: int
    last_error: str


@frozen
class Slot:
    # The lane that it was lent to, or "" while it is free.
    lane: str
    label: Text
    seconds: int


@frozen
class Lane:
    name: str
    label: Text
    waiting: int
    # It lets nobody through while there is nothing to recommend.
    is_parked: bool


@frozen
class Load:
    # The first trouble, or that there is none.
    verdict: Text
    other_troubles: list[Text]
    is_fine: bool
    # Each supervisor comes just before its children.
    actors: list[Actor]
    has_model: bool
    slots: list[Slot]
    # In the order that they are served.
    lanes: list[Lane]


@frozen
class FunnelRequest:
    days: int = field(default=30, validator=[ge(1), le(30)])


@frozen
class Steps:
    # None for local files, whose reading leaves no record.
    fetched: int | None
    kept: int
    shown: int
    opened: int
    liked: int


@frozen
class SourceSteps:
    name: str
    label: Text
    steps: Steps


@frozen
class Funnel:
    days: int
    total: Steps
    # Those with anything to count, most shown first.
    sources: list[SourceSteps]


@frozen
class ActorName:
    name: str = field(validator=max_len(100))
