"""The Source protocol: what a platform declares, and the operations its client may offer."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import StrEnum
from typing import Protocol, runtime_checkable
from urllib.parse import SplitResult

import httpx
from attrs import field, frozen

from actors.contracts.browsing import BrowserTask, Visit
from actors.contracts.world import World
from actors.contracts.writing import Leaving
from storage.database import Database
from storage.records import Candidate, Event, Identity, Item, Subscription
from storage.secrets import Secret
from storage.wording import Cause, Language, Refusal, Text


class Trouble(Refusal):
    """A source cannot do what was asked just now. The sentence is shown as its health."""

    def __init__(self, text: Text) -> None:
        super().__init__(text, Cause.UPSTREAM)


class Blocked(Trouble):
    """The platform's risk control answered. The source stops, and cools down for at least this long."""

    def __init__(self, text: Text, cool_down_s: float) -> None:
        super().__init__(text)
        self.cool_down_s = cool_down_s


class LoggedOut(Trouble):
    """The stored login no longer works."""


class Changed(Trouble):
    """The answer was not in the form that we know. That is never the same as no results."""

    def __init__(self, site: Text = Text("网站", "The site")) -> None:
        super().__init__(
            Text(
                "看不懂{site}返回的内容，它的接口可能变了。",
                "{site}'s answer could not be understood; its interface may have changed.",
            ).fill(site=site)
        )


class NoBrowser(Trouble):
    """The source is read in the user's own browser, and the extension is not there."""

    def __init__(self) -> None:
        super().__init__(
            Text(
                "这个来源通过浏览器扩展读取，但扩展现在没有连接。",
                "This source is read through the browser extension, which is not connected.",
            )
        )


@frozen
class Fetched:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes = field(repr=False)
    # True if it was redirected, and only by 301 and 308.
    moved_for_good: bool = False


class Identifier(Protocol):
    def canonical_name(self, name: str) -> str | None: ...
    def identify(self, url: str) -> Identity | None: ...
    def from_id(self, content_id: str, platform: str = "") -> Identity | None: ...


class Access(Protocol):
    """All that a source's client is given. Every request is paced, counted and bounded."""

    @property
    def world(self) -> World: ...
    @property
    def database(self) -> Database: ...
    @property
    def platforms(self) -> Identifier: ...
    @property
    def base_url(self) -> str: ...
    @property
    def login(self) -> Secret | None: ...
    @property
    def may_use_program(self) -> bool: ...
    @property
    def has_browser(self) -> bool: ...
    @property
    def proxy_variables(self) -> Mapping[str, str]:
        """What to add to a program's environment, so that it takes the route that the user chose."""

    async def get(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        slow: bool = False,
        redirects: bool = False,
        public_only: bool = False,
    ) -> Fetched:
        """`slow` takes the longer gap. Set `public_only` unless `url` is the source's own or the user's."""

    async def post(
        self, url: str, headers: Mapping[str, str], body: object, *, slow: bool = False
    ) -> Fetched:
        """JSON, to the source's own address. Only for reading: some sites take a query this way."""

    async def submit(
        self, url: str, headers: Mapping[str, str], form: Mapping[str, str], leaving: Leaving
    ) -> Fetched:
        """A form that changes the user's account. Only the ledger has a `leaving` to give."""

    async def visit(self, task: BrowserTask, *, slow: bool = False) -> Visit:
        """One that ended well. A challenge raises `Blocked`, and a login wall `LoggedOut`."""

    async def pace(self, *, slow: bool = False) -> None:
        """Waits for the next request's turn and counts it, for one that a program of the user's will make."""

    async def choose(self, question: str, rows: Sequence[str]) -> set[int] | None:
        """The indexes of the rows for which a model answers yes. None if there is no model to ask now."""


@runtime_checkable
class Searches(Protocol):
    async def search(self, text: str, page: int) -> Sequence[Item]:
        """Pages count from 1. A page past the last, or past what can be reached, is empty."""


@runtime_checkable
class Relates(Protocol):
    async def related(self, identity: Identity) -> Sequence[Item]: ...


@runtime_checkable
class Ranks(Protocol):
    async def ranking(self, section: str) -> Sequence[Item]: ...


@runtime_checkable
class ListsUploads(Protocol):
    async def uploads(self, author_id: str) -> Sequence[Item]:
        """The creator's latest, newest first. The id is as this source's items give it."""


@runtime_checkable
class HasFeed(Protocol):
    async def feed(self) -> Sequence[Item]:
        """What the user's own account is shown: those whom they follow, or else the site's picks for them."""


@frozen
class Comment:
    text: str
    author: str = ""
    likes: int = 0


@runtime_checkable
class HasComments(Protocol):
    async def comments(self, identity: Identity) -> Sequence[Comment]:
        """The best first. Plain text, in which a link is spelled out in full."""


@runtime_checkable
class HasTrends(Protocol):
    async def trends(self) -> Sequence[str]:
        """What people are searching for now."""


@runtime_checkable
class Describes(Protocol):
    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        """Full details of those of these that the source has."""


