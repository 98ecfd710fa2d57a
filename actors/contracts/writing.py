"""How something is sent in the user's name. Only the ledger calls an outlet."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol, TypeAlias, runtime_checkable

from storage.wording import Cause, Refusal, Text
from storage.writes import Account, Hindrance, Intent

# Awaited once, at the last moment before the write leaves. If it raises, nothing may be sent.
Leaving: TypeAlias = Callable[[], Awaitable[None]]


class Declined(Refusal):
    """It was certainly not carried out. After leaving, any other failure makes a write unknown."""

    def __init__(self, text: Text, hindrance: Hindrance = Hindrance.FAILED) -> None:
        cause = Cause.FORBIDDEN if hindrance is Hindrance.PERMISSION_REQUIRED else Cause.CONFLICT
        super().__init__(text, cause, hindrance)
        self.hindrance = hindrance


class Needs(Declined):
    """Raised before leaving: another write has to come first, under the same permission."""

    def __init__(self, text: Text, first: Intent) -> None:
        super().__init__(text)
        self.first = first


class Writer(Protocol):
    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        """Returns the platform's own receipt. It sends once at most, whatever goes wrong."""

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        """Only reads. The receipts of whatever on the platform could be this write."""


class Outlet(Writer, Protocol):
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> Text: ...
    @property
    def actions(self) -> Mapping[str, Text]:
        """Each needs its own permission."""

    @property
    def account(self) -> Account | None:
        """The one that is connected now."""


@runtime_checkable
class NeedsSetUp(Protocol):
    """An outlet with no login. Until it is set up, it is not listed among the accounts."""

    def lacks(self) -> Text | None: ...


@runtime_checkable
class Writes(Protocol):
    """A source's client that changes the user's account through the site's API. See `Source.actions`."""

    def writer(self) -> Writer: ...
