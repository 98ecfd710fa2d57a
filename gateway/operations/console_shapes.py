"""What the admin console shows, and the one thing that it changes."""

from attrs import field, frozen
from attrs.validators import ge, le, max_len


@frozen
class Load:
    slots: int


@frozen
class FunnelRequest:
    days: int = field(default=30, validator=[ge(1), le(30)])


@frozen
class Funnel:
    days: int


@frozen
class ActorName:
    name: str = field(validator=max_len(100))
