"""Routes that only the mobile app, the DSH plugin and the agent bridge call."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len

from gateway.operations.soul_shapes import Probe
from storage.wording import Text


@frozen
class ActivityRequest:
    limit: int = field(default=10, validator=[ge(1), le(100)])
    # The `next_cursor` of the page before.
    before: str = field(default="", validator=max_len(40))


@frozen
class Doing:
    id: str
    # The type of an event, or "profile_update".
    kind: str
    summary: Text
    detail: Text
    created_at: str
    tone: Literal["info", "success"]


@frozen
class Activity:
    # What is going on now, and the last thing that happened.
    live_summary: Text
    headline: Text
    items: list[Doing]
    has_more: bool
    next_cursor: str


@frozen
class BridgeCommand:
    command: str
    # The command's flags, as on the command line.
    argv: list[str]


@frozen
class Background:
    # Events that the profile has yet to take in.
    pending_signal_events: int
    # Model calls under way and waiting: those that fill the pool, and those that can be put off.
    llm_refill_active: int
    llm_refill_waiting: int
    llm_maintenance_active: int
    llm_maintenance_waiting: int
    # The calls that can be put off are being held back.
    llm_refill_priority_active: bool
    inventory_priority_state: Literal["healthy", "refill", "empty"]
    last_account_sync_at: str
    last_account_sync_error: Text


@frozen
class AccountsRead:
    imported: int
    problems: list[Text]


@frozen(kw_only=True)
class Question(Probe):
    question: Text
    weight: float
    experience_mode: str = ""
    entry_load: str = ""


@frozen
class NextQuestion:
    probe: Question | None


@frozen
class Backend:
    current_version: str
    state: Literal["unsupported"] = "unsupported"
    reason: Literal["unsupported_install_mode"] = "unsupported_install_mode"
    install_mode: Literal["unsupported"] = "unsupported"
    latest_version: str = ""
    latest_tag: str = ""
    last_check_at: str = ""
    last_error: str = ""


@frozen
class UpdateStatus:
    backend: Backend
    detail: Text
    state: Literal["unsupported"] = "unsupported"


@frozen
class ProjectStats:
    # Finding out would tell GitHub each time that a client is opened.
    github_stars: int | None = None
