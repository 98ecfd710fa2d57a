"""Requests and responses about chat apps."""

from typing import Literal, TypeAlias

from attrs import field, frozen
from attrs.validators import max_len

from storage.wording import Text

AppName: TypeAlias = Literal["wechat", "qq"]


@frozen
class Push:
    # Its action among the ledger's permissions.
    action: str
    label: Text
    allowed: bool


@frozen
class App:
    name: str
    label: Text
    enabled: bool
    # Whether it has a login or an address, so that it could be turned on.
    is_set_up: bool
    # off, no_daemon, connecting, connected, retrying, needs_user or broken.
    state: str
    sentence: Text
    # Empty until someone has sent the code.
    owner: str
    # Empty unless one is waiting to be sent, for this many more seconds.
    code: str
    code_lasts_s: int
    pushes: list[Push]
    # Messages that have not gone yet, and why the last one did not.
    undelivered: int
    problem: Text | None


@frozen
class QqBridge:
    mode: Literal["forward", "reverse"] = "forward"
    base_url: str = field(default="", validator=max_len(400))
    # It is shown as ****. Sent back so, it stays as it is.
    api_key: str = field(default="", validator=max_len(400), repr=False)


@frozen
class SpeechService:
    # Empty turns it off.
    base_url: str = field(default="", validator=max_len(400))
    model: str = field(default="", validator=max_len(200))
    api_key: str = field(default="", validator=max_len(400), repr=False)


@frozen
class Channels:
    items: list[App]
    qq: QqBridge
    speech: SpeechService


@frozen
class Named:
    name: AppName


@frozen
class CodeRequest:
    name: AppName
    # For the first answer, until the owner has written in one.
    language: Literal["zh", "en"] = "zh"
    # Leave a code that still has time, since another page or a command may be showing it.
    keep_fresh: bool = False


@frozen
class Switch:
    name: AppName
    enabled: bool


@frozen
class LoginPoll:
    key: str = field(validator=max_len(400))
    # The digits that the phone shows, after "needs_code" or "wrong_code".
    verify_code: str = field(default="", validator=max_len(40))


@frozen
class LoginState:
    # waiting, scanned, needs_code, wrong_code, expired or done.
    state: str
