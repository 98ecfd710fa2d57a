"""What the extension is handed, and what it brings back."""

from typing import Any, Literal

from attrs import field, frozen

from gateway.operations.limits import BOUNDED_LATER
from storage.wording import Text


@frozen
class TaskRequest:
    # A source's name or alias, or "any".
    source: str


@frozen
class NextTask:
    # The fields of a `BrowserTask`, with its `source`, its lease's `token` and `lease_seconds`. Null if none waits.
    task: dict[str, Any] | None


@frozen
class TaskResult:
    token: str
    # The fields of a `Visit`. A page may be as large as a request.
    visit: dict[str, Any] = field(metadata=BOUNDED_LATER)


@frozen
class Accepted:
    # False if the answer came too late to be of use.
    accepted: bool


@frozen
class CaptureTestRequest:
    platform: str
    # A page on that site. By default, its home page.
    url: str = ""
    # Of snapshot, scroll, click and view. By default, all.
    actions: list[str] = field(factory=list)


@frozen
class TestedAction:
    action: str
    # It is skipped if the page gave no chance to do it.
    outcome: Literal["arrived", "missing", "skipped"]
    detail: Text
    # Of its event in the journal.
    position: int | None = None


@frozen
class CaptureTestReport:
    # Something arrived, and nothing is missing.
    ok: bool
    detail: Text
    actions: list[TestedAction]
