"""Sources, their health, subscriptions and accounts, as they cross the wire."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import max_len

from storage.wording import Text


@frozen
class SourceName:
    name: str


@frozen
class SwitchRequest:
    name: str
    enabled: bool


@frozen
class SubscribeRequest:
    address: str = field(validator=max_len(2048))
    platform: str = ""


@frozen
class Subscribed:
    source: str
    title: str
    address: str
    added: bool


@frozen
class SubscriptionView:
    id: int
    title: str
    address: str
    problem: Text | None


@frozen
class SyncResult:
    status: Literal["complete", "partial", "empty"]
    at: str
    imported: int
    lists: int
    # How many of the lists have more to come, and how many have more that the site does not give.
    unfinished: int
    cut_short: int
    problem: Text | None
    sentence: Text


@frozen
class AccountView:
    logged_in: bool
    name: str
    has_qr_code: bool
    # What can be pasted. With none, connecting takes the browser's own session.
    login_with: Text | None
    last_sync: SyncResult | None


@frozen
class HealthView:
    state: str
    label: Text
    sentence: Text
    is_fine: bool
    # When a limit ends, or "".
    until: str


@frozen
class SourceView:
    name: str
    label: Text
    summary: Text
    enabled: bool
    share: int
    available: int
    requests_today: int
    daily_requests: int
    health: HealthView
    # What it takes to get anything from it.
    needs: Literal["nothing", "extension", "address"]
    # The user's own program that it can run, or "".
    program: str
    use_program: bool
    # "addresses", "files" or "", for what it subscribes to.
    subscribes_to: str
    subscriptions: list[SubscriptionView]
    account: AccountView | None


@frozen
class Sources:
    items: list[SourceView]


@frozen
class QrLogin:
    key: str
    url: str
    image: str


@frozen
class QrPoll:
    name: str
    key: str = field(validator=max_len(200))


@frozen
class LoginState:
    state: str
    account_name: str = ""


@frozen
class CookieLogin:
    name: str
    # Whatever the source's `login_with` asks for, which may be nothing, or a whole exported file.
    cookie: str = field(default="", validator=max_len(2**20), repr=False)
