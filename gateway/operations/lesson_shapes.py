"""Requests and responses of lessons and their sharing."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import and_, ge, le, max_len, min_len

from storage.records import LARGEST_INTEGER
from storage.wording import Text


@frozen
class ListRequest:
    # With words, only the lessons that fit them, best first, and OpenViking is asked too.
    query: str = field(default="", validator=max_len(400))
    retired: bool = False
    limit: int = field(default=100, validator=[ge(1), le(500)])


@frozen
class Lesson:
    # 0 for what was found in OpenViking, which has a `uri` instead.
    id: int
    text: Text
    kind: Literal["worked", "failed", "advice", "skill"]
    # A skill, a tool or a platform. Empty for a lesson that is about none.
    about: str
    learned_from: Literal["agent", "planner", "feedback", "taught", "openviking"]
    times: int
    at: str
    # What it was learned under, such as the version and the model.
    fingerprint: dict[str, str]
    personal: bool
    # Why it no longer holds, if it does not.
    retired: Text | None
    score: float | None
    uri: str


@frozen
class Lessons:
    items: list[Lesson]


@frozen
class TeachRequest:
    text: str = field(validator=and_(min_len(1), max_len(300)))
    kind: Literal["worked", "failed", "advice"] = "advice"
    # A skill, a tool, a platform, or "planner".
    about: str = field(default="", validator=max_len(64))
    # False says that it tells nothing about the user, and so may go to the team's namespace.
    personal: bool = True


@frozen
class StaleRequest:
    # One of the two.
    id: int = field(default=0, validator=[ge(0), le(LARGEST_INTEGER)])
    uri: str = field(default="", validator=max_len(500))


@frozen
class Sharing:
    state: Literal["off", "connected", "failing"]
    message: Text
    namespace: str
    # Copies that are there, that wait to be sent, and that wait to be deleted there.
    sent: int
    to_send: int
    to_delete: int
