"""Each frame is one of these as JSON, with its class's name as `type`. `typescript.py` writes them out."""

from attrs import field, frozen
from attrs.validators import max_len

from actors.contracts.browsing import BrowserTask, Visit
from gateway.operations.shapes import WireEvent
from storage.wording import Language, Text


@frozen
class Here:
    """Every 20 s, and whenever either field changes. It is answered with `Standing`."""

    # The sources whose sites the user has let the extension visit.
    sources: list[str]
    # Whether it can take a task now.
    idle: bool


@frozen
class Events:
    events: list[WireEvent]


@frozen
class Finished:
    token: str = field(repr=False)
    visit: Visit


@frozen
class Abandoned:
    """The worker was stopped during this task, and has closed its tab."""

    token: str = field(repr=False)


@frozen
class MoreLikeThis:
    """The user pressed that button in the side panel. It is answered with `Alike`."""

    request_id: str = field(validator=max_len(400))
    url: str
    title: str


@frozen
class Standing:
    language: Language
    # While this is false, no event would be kept.
    learning: bool
    sources_on: list[str]
    # Delights, picks and uploads that have come since the Today page was last opened.
    new_finds: int


@frozen
class Acknowledged:
    """These events are committed, or never will be. Either way they leave the outbox."""

    event_ids: list[str]


@frozen
class Task:
    token: str = field(repr=False)
    source: str
    lease_seconds: float
    task: BrowserTask


@frozen
class Alike:
    request_id: str
    # How many cards now make up the feed's page. With none, it is as it was.
    count: int
    detail: Text


@frozen
class Problem:
    """A frame was refused. Events that were in it stay in the outbox."""

    detail: Text


FromExtension = Here | Events | Finished | Abandoned | MoreLikeThis
ToExtension = Standing | Acknowledged | Task | Alike | Problem