@frozen
class Browsed:
    candidates: Sequence[Candidate]
    # Whether calling again at once would read more.
    more: bool = False
    # A very large offer comes in even parts, so that it is never all in memory. Each of these reads one more.
    later_parts: Sequence[Callable[[], Awaitable[Sequence[Candidate]]]] = ()


@runtime_checkable
class Subscribes(Protocol):
    async def subscribe(self, address: str, platform: str) -> Subscription:
        """Check an address that the user gave, and say what to subscribe to."""

    async def browse(self, fresh_since_s: float = 0.0) -> Browsed:
        """What the subscriptions hold. One last read before `fresh_since_s` is read now, due or not."""


@frozen
class Login:
    secret: Secret
    account_name: str
    # The platform's own, if it has given one. Permission to write belongs to it.
    account_id: str = ""


@frozen
class QrCode:
    key: str
    url: str


class QrState(StrEnum):
    WAITING = "waiting"
    SCANNED = "scanned"
    EXPIRED = "expired"
    DONE = "done"


@frozen
class AccountPage:
    """Events, newest first, and the cursor of the next page if there is one."""

    events: Sequence[Event]
    next_cursor: str | None
    # The list goes on, but there is no way to ask for the rest, as when scrolling gave out.
    is_cut_short: bool = False


@runtime_checkable
class ScansToLogIn(Protocol):
    async def start_qr_login(self) -> QrCode: ...
    async def poll_qr_login(self, key: str) -> QrState | Login: ...


@runtime_checkable
class HasAccount(Protocol):
    async def verify_cookie(self, pasted: Secret) -> Login:
        """Checks what `Source.login_with` asks for. If that is nothing, it asks the browser who is logged in."""

    async def account_lists(self) -> Sequence[str]: ...
    async def read_account_list(self, name: str, cursor: str) -> AccountPage: ...


@frozen
class Pacing:
    gap_s: float = 0.0
    slow_gap_s: float = 0.0
    daily_requests: int = 10_000
    # Searches are the slow requests, and what most sites count.
    daily_slow_requests: int = 10_000
    # After the extension has met a captcha.
    challenge_cool_down_s: float = 3600.0


@frozen
class Source:
    """A platform module's `SOURCE`. With no client, it only gives the platform's links their identity."""

    name: str
    label: Text
    summary: Text = Text("", "")
    aliases: tuple[str, ...] = ()
    # Its sites and their cover hosts, each matched with its subdomains.
    hosts: tuple[str, ...] = ()
    cover_hosts: tuple[str, ...] = ()
    # The Referer without which those refuse a cover.
    cover_referer: str = ""
    # Hosts whose links only redirect to what they name.
    short_hosts: tuple[str, ...] = ()
    # Whether those are in mainland China, and so never reached through a proxy.
    in_china: bool = False
    identify: Callable[[SplitResult], Identity | None] = lambda _url: None
    from_id: Callable[[str], Identity | None] = lambda _id: None
    # Whether its ids are unlike any other platform's, so that a bare one can be recognised.
    distinctive_ids: bool = False
    # What the site appends to a page's title, as a regular expression.
    title_suffix: str = ""
    # What its share button writes, as regular expressions. LINK stands for the link, and a group may be `title`.
    # Put `(?m:^)` before a leading `.*`, or it is tried again from every character.
    share_texts: tuple[str, ...] = ()
    # A class that takes an `Access`. The protocols that it satisfies are the source's operations.
    client: Callable[[Access], object] | None = None
    subscribes_to_files: bool = False
    # An address is offered to the subscribers in this order, lowest first. Imported feeds go to the one at 0.
    subscribe_order: int = 0
    # Set if describing costs requests: then a round asks about this many of its own items, each only once.
    describes_per_round: int | None = None
    # The first is the whole site's.
    ranking_sections: tuple[str, ...] = ()
    # The language that it is searched in, if one is much the best, and a line for a model on how people search it.
    language: Language | None = None
    query_style: str = ""
    # What the user pastes to connect their account. Nothing, if their browser's own session is used.
    login_with: Text | None = None
    # The operations that fail without `Access.login`. They are not tried until the account is connected.
    needs_login: tuple[type, ...] = ()
    # Whether some of its operations need the extension. One that only falls back on it does not say so.
    uses_browser: bool = False
    # If the extension captures what the user does there, the page that a test of that opens.
    captured_from: str = ""
    # The ids of the items that can be saved in the user's account, and where "favorite" and "watch_later" put them.
    savable_ids: str = ""
    saves_to: Mapping[str, Text] = field(factory=dict, hash=False)
    # Unless its client `Writes`, the extension saves them: on this page, or else on their own.
    saving_page: str = ""
    # What its client's `Writes` can do in the user's name. "favorite" and "watch_later" serve native sync.
    actions: Mapping[str, Text] = field(factory=dict, hash=False)
    # The user's own program that it can run if `use_program` is on.
    program: str = ""
    pacing: Pacing = Pacing()
    share: int = 1

    def offers(self, operations: type) -> bool:
        return isinstance(self.client, type) and issubclass(self.client, operations)
