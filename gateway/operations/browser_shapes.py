"""What the extension is handed, and what it brings back."""

from typing import Any

from attrs import field, frozen

from gateway.operations.limits import BOUNDED_LATER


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
