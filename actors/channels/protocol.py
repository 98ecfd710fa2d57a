"""What a chat app must do to be a channel. It speaks its wire format, and decides nothing."""

from collections.abc import Sequence
from typing import Protocol

from attrs import field, frozen

from actors.contracts.writing import Leaving
from storage.inbox import Attachment
from storage.turns import Enclosure
from storage.wording import Refusal, Text

LONGEST_TEXT = 20_000
# Of one picture or recording.
MOST_MEDIA_BYTES = 8 * 2**20


@frozen
class Arrival:
    """A message from anyone. The line cuts it to size, and drops it unless it is the owner's."""

    # The same each time that it is delivered, and different for any other message.
    message_id: str
    sender: str
    # Only what the sender typed.
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    # The pages that share cards lead to.
    shared_links: tuple[str, ...] = ()
    sender_name: str = ""
    # A channel passes on a group's message only if it mentions us.
    is_in_group: bool = False
    # What the platform wants back with the next message to this sender.
    reply_token: str = field(default="", repr=False)
    # By the platform's clock, for one that keeps messages while we are away.
    sent_s: float = 0.0


@frozen
class Recipient:
    id: str
    reply_token: str = field(default="", repr=False)


class NeedsUser(Refusal):
    """Connecting again will not help until the user has done what the sentence says."""


class Desk(Protocol):
    """Where a connection hands in what it hears."""

    async def resume(self, account: str) -> str:
        """The last cursor that was stored for this account of ours, or nothing."""

    def connected(self) -> None:
        """The platform has accepted the login, so messages may be sent."""

    async def receive(self, arrivals: Sequence[Arrival], cursor: str = "") -> None:
        """Commits them along with any new cursor. After a `Refusal`, neither has been stored."""


class Channel(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> Text: ...
    @property
    def configuration(self) -> object:
        """None while it is off. When this stops being equal, `listen` is cancelled and begun again."""

    async def listen(self, desk: Desk) -> None:
        """One connection. It ends only in a `Refusal`, after which the line waits and calls it again."""

    async def send(self, to: Recipient, text: str, letter_id: str, leaving: Leaving) -> str:
        """One private message, once at most, in bounded time. Returns the platform's receipt, never empty.

        `Declined` means that it certainly did not arrive. After `leaving`, any other `Refusal` makes it unknown.
        """

    async def read(self, attachment: Attachment) -> Sequence[Enclosure]:
        """The words behind the handle of a quote or a forwarded bundle, or a `Refusal` that says why not."""

    async def download(self, attachment: Attachment) -> bytes:
        """The picture, or the recording as WAV, behind a handle, or a `Refusal` that says why not."""
