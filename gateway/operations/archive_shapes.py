"""Requests and responses of the link archive."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from storage.records import LARGEST_INTEGER
from storage.wording import Text

_NUMBER: Any = [ge(1), le(LARGEST_INTEGER)]


@frozen
class AddRequest:
    # An address, a bare domain or share text.
    link: str = field(validator=max_len(8000))
    # Answer once the task has ended, and not as soon as it is stored.
    wait: bool = False
    # For a link that the user did not type themselves, such as an agent's: it may not be on their own network.
    public_only: bool = False


@frozen
class ListRequest:
    status: Literal["", "pending", "fetching", "archived", "awaiting_manual_input", "failed"] = ""
    # Words that must all be in the title, address or text.
    query: str = field(default="", validator=max_len(200))
    limit: int = field(default=50, validator=[ge(1), le(200)])
    offset: int = field(default=0, validator=[ge(0), le(LARGEST_INTEGER)])


@frozen
class TaskRequest:
    id: int = field(validator=_NUMBER)


@frozen
class RetryRequest:
    id: int = field(validator=_NUMBER)
    wait: bool = False


@frozen
class TextRequest:
    id: int = field(validator=_NUMBER)
    text: str = field(validator=max_len(1_000_000))
    title: str = field(default="", validator=max_len(300))


@frozen
class Task:
    id: int
    url: str
    status: str
    status_label: Text
    # Why it is not archived and what can be done, or what its copy lacks.
    note: Text
    title: str
    topic: str
    summary: str
    # http, browser or manual.
    source: str
    page_kind: str
    author: str
    date: str
    added_at: str
    # When a pending task is next tried, if not at once.
    retry_at: str
    # Its folder's name within the archive, and the files in that. Never a local path.
    folder: str
    files: list[str]
    wants_chromium: bool
    # From adding: false if the link had a task already.
    is_new: bool = False


@frozen
class Tasks:
    # Of those that were asked for, and of every status.
    total: int
    counts: dict[str, int]
    use_chromium: bool
    items: list[Task]


@frozen
class Page:
    task: Task
    # The body. The HTML is made from the Markdown, and has no script, style or image.
    markdown: str
    html: str
